"""Events: how rules report them, and the journal that keeps the latest ones.

A journal is a `Journal` record followed by a ring of events. `notes` are the bytes of both. A batch
without a history narrates nothing, so there an event costs one untaken branch.
"""

from planets_env.core.engine._numba.compiler import Code, rule
from planets_env.core.engine._numba.native import copy, fill, part
from planets_env.core.engine.sets import has
from planets_env.core.engine.state import (
    EVENT_WIDTH,
    MAX_ACTIONS,
    MAX_SEATS,
    OUTBOX_ROWS,
    BaseState,
)
from planets_env.core.engine.structs import Row, Struct, ints, octets
from planets_env.utils.arrays import Array

MAX_EVENTS = 2**15 - 1
NO_SECRET = -1


class Column(Code):
    """The cells of an event. What the three details and the secret mean depends on its kind."""

    KIND = 0
    SEAT = 1
    FIRST = 2
    SECOND = 3
    THIRD = 4
    SECRET = 5
    WITNESSES = 6


class Journal(Struct):
    """What a game keeps beside its state."""

    written: int = ints(high=2**62, doc="events so far; the ring holds the latest")
    read: Row = ints(MAX_SEATS, high=2**62, doc="`written` when each seat last chose")
    limit: int = ints(high=MAX_EVENTS, saved=False, doc="the ring's length")
    held: int = ints(high=MAX_EVENTS, saved=False, doc="how much of it is in use")
    next: int = ints(high=MAX_EVENTS, saved=False, doc="where the next event goes")
    choices: Row = octets(MAX_ACTIONS)
    choice_count: int = octets()


_RING_AT = Journal.size


@rule
def tell(
    state: BaseState, kind: int, seat: int, first: int = 0, second: int = 0, third: int = 0
) -> None:
    """Report an event that everybody sees."""
    if state.narrating and state.outbox_size < OUTBOX_ROWS:
        at = state.outbox_size
        state.outbox[at, Column.KIND] = kind
        state.outbox[at, Column.SEAT] = seat
        state.outbox[at, Column.FIRST] = first
        state.outbox[at, Column.SECOND] = second
        state.outbox[at, Column.THIRD] = third
        state.outbox[at, Column.SECRET] = NO_SECRET
        state.outbox[at, Column.WITNESSES] = 0
        state.outbox_size += 1


@rule
def whisper(state: BaseState, secret: int, witnesses: int) -> None:
    """Add to the event just told a detail that only some seats see."""
    if state.narrating:
        state.outbox[state.outbox_size - 1, Column.SECRET] = secret
        state.outbox[state.outbox_size - 1, Column.WITNESSES] = witnesses


@rule
def _row_at(row: int) -> int:
    return _RING_AT + row * EVENT_WIDTH


@rule
def clear_journal(notes: Array, limit: int) -> None:
    journal = Journal(notes)
    journal.written = journal.held = journal.next = 0
    journal.limit = limit
    fill(journal.read, 0)


@rule
def collect_events(state: BaseState, notes: Array) -> None:
    """Move the events from the state's outbox to the journal."""
    journal = Journal(notes)
    told, at, limit = (
        part(state.outbox, 0, state.outbox_size * EVENT_WIDTH),
        journal.next,
        journal.limit,
    )
    left = state.outbox_size
    while left:
        count = min(left, limit - at)
        source = part(told, len(told) - left * EVENT_WIDTH, count * EVENT_WIDTH)
        copy(part(notes, _row_at(at), len(source)), source)
        at, left = 0 if at + count == limit else at + count, left - count
    journal.written += state.outbox_size
    journal.held, journal.next = min(journal.held + state.outbox_size, limit), at
    state.outbox_size = 0
    fill(told, 0)


@rule
def count_news(notes: Array, seat: int) -> int:
    """How many of the events since a seat last chose are still held."""
    journal = Journal(notes)
    return min(journal.written - journal.read[seat], journal.held)


@rule
def write_news(notes: Array, seat: int, out: Array) -> int:
    """Write those events as the seat saw them, the oldest first, and return their number."""
    journal, count = Journal(notes), count_news(notes, seat)
    wrapped = max(count - journal.next, 0)
    cells, split = part(out, 0, count * EVENT_WIDTH), wrapped * EVENT_WIDTH
    later = len(cells) - split
    copy(part(cells, 0, split), part(notes, _row_at(journal.limit) - split, split))
    copy(part(cells, split, later), part(notes, _row_at(journal.next) - later, later))
    for at in range(0, count * EVENT_WIDTH, EVENT_WIDTH):
        seen = has(cells[at + Column.WITNESSES], seat)
        cells[at + Column.SECRET] = cells[at + Column.SECRET] if seen else NO_SECRET
    return count


@rule
def copy_news(notes: Array, seat: int, news: Array, limit: int) -> None:
    """Make a blank journal of `limit` events hold those, and no more than that seat may know."""
    journal, known = Journal(notes), Journal(news)
    count = write_news(notes, seat, part(news, _RING_AT, len(news) - _RING_AT))
    known.written, known.limit, known.held = journal.written, limit, count
    known.next = 0 if count == limit else count
    for other in range(MAX_SEATS):
        known.read[other] = journal.read[seat]
