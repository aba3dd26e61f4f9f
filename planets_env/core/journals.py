"""A journal's events as Python reads and writes them: one row of small integers each."""

import numpy as np

from planets_env.core.engine.journal import Journal
from planets_env.core.engine.state import EVENT_WIDTH
from planets_env.utils.arrays import Array


def journal_size(limit: int) -> int:
    """The bytes of a journal that holds so many events, in whole words."""
    return Journal.size + -(-limit * EVENT_WIDTH // 8) * 8


def _ring(notes: Array, rows: int) -> Array:
    return notes[Journal.size :][: rows * EVENT_WIDTH].reshape(rows, EVENT_WIDTH)


def rows_since(notes: Array, first: int) -> Array:
    """A copy of the events from number `first` onward, as far as the journal still holds them."""
    journal = Journal(notes)
    count = min(journal.written - first, journal.held)
    at = np.arange(journal.next - count, journal.next) % journal.limit
    rows: Array = _ring(notes, journal.held)[at]
    return rows


def refill(notes: Array, limit: int, rows: Array) -> None:
    """Make a journal hold these as its latest events, or as many of them as it has room for."""
    journal, ring = Journal(notes), _ring(notes, limit)
    kept = rows[-limit:]
    ring[: len(kept)], ring[len(kept) :] = kept, 0
    journal.limit, journal.held, journal.next = limit, len(kept), len(kept) % limit


def transcribe(source: Array, target: Array, limit: int) -> None:
    """Copy a journal into one of `limit` events."""
    target[: Journal.size] = source[: Journal.size]
    refill(target, limit, rows_since(source, 0))
