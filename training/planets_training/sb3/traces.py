"""Whether the last observations that a saved model holds are a game's own, or a wrapper's."""

from functools import cache
from typing import NamedTuple

import numpy as np

from planets_env import Batch, ruleset
from planets_env.core.registry import player_counts
from planets_env.envs.menu import Shown
from planets_env.kit import Array

_SAMPLE_GAMES = 32
_SAMPLE_STEPS = 3000


class _Invariants(NamedTuple):
    """What held for the deciding seat throughout random games with each player count."""

    one_hot: list[slice]
    never_empty: list[slice]
    densest: float


def could_come_from(observations: Array, game: Shown) -> bool:
    """Whether scaled rows fit a game, with any of its options. Cells that those add come last."""
    layout = ruleset(game.id).observation
    if observations.ndim != 2 or observations.shape[1] < layout.size:
        return False
    if not 0 <= observations.min() <= observations.max() <= 1:
        return False
    counts = observations[:, : layout.size].astype(np.float64) * layout.high
    if not np.allclose(counts, counts.round(), rtol=0, atol=1e-4):
        return False
    counts, known = counts.round(), _invariants(game.id)
    return (
        all((counts[:, cells].sum(axis=1) == 1).all() for cells in known.one_hot)
        and all(counts[:, cells].any() for cells in known.never_empty)
        and (counts != 0).mean() <= (1 + known.densest) / 2
    )


@cache
def _invariants(game_id: str) -> _Invariants:
    players = player_counts(game_id)
    games, seen = Batch(game_id, _SAMPLE_GAMES * len(players), players=players), []
    for step in range(_SAMPLE_STEPS):
        if step % 10 == 0:
            seen.append(games.observations.copy())
        games.step(games.random_actions())
    rows, layout = np.concatenate(seen), games.ruleset.observation
    one_hot, never_empty = [], []
    for cells in layout.slices.values():
        # A part that never changes may do so under other options, or on another board.
        if (rows[:, cells] != rows[0, cells]).any():
            sums = rows[:, cells].sum(axis=1)
            if (sums == 1).all():
                one_hot.append(cells)
            elif sums.all():
                never_empty.append(cells)
    return _Invariants(one_hot, never_empty, (rows != 0).mean(axis=1).max())
