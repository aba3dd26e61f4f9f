"""One step of some games, beside what else might have come of it."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from planets_agents._evaluation.matches.critic import Critic
from planets_env import Batch
from planets_env.kit import MAX_SEED, Array, derive_each

REROLLS = 48
"""Their own noise gives back one part in this many of the variance that is removed."""
_PROBES = 4
_COPIES_AT_ONCE = 2048


class Step(NamedTuple):
    """A step that some slots of a batch are about to take. The other fields have a row for each."""

    games: Batch
    slots: Array
    actions: Array
    probabilities: Array
    """In proportion to how likely each action was."""
    seeds: Array

    def luck(self, critic: Critic) -> Array:
        """The value of the real outcome less the mean value of rerolled ones, for each seat."""
        luck = np.zeros((len(self.slots), self.games.ruleset.players))
        for rows in _parts(self._uncertain(), REROLLS):
            copies = self._part(rows)._play(REROLLS)
            _, distinct, kinds = np.unique(_bytes(copies), return_index=True, return_inverse=True)
            values = critic.values(copies, distinct)[kinds].reshape(len(rows), 1 + REROLLS, -1)
            luck[rows] = values[:, 0] - values[:, 1:].mean(axis=1)
        return luck

    def _uncertain(self) -> Array:
        """The rows that seem to have more than one outcome.

        A few rerolls of their own tell. To go by the real outcome, or by the rerolls that it is
        compared with, would bias the luck of the rows that are chosen.
        """
        probe = self._replace(seeds=derive_each(self.seeds, MAX_SEED))
        differ = np.zeros(len(self.slots), bool)
        for rows in _parts(np.arange(len(differ)), _PROBES):
            rerolled = _bytes(probe._part(rows)._play(_PROBES)).reshape(len(rows), -1)[:, 1:]
            differ[rows] = (rerolled != rerolled[:, :1]).any(axis=1)
        return np.flatnonzero(differ)

    def _part(self, rows: Array) -> Self:
        return type(self)(self.games, *(column[rows] for column in self[1:]))

    def _play(self, rerolls: int) -> Batch:
        """For each slot, a copy after the real step and then so many after rerolled ones."""
        copies = self.games.take(np.repeat(self.slots, 1 + rerolls))
        places = np.tile(np.arange(1 + rerolls), len(self.slots))
        copies.reroll(derive_each(np.repeat(self.seeds, 1 + rerolls), places))
        copies.copy_from(self.games, self.slots, np.flatnonzero(places == 0))
        copies.step(np.column_stack([self.actions, self._draw_actions(rerolls)]).ravel())
        # With one future for all, equal outcomes have equal bytes, and no critic sees what is next.
        copies.reroll(np.zeros(len(copies), np.int64))
        return copies

    def _draw_actions(self, count: int) -> Array:
        """Systematic sampling: each action comes as often as it is expected to, to within one."""
        bounds = self.probabilities.cumsum(axis=1)
        shift = (self.seeds[:, None] >> 31) / 2**32
        so_far = np.floor(bounds / bounds[:, -1:] * count + shift).astype(np.int64)
        ids = np.tile(np.arange(bounds.shape[1]), len(bounds))
        return np.repeat(ids, np.diff(so_far, prepend=0).ravel()).reshape(-1, count)


def _parts(rows: Array, rerolls: int) -> Iterator[Array]:
    size = _COPIES_AT_ONCE // (1 + rerolls)
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _bytes(games: Batch) -> Array:
    """One item for each game, which equals that of an equal game."""
    size = games.ruleset.engine.state.changing_size
    return games.state_bytes[:, :size].view(f"V{size}")[:, 0]
