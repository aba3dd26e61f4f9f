"""An agent as the library holds it: made, bound, and asked in the ways that it offers."""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from typing import Any

from planets_env.core.batch import Batch
from planets_env.core.engine.journal import MAX_EVENTS
from planets_env.core.ruleset import Ruleset
from planets_env.core.views import Views
from planets_env.players.abilities import (
    BatchAgent,
    RecurrentAgent,
    RemoteAgent,
    ViewsAgent,
    latest_choosing,
    offers,
)
from planets_env.players.failures import making
from planets_env.players.finding import AgentSource, DefaultAgent, agent_maker, agent_name, can_act
from planets_env.players.timesteps import Timesteps
from planets_env.utils.arrays import Array
from planets_env.utils.checks import integer, integers
from planets_env.utils.errors import IllegalAction, InvalidInput

USUAL_HISTORY_ROWS = 64
MAX_BATCH_ROWS = 65_536


class Player:
    """One agent, with an instance for each seat that it fills at the same time.

    Attributes:
        agent: The first instance. It is bound to every ruleset, and so can refuse any of them.
        in_batches: Whether that one instance can serve any number of seats.
        on_device: Whether it can choose on a batch's GPU.
        reads_events: Whether it takes `Views`, and those must hold their events.
        batch_rows: How many decisions a call it would like, at least.
        is_recurrent: Whether it keeps a memory for each slot and seat.
        history_rows: How many events it then takes with a decision, and else 0.
        takes_views: Whether its `Timesteps` must hold `views`.
        concurrency: How many games it plays at once if it waits for a provider, and else 0.
    """

    def __init__(self, source: AgentSource, *rulesets: Ruleset) -> None:
        self._rulesets = rulesets
        self._instances: dict[Hashable, Any] = {}
        try:
            self._load(source)
        except InvalidInput:
            if not isinstance(source, DefaultAgent):
                raise
            self._load("random")
        agent = self.agent
        overrides_act = latest_choosing(agent) == {"act"}
        batched = offers(agent, BatchAgent, ViewsAgent) and not overrides_act
        self.is_recurrent = offers(agent, RecurrentAgent) and not overrides_act
        self.in_batches = batched or self.is_recurrent
        self.takes_views = bool(getattr(agent, "takes_views", False))
        self.on_device = "act_on_device" in latest_choosing(agent, "act_on_device")
        self.reads_events = offers(agent, ViewsAgent)
        if "reads_events" in latest_choosing(agent, "reads_events"):
            self.reads_events &= bool(agent.reads_events)
        rows = getattr(self.agent, "batch_rows", 1) if self.in_batches else 1
        self.batch_rows = integer(f"{self.name}.batch_rows", rows, 1, MAX_BATCH_ROWS)
        self.history_rows = self.concurrency = 0
        if offers(agent, RemoteAgent):
            self.concurrency = integer(f"{self.name}.concurrency", agent.concurrency, 1)
        if self.is_recurrent:
            rows = getattr(self.agent, "history_rows", USUAL_HISTORY_ROWS)
            self.history_rows = integer(f"{self.name}.history_rows", rows, 0, MAX_EVENTS)

    def _load(self, source: AgentSource) -> None:
        self.name = str(agent_name(source))
        with making(self.name):
            self._make, first = agent_maker(source)
        self._first = self._bound(self._rulesets[::-1], first)

    def without_instances(self) -> "Player":
        """A copy for another process, which makes its own."""
        twin = copy(self)
        twin._first, twin._instances = None, {}
        return twin

    @property
    def agent(self) -> Any:
        if self._first is None:
            self._first = self._bound(self._rulesets[::-1])
        return self._first

    def instance(self, key: Hashable, ruleset: Ruleset | None = None) -> Any:
        """The instance that is kept under a key, for games of the first ruleset or of another."""
        if self.is_recurrent:  # It keeps its seats' memories apart itself.
            return self.agent
        if key not in self._instances:
            agent = None if self._instances else self.agent
            if agent is None or len(self._rulesets) > 1:
                agent = self._bound([ruleset or self._rulesets[0]], agent)
            self._instances[key] = agent
        return self._instances[key]

    def ask_batch(
        self,
        views: Callable[[], Views],
        rows: Callable[[], tuple[Array, Array]],
        seeds: Array,
        game_seeds: Array,
    ) -> Array:
        """One action a seed, legal or not. Only the kind of input that the agent takes is made.

        `game_seeds` has what `reset` would have got for each row's seat.
        """
        agent = self.agent
        extras = (game_seeds,) if getattr(agent, "takes_game_seeds", False) else ()
        if offers(agent, ViewsAgent):
            chosen = agent.act_views(views(), seeds, *extras)
        else:
            chosen = agent.act_batch(*rows(), seeds, *extras)
        return integers("Its actions", chosen, len(seeds), IllegalAction)

    def ask_on_device(self, batch: Batch, slots: Array, seeds: Array) -> Array:
        """As `ask_batch`, but only the actions come to the host."""
        chosen = self.agent.act_on_device(batch, slots, seeds)
        return integers("Its actions", chosen, len(seeds), IllegalAction)

    def ask_recurrent(self, timesteps: Timesteps) -> Array:
        """One action a row, legal or not."""
        chosen = self.agent.act_recurrent(timesteps)
        return integers("Its actions", chosen, len(timesteps), IllegalAction)

    def _bound(self, rulesets: Sequence[Ruleset], agent: Any = None) -> Any:
        with making(self.name):
            agent = self._make() if agent is None else agent
            if not can_act(agent):
                raise InvalidInput(f"{self.name} is not an agent: it has no `act` method.")
            if hasattr(agent, "bind"):
                for ruleset in rulesets:
                    agent.bind(ruleset)
        return agent


def make_players(sources: Sequence[AgentSource], *rulesets: Ruleset) -> list[Player]:
    """A source that is listed twice gets one player, so that no instance sees two seats."""
    keys = [(type(each), each) if isinstance(each, str) else id(each) for each in sources]
    distinct = dict(zip(keys, sources, strict=True))
    players = {key: Player(source, *rulesets) for key, source in distinct.items()}
    return [players[key] for key in keys]


def history_for(players: Sequence[Player]) -> int:
    """The `history` that a batch needs to serve some players at full speed."""
    return max(player.history_rows for player in players)


def instances(players: Sequence[Player]) -> list[Any]:
    """An instance for each of the players in one game."""
    return [player.instance(players[:place].count(player)) for place, player in enumerate(players)]
