"""Perfect recall: all that one seat has seen and done, as text."""

from hashlib import blake2b
from typing import Any, Self

from planets_env.core.definition.events import Event
from planets_env.core.view import View


class Recall:
    """A seat's past decisions. They are put into words only when asked, which a rollout never does.

    It needs only the views at which the seat chose, so an agent in a match can keep one too.
    """

    def __init__(self, seat: int) -> None:
        self._text = f"seat {seat}"
        self._unwritten: list[tuple[View, int]] = []

    @classmethod
    def of_text(cls, text: str) -> Self:
        recall = cls(0)
        recall._text = text
        return recall

    def add(self, view: View, action: int) -> None:
        self._unwritten.append((view, action))

    def text(self, now: View | None = None) -> str:
        """The information state: the past, then what a view of the present adds to it."""
        past = (f"{_lines(view)}\nchooses {view.action_names[a]}" for view, a in self._unwritten)
        self._text += "".join(past)
        self._unwritten = []
        return self._text + _lines(now) if now else self._text

    def __getstate__(self) -> dict[str, Any]:
        """Copies and pickles carry the words, and not the views."""
        return {"_text": self.text(), "_unwritten": []}


def _lines(view: View) -> str:
    seen = blake2b(view.observation.tobytes() + view.action_mask.tobytes(), digest_size=12)
    missed = [f"misses {view.missed_events} events"] if view.missed_events else []
    return "\n".join(["", *missed, *map(_line, view.events), f"sees {seen.hexdigest()}"])


def _line(event: Event) -> str:
    facts = (f" {name}={value}" for name, value in {**event.details, **event.secret}.items())
    return f"{event.seat}: {event.kind}{''.join(facts)}"
