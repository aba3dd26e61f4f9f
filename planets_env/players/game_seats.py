"""Asks the agents in the seats of one `Game`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from planets_env.core.engine.streams import derive
from planets_env.core.game import Game, legal_id
from planets_env.core.seeds import Domain, domain_seed
from planets_env.core.views import Views
from planets_env.players.failures import AGENT_ERRORS, blame
from planets_env.players.player import Player, instances
from planets_env.players.timesteps import Timesteps, seen_in_games


class Plan:
    """Hands out a compound action a step at a time, so that callers see only plain ones."""

    def __init__(self) -> None:
        self._after: dict[tuple[int, ...], int] = {}

    def next_step(self, game: Game, agent: Any) -> int:
        """A legal action's id. The agent is asked unless the game has followed its latest steps."""
        if self._after and game.history in self._after:
            return self._after.pop(game.history)
        steps = game.steps_of(agent.act(game.view(game.to_act)))
        self._after = {(*game.history, *steps[:at]): steps[at] for at in range(1, len(steps))}
        return steps[0]


class GameSeats:
    """Make one for each game. Its methods ask the seat to act, and raise `AgentFailed`.

    Args:
        players: One per seat, or just a name where the caller plays.
        seeds: Each seat's seed for its agent, or a game's seed from which those follow.
        as_in_a_batch: Ask an agent that decides in batches that way, and not through `act`.
    """

    def __init__(
        self,
        players: Sequence[Player | str],
        seeds: Sequence[int] | int,
        as_in_a_batch: bool = False,
    ) -> None:
        if isinstance(seeds, int):
            seeds = [derive(domain_seed(Domain.AGENTS, seeds), s) for s in range(len(players))]
        self.names = [each if isinstance(each, str) else each.name for each in players]
        self._players = {s: each for s, each in enumerate(players) if isinstance(each, Player)}
        self.agents = dict(zip(self._players, instances([*self._players.values()]), strict=True))
        self.seeds, self._as_in_a_batch = seeds, as_in_a_batch
        self._decisions: dict[int, int] = {}
        self._plan = Plan()

    def notes(self) -> dict[str, Any]:
        """For the game's record."""
        return seed_notes(self.seeds, [seat in self.agents for seat in range(len(self.names))])

    def reply_counts(self) -> list[dict[str, int]]:
        """Each seat's, or nothing where its agent waits for no provider."""
        counts: list[dict[str, int]] = [{} for _ in self.names]
        for seat, player in self._players.items():
            if player.concurrency:
                counts[seat] = self._ready(seat).reply_counts()
        return counts

    def choose(self, game: Game) -> int:
        """A legal action's id."""
        seat = game.to_act
        try:
            player = self._players[seat]
            if player.is_recurrent or (self._as_in_a_batch and player.in_batches):
                return legal_id(game, self._ask_batch(game, seat))
            return self._plan.next_step(game, self._ready(seat))
        except AGENT_ERRORS as error:
            raise blame(game, self.names, self.seeds[seat], error) from error

    def preferences(self, game: Game) -> Any:
        """What the agent's `preferences` gives, unchecked."""
        seat = game.to_act
        try:
            return self._ready(seat).preferences(game.view(seat))
        except AGENT_ERRORS as error:
            raise blame(game, self.names, self.seeds[seat], error) from error

    def _ready(self, seat: int) -> Any:
        agent = self.agents[seat]
        if seat not in self._decisions:  # Only now, so that a failing `reset` is this seat's fault.
            self._decisions[seat] = 0
            if hasattr(agent, "reset"):
                agent.reset(seat, self.seeds[seat])
        return agent

    def _ask_batch(self, game: Game, seat: int) -> Any:
        made = self._decisions.get(seat, 0)
        self._decisions[seat] = made + 1
        player, seeds = self._players[seat], np.array([derive(self.seeds[seat], made)])
        if player.is_recurrent:
            where = np.array([0]), np.array([seat]), np.array([made == 0])
            seen = seen_in_games([game], player.history_rows)
            views = Views.of(game.view(seat)) if player.takes_views else None
            return player.ask_recurrent(Timesteps(*seen, seeds, *where, 1, views))[0]
        observation, mask = game.observe(seat)
        rows = observation[None], mask[None]
        own_seed = np.array([self.seeds[seat]])
        return player.ask_batch(lambda: Views.of(game.view(seat)), lambda: rows, seeds, own_seed)[0]


def seed_notes(seeds: Iterable[int], taken: Iterable[bool]) -> dict[str, Any]:
    """The agents' seeds, from which a replay can repeat their thinking. Text is never rounded."""
    pairs = zip(seeds, taken, strict=False)
    return {"agent_seeds": [str(seed) if by_agent else None for seed, by_agent in pairs]}
