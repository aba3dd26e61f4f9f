"""What an agent with memory is given for many decisions at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planets_env.core.batch import Batch
from planets_env.core.game import Game
from planets_env.core.views import Views
from planets_env.utils.arrays import Array

Seen = tuple[Array, Array, Array, Array, Array]
"""The first five fields of `Timesteps`."""


@dataclass(frozen=True)
class Timesteps:
    """The argument of `act_recurrent`, in new arrays with one row a decision.

    Attributes:
        observations: `int8`, for the deciding seat.
        masks: `int8`, 1 for each legal action.
        history: What the seat has witnessed since it last chose, as `(n, history_rows, 7)`.
        history_lengths: How many of those rows are in use. The rest are zero.
        history_overflow: Whether earlier events were left out.
        seeds: One for each decision's randomness.
        slots: Which game it is. No slot comes twice in one call.
        seats: Which seat decides. Keep a memory for each slot and seat.
        starts: Whether it is the seat's first decision in a game. Clear its memory then.
        slot_count: All slots are below this.
        views: Those of the deciding seats, for an agent that sets `takes_views = True`.
    """

    observations: Array
    masks: Array
    history: Array
    history_lengths: Array
    history_overflow: Array
    seeds: Array
    slots: Array
    seats: Array
    starts: Array
    slot_count: int
    views: Views | None = None

    def __len__(self) -> int:
        return len(self.slots)


def seen_in_games(games: Sequence[Game], rows: int) -> Seen:
    """For the seats to act."""
    seen = [(*game.observe(game.to_act), *game.witnessed(game.to_act, rows)) for game in games]
    observations, masks, history, lengths, overflow = map(np.array, zip(*seen, strict=True))
    return observations, masks, history, lengths, overflow


def seen_in_batch(batch: Batch, slots: Array, rows: int) -> Seen:
    """The same from a batch whose history is at least as long."""
    lengths = batch.history_lengths[slots]
    extra = np.maximum(lengths - min(rows, batch.ruleset.options.max_events), 0)
    if extra.any():  # Another agent has asked for more, or a view would hold fewer.
        places = extra[:, None] + np.arange(rows)
        history = batch.history[slots[:, None], np.minimum(places, batch.history.shape[1] - 1)]
        history[places >= lengths[:, None]] = 0
    else:
        history = batch.history[slots, :rows]
    overflow = batch.history_overflow[slots] | (extra > 0)
    return batch.observations[slots], batch.masks[slots], history, lengths - extra, overflow
