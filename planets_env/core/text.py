"""Wording that the games share, and a seat's whole view as text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from planets_env.core.view import View

YOU = "you"
"""A name for the reader's own seat. Events are told in the past tense, so their verbs fit it."""

Piece: TypeAlias = tuple[Literal["place", "card", "bank", "seat"], str]
"""A sort of thing and its name, which a drawing marks as `data-<sort>="<name>"`."""


class Meaning(NamedTuple):
    """What an action does, for a person or a language model."""

    words: str
    """Shared by the actions that differ only in their `option`."""
    option: str = ""
    """The place or card that is chosen, unless `words` name it."""
    piece: Piece | None = None
    """What stands for the action in the drawing."""
    costly: bool = False
    """Whether it uses up a card in a way that a stray click should not."""
    draft: bool = False
    """Whether it only prepares another action, such as an offer, and shows its player nothing."""


def describe(view: "View") -> str:
    """The situation, what happened since the seat last chose, and its legal actions by name."""
    reader = "You see everything." if view.all_seeing else f"You are player_{view.seat}."
    return "\n\n".join(filter(None, [f"{reader}\n{view.situation()}", _news(view), _menu(view)]))


def _news(view: "View") -> str:
    lines = [f"- {view.narrate(event)}" for event in view.events]
    if view.missed_events:
        lines.insert(0, f"- ({counted(view.missed_events, 'earlier event')} left out.)")
    return "\n".join(["Since you last chose, or since the start:", *lines]) if lines else ""


def _menu(view: "View") -> str:
    alike: dict[str, list[str]] = {}
    for action in view.legal_actions():
        alike.setdefault(view.explain(action).words, []).append(view.action_names[action])
    lines = [f"- {', '.join(names)} ({words})" for words, names in alike.items()]
    return "\n".join([view.question(), "Legal actions:", *lines]) if lines else ""


def seat_names(view: "View", names: Sequence[str] | None = None) -> Sequence[str]:
    """What to call each seat: the names given, or else `player_0` and onward."""
    return names or [f"player_{seat}" for seat in range(view.players)]


def seat_at(view: "View", onward: str) -> int:
    """The seat that a target such as `+2` means."""
    return (view.to_act + int(onward)) % view.players


def sentence(words: str) -> str:
    """Close a sentence that begins with a name. Only `you` takes a capital."""
    return f"{words[0].upper()}{words[1:]}." if words.startswith(f"{YOU} ") else f"{words}."


def counted(amount: int, noun: str) -> str:
    """Such as `1 jump` or `2 jumps`."""
    return f"{amount} {noun}" if amount == 1 else f"{amount} {noun}s"


def one(noun: str) -> str:
    """Such as `a fire card` or `an ice card`."""
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def joined(words: Iterable[str]) -> str:
    """Such as `fire, ice and sand`."""
    *most, last = list(words) or ["nobody"]
    return f"{', '.join(most)} and {last}" if most else last


def items(counts: Mapping[str, int]) -> str:
    """Such as `2 fire, 1 fuel`."""
    return ", ".join(f"{amount} {name}" for name, amount in counts.items() if amount) or "nothing"


def held(known: Mapping[str, int], size: int) -> str:
    """A hand of which only a part may be known."""
    return items({**known, "unknown": size - sum(known.values())})


def outcome(view: "View", names: Sequence[str] | None = None) -> str:
    """How a finished game ended."""
    if view.truncated:
        return "The rounds ran out and nobody won."
    who = seat_names(view, names)
    winners = joined(who[seat] for seat in view.winners)
    return sentence(f"{winners} {'won' if len(view.winners) == 1 else 'shared the win'}")


def headline(view: "View") -> str:
    """The game, the turn, and who is to act or has won."""
    if view.done:
        return f"{view.ruleset.name}, turn {view.turns}. {outcome(view)}"
    during = "" if view.to_act == view.turn_seat else f" in player_{view.turn_seat}'s turn"
    return f"{view.ruleset.name}, turn {view.turns}: player_{view.to_act} to act{during}."


def round_limit(view: "View") -> str:
    """The rule that ends every game that runs too long."""
    return f"After {counted(view.ruleset.options.max_rounds, 'round')} it stops with no winner."
