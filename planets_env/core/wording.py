"""What all games say of a view in the same words."""

from collections.abc import Sequence

from planets_env.core.definition.words import counted, joined, sentence
from planets_env.core.view import View


def seat_names(view: View, names: Sequence[str] | None = None) -> Sequence[str]:
    """What to call each seat: the names given, or else `player_0` and onward."""
    return names or [f"player_{seat}" for seat in range(view.players)]


def seat_at(view: View, onward: str) -> int:
    """The seat that a target such as `+2` means."""
    return (view.to_act + int(onward)) % view.players


def outcome(view: View, names: Sequence[str] | None = None) -> str:
    """How a finished game ended."""
    if view.truncated:
        return "The rounds ran out and nobody won."
    who = seat_names(view, names)
    winners = joined(who[seat] for seat in view.winners)
    return sentence(f"{winners} {'won' if len(view.winners) == 1 else 'shared the win'}")


def headline(view: View) -> str:
    """The game, the turn, and who is to act or has won."""
    if view.done:
        return f"{view.ruleset.name}, turn {view.turns}. {outcome(view)}"
    during = "" if view.to_act == view.turn_seat else f" in player_{view.turn_seat}'s turn"
    return f"{view.ruleset.name}, turn {view.turns}: player_{view.to_act} to act{during}."


def round_limit(view: View) -> str:
    """The rule that ends every game that runs too long."""
    return f"After {counted(view.ruleset.options.max_rounds, 'round')} it stops with no winner."
