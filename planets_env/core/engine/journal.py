"""Events: how rules report them, and where a single game keeps the latest ones.

A batch narrates nothing and has no journal, so there an event costs one untaken branch.
"""

from planets_env.core.engine._numba.compiler import Code, rule
from planets_env.core.engine._numba.native import copy, fill
from planets_env.core.engine.sets import has
from planets_env.core.engine.state import (
    EVENT_WIDTH,
    MAX_ACTIONS,
    MAX_EVENTS_A_MOVE,
    MAX_SEATS,
    BaseState,
)
from planets_env.core.engine.structs import Grid, Row, Struct, ints, octets

REMEMBERED_EVENTS = 128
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
    """What a `Game` keeps beside its state."""

    written: int = ints(high=2**62, doc="events so far; the ring holds the latest")
    read: Row = ints(MAX_SEATS, high=2**62, doc="`written` when each seat last chose")
    events: Grid = ints(REMEMBERED_EVENTS, EVENT_WIDTH, low=-1, high=127)
    choices: Row = octets(MAX_ACTIONS)
    choice_count: int = octets()


@rule
def tell(
    state: BaseState, kind: int, seat: int, first: int = 0, second: int = 0, third: int = 0
) -> None:
    """Report an event that everybody sees."""
    if state.narrating and state.outbox_size < MAX_EVENTS_A_MOVE:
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
def collect_events(state: BaseState, journal: Journal) -> None:
    for index in range(state.outbox_size):
        copy(journal.events[journal.written % REMEMBERED_EVENTS], state.outbox[index])
        journal.written += 1
    state.outbox_size = 0
    fill(state.outbox, 0)


@rule
def copy_news(journal: Journal, seat: int, news: Journal) -> None:
    """Fill a blank journal with what happened since a seat last chose, as that seat saw it."""
    news.written = journal.written
    for other in range(MAX_SEATS):
        news.read[other] = journal.read[seat]
    oldest = max(journal.read[seat], journal.written - REMEMBERED_EVENTS)
    for index in range(oldest, journal.written):
        at = index % REMEMBERED_EVENTS
        copy(news.events[at], journal.events[at])
        if not has(news.events[at, Column.WITNESSES], seat):
            news.events[at, Column.SECRET] = NO_SECRET
