"""Wording that the games share."""

from collections.abc import Mapping

from planets_env.core.view import View


def items(counts: Mapping[str, int]) -> str:
    """Such as `2 fire, 1 fuel`."""
    return ", ".join(f"{amount} {name}" for name, amount in counts.items() if amount) or "nothing"


def held(known: Mapping[str, int], size: int) -> str:
    """A hand of which only a part may be known."""
    return items({**known, "unknown": size - sum(known.values())})


def headline(view: View) -> str:
    """The game, the turn, and who is to act or has won."""
    if view.truncated:
        stage = "the rounds ran out and nobody won"
    elif view.done:
        stage = f"won by {' and '.join(f'player_{seat}' for seat in view.winners)}"
    elif view.to_act == view.turn_seat:
        stage = f"player_{view.to_act} to act"
    else:
        stage = f"player_{view.to_act} to act in player_{view.turn_seat}'s turn"
    return f"{view.ruleset.name}, turn {view.turns}: {stage}."
