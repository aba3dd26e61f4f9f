"""Events in the turns in which they happened, for the stories of replays and of play."""

from collections.abc import Sequence
from typing import NamedTuple

from planets_env import Event, View
from planets_env.kit import seat_names, sentence

HUMAN = "human"
"""What a person is called among a game's agents."""

_GAVE_UP, _FORFEITED = "gave up", "forfeited"


class Turn(NamedTuple):
    """The beginning of a turn."""

    number: int
    seat: int

    def heading(self, names: Sequence[str]) -> str:
        return f"Turn {self.number}, {names[self.seat]}"


Entry = Turn | Event


def in_turns(events: Sequence[Event], turn_before: int, after: View) -> list[Entry]:
    """The events of a move, with a `Turn` wherever one began.

    The move that ends a turn also brings about the next one's roll, or even whole turns.
    """
    entries: list[Entry] = list(events)
    if after.turns == turn_before:
        return entries
    openings = [at for at, event in enumerate(events) if event.kind in after.turn_openers]
    for number, at in zip(range(after.turns, turn_before, -1), reversed(openings), strict=False):
        entries.insert(at, Turn(number, events[at].seat))
    return entries if openings else [*entries, Turn(after.turns, after.turn_seat)]


def forfeit_event(seat: int, agents: Sequence[str]) -> Event:
    """No game has an event for this, since it is no move of any game."""
    return Event(_GAVE_UP if agents and agents[seat] == HUMAN else _FORFEITED, seat)


def narrate(event: Event, view: View, names: Sequence[str] | None = None) -> str:
    """A sentence with only the secrets that a view saw."""
    if event.kind in (_GAVE_UP, _FORFEITED):
        return sentence(f"{seat_names(view, names)[event.seat]} {event.kind}")
    return view.narrate(event.seen_by(None if view.all_seeing else view.seat), names)
