"""The agents of a match or a tournament, and the quickest way to play them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from planets_agents._evaluation.matches.failures import AGENT_ERRORS, ON_ERROR, describe
from planets_agents._evaluation.matches.in_batches import play_in_batch, takes_batches
from planets_agents._evaluation.matches.lineup import Lineup
from planets_agents._evaluation.matches.natively import is_native, play_natively
from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.matches.schedule import Deals, whole_deals
from planets_agents._evaluation.matches.singly import play_singly
from planets_agents._evaluation.matches.sources import policy_path
from planets_env import AgentSource, InvalidInput, PlanetsError, Ruleset
from planets_env._players.finding import AgentMaker, agent_name
from planets_env._util.checks import one_of

# Games a job. They must not depend on the workers: a network's sums may round differently in a
# batch of another size.
_NATIVE_GAMES = 4096
_NETWORK_GAMES = 512
_SLOW_GAMES = 24


class Played(NamedTuple):
    """What a job gives back."""

    outcomes: Outcomes
    records: list[str]
    """Each game's record as JSON, if those were asked for."""


class Roster:
    """Plays deals among its agents. A copy of it can do so in another process."""

    def __init__(
        self,
        ruleset: Ruleset,
        sources: Sequence[AgentSource],
        on_error: str = "raise",
        keep_records: bool = False,
    ) -> None:
        self.ruleset = ruleset
        self.names = [agent_name(source) for source in sources]
        self._forfeit = one_of("on_error", on_error, ON_ERROR) == "forfeit"
        self._keep_records = keep_records
        # One maker for an instance that is listed twice, so that its second seat gets a copy.
        makers = {id(source): _maker(source, ruleset) for source in sources}
        self._makers = [makers[id(source)] for source in sources]
        self._agents: dict[tuple[int, int], Any] = {}
        self._agents_of(range(len(sources)))  # Refuse a bad one before any game is played.

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_agents": {}}

    def jobs(self, lineup: tuple[int, ...], seed: int, deals: range) -> Iterator[Deals]:
        """Cut a lineup's deals into jobs."""
        games = min(self._games_a_job(agent) for agent in self._agents_of(lineup))
        size = whole_deals(games, len(lineup))
        for start in range(0, len(deals), size):
            yield Deals(lineup, seed, deals[start : start + size])

    def lineup(self, indices: Sequence[int]) -> Lineup:
        """A table of the agents with these places in the roster."""
        names = [self.names[index] for index in indices]
        return Lineup(self.ruleset, self._agents_of(indices), names, self._forfeit)

    def __call__(self, deals: Deals) -> Played:
        lineup, schedule = self.lineup(deals.lineup), deals.schedule()
        agents = lineup.agents
        if not self._keep_records and all(is_native(agent, self.ruleset) for agent in agents):
            return Played(play_natively(lineup, schedule), [])
        play = play_in_batch if all(map(takes_batches, agents)) else play_singly
        outcomes, histories = play(lineup, schedule)
        records = [
            lineup.record(schedule, row, histories[row]).to_json()
            for row in range(outcomes.games if self._keep_records else 0)
        ]
        return Played(outcomes, records)

    def _games_a_job(self, agent: Any) -> int:
        if is_native(agent, self.ruleset):
            return _NETWORK_GAMES if self._keep_records else _NATIVE_GAMES
        return _NETWORK_GAMES if hasattr(agent, "act_batch") else _SLOW_GAMES

    def _agents_of(self, lineup: Sequence[int]) -> list[Any]:
        """One instance for each seat, kept from job to job."""
        keys = [(index, lineup[:seat].count(index)) for seat, index in enumerate(lineup)]
        for index, copy in keys:
            if (index, copy) not in self._agents:
                with _making(self.names[index]):
                    self._agents[index, copy] = self._makers[index]()
        return [self._agents[key] for key in keys]


def list_agents(agents: Sequence[AgentSource], subject: str) -> list[AgentSource]:
    """Check that there are several agents."""
    if isinstance(agents, str | os.PathLike) or not isinstance(agents, Sequence) or len(agents) < 2:
        raise InvalidInput(f"{subject} needs a list of at least two agents.")
    return list(agents)


def _maker(source: AgentSource, ruleset: Ruleset) -> AgentMaker:
    with _making(agent_name(source)):
        maker = AgentMaker(source, ruleset)
        # A file is read here and now. Workers may not have it, and training may overwrite it.
        return AgentMaker(maker(), ruleset) if policy_path(source) else maker


@contextmanager
def _making(name: str) -> Iterator[None]:
    try:
        yield
    except PlanetsError:
        raise
    except AGENT_ERRORS as error:
        raise InvalidInput(f"The agent {name!r} cannot be made: {describe(error)}") from error
