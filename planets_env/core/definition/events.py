"""Events as Python sees them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from planets_env.core.engine._numba.compiler import Code
from planets_env.core.engine.journal import NO_SECRET, Column
from planets_env.core.engine.sets import listed
from planets_env.core.engine.structs import Row
from planets_env.utils.arrays import Array


@dataclass(frozen=True)
class Event:
    """Something that happened, such as a roll, a battle or a toll.

    Everybody sees its `kind`, `seat` and `details`. Only the `witnesses` see its `secret`.
    """

    kind: str
    seat: int
    details: Mapping[str, Any] = field(default_factory=dict)
    secret: Mapping[str, Any] = field(default_factory=dict)
    witnesses: tuple[int, ...] = ()

    def seen_by(self, seat: int | None) -> Self:
        """The event as one seat saw it. `None` is a spectator who sees all."""
        return self if seat is None or seat in self.witnesses else replace(self, secret={})


class Detail(NamedTuple):
    """A named cell of an event, and how to turn its number into a value."""

    name: str
    decode: Callable[[int], Any] = int


class EventForm(NamedTuple):
    """What the cells of one kind of event mean."""

    details: tuple[Detail, ...] = ()
    secret: Detail | None = None


EventForms = Mapping[Code, EventForm]


def read_events(rows: Array, forms: EventForms) -> tuple[Event, ...]:
    """Decode rows of a journal."""
    kinds = {int(kind): (kind, form) for kind, form in forms.items()}
    return tuple(_decode(*kinds[cells[Column.KIND]], cells) for cells in rows.tolist())


def _decode(kind: Code, form: EventForm, cells: Row) -> Event:
    details = {
        detail.name: detail.decode(cells[column])
        for column, detail in enumerate(form.details, Column.FIRST)
    }
    secret = {}
    if form.secret and cells[Column.SECRET] != NO_SECRET:
        secret[form.secret.name] = form.secret.decode(cells[Column.SECRET])
    return Event(kind.label, cells[Column.SEAT], details, secret, listed(cells[Column.WITNESSES]))
