"""The errors that a caller's mistake can raise."""

from collections.abc import Iterable
from difflib import get_close_matches


class PlanetsError(Exception):
    """Base of every error that means bad input and not a bug. It leaves all games unchanged."""


class InvalidInput(PlanetsError, ValueError):
    """A name, option, seed, array or file that cannot be used."""


class IllegalAction(PlanetsError, ValueError):
    """An action that cannot be played now."""


class GameOver(IllegalAction):
    """A step after the end of the game."""


class NotStarted(PlanetsError, RuntimeError):
    """An environment used before `reset`."""


class MissingExtra(PlanetsError, ImportError):
    """A feature whose optional dependencies are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f'{feature} needs the "{extra}" extra. '
            f'Install it from the planets-env folder: pip install ".[{extra}]"'
        )


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that a name is unknown, with the nearest known one and the whole list if it is short."""
    names = list(known)
    nearest = get_close_matches(str(name), names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listing = f" Choose from: {', '.join(names)}." if 0 < len(names) <= 32 else ""
    return f"Unknown {kind} {name!r}.{hint}{listing}"
