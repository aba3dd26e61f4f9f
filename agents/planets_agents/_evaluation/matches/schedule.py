"""Which games a match consists of. They follow from its seed and from nothing else."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from planets_env import Batch, Ruleset
from planets_env.kit import Array, Domain, derive_each, domain_seed, kernel, world_for

MAX_GAMES = 20_000_000
"""Summing up this many takes a few gigabytes."""


class Schedule(NamedTuple):
    """One row a game, with a deal's rotations side by side. The last two have a column a seat."""

    game_seeds: Array
    seated: Array
    """Which of the lineup's agents sits there."""
    agent_seeds: Array

    def deal(self, ruleset: Ruleset, **settings: Any) -> Batch:
        """A batch with a slot for each game. A setting goes before an option of the same name."""
        games = Batch(ruleset.id, len(self.game_seeds), **dict(ruleset.options) | settings)
        games.deal(self.game_seeds)
        return games

    def worlds(self, ruleset: Ruleset) -> Array:
        """Which of a ruleset's worlds each game is dealt on."""
        worlds = np.zeros(len(self.game_seeds), np.int32)
        if len(ruleset.worlds) > 1:
            _worlds_kernel(np.ascontiguousarray(self.game_seeds), len(ruleset.worlds), worlds)
        return worlds


def _pick_worlds(seeds: Array, count: int, out: Array) -> None:
    for row in range(len(out)):
        out[row] = world_for(seeds[row], count)


_worlds_kernel = kernel(_pick_worlds, "seeds")


@dataclass(frozen=True)
class Deals:
    """A run of a match's deals, each to be played in every seat rotation."""

    lineup: tuple[int, ...]
    """Which agents of the roster play: one for each seat."""
    seed: int
    """The match's seed, already within its domain."""
    numbers: range

    @property
    def games(self) -> int:
        return len(self.numbers) * len(self.lineup)

    @property
    def first_game(self) -> int:
        """Its number in the match."""
        return self.numbers.start * len(self.lineup)

    def schedule(self) -> Schedule:
        """Shuffle the agents for each deal, and rotate them through the seats."""
        players = len(self.lineup)
        seats = np.arange(players)
        order = np.argsort(self._for_each_seat(Domain.SEATING), axis=1, kind="stable")
        rotations = (seats[:, None] + seats) % players
        return Schedule(
            game_seeds=np.repeat(self._for_each_deal(self.seed), players),
            seated=order[:, rotations].reshape(-1, players),
            # A seat keeps its seed through the rotations, so that this luck is paired too.
            agent_seeds=np.repeat(self._for_each_seat(Domain.AGENTS), players, axis=0),
        )

    def _for_each_deal(self, seed: int) -> Array:
        numbers = np.arange(self.numbers.start, self.numbers.stop)
        return derive_each(np.full(len(numbers), seed), numbers)

    def _for_each_seat(self, domain: Domain) -> Array:
        seeds = self._for_each_deal(domain_seed(domain, self.seed))
        return np.stack([derive_each(seeds, seat) for seat in range(len(self.lineup))], axis=1)


def whole_deals(games: int, players: int) -> int:
    """The fewest deals that make at least so many games."""
    return -(-games // players)
