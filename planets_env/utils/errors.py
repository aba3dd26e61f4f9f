"""The errors that a caller's mistake can raise."""

import re
import reprlib
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

_LONGEST_MESSAGE = 1500
_LONGEST_WORD = 240
_LONGEST_VALUE = 80

_BRIEF = reprlib.Repr()
_BRIEF.maxlevel, _BRIEF.maxstring, _BRIEF.maxother = 3, _LONGEST_VALUE, _LONGEST_VALUE


def brief(value: object) -> str:
    """A short `repr` for a message, at little cost however large or deep the value is."""
    try:
        return _cut(_BRIEF.repr(value), _LONGEST_VALUE)
    except ValueError:  # Python refuses to spell an integer of thousands of digits.
        return "a huge number"


def shortened(message: str) -> str:
    """A message without the middle of what is too long. The subject and the cause are its ends."""
    message = _cut(message, _LONGEST_MESSAGE)
    return re.sub(r"\S+", lambda word: _cut(word[0], _LONGEST_WORD), message)


def _cut(text: str, length: int) -> str:
    kept = (length - 3) // 2
    return text if len(text) <= length else f"{text[:kept]}...{text[-kept:]}"


class PlanetsError(Exception):
    """Base of every error that means bad input and not a bug. It leaves all games unchanged."""

    partial: Any = None
    """Where it has stopped a match or the like, the result of the games that were finished."""

    def __init__(self, *args: object) -> None:
        # Messages quote input, which may be megabytes long.
        super().__init__(*(shortened(arg) if isinstance(arg, str) else arg for arg in args))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy skips `__init__`, which in a subclass may take other things than the message."""
        return _with_message, (type(self), self.args), vars(self)


def _with_message(kind: type[PlanetsError], args: tuple[object, ...]) -> PlanetsError:
    error = kind.__new__(kind)
    error.args = args
    return error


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
    nearest = get_close_matches(brief(name).strip("'"), names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listing = f" Choose from: {', '.join(names)}." if 0 < len(names) <= 32 else ""
    return f"Unknown {kind} {brief(name)}.{hint}{listing}"
