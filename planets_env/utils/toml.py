"""TOML within limits that keep `tomllib` quick, and the looser form of version 1 files."""

import re
import tomllib
from typing import Any

MAX_ENTRIES = 100_000
"""The fullest board has under half as many commas, brackets and lines."""
MAX_KEY_PARTS = 16
"""`tomllib` needs memory by the square of a dotted key's length."""
_LONGEST_MENDED = 2**20

_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(rf"(?:\.{_KEY_PART}){{{MAX_KEY_PARTS}}}")
_PIECE = re.compile(
    r"""
    "{3}[\s\S]*?(?:"{3}|\Z) | '{3}[\s\S]*?(?:'{3}|\Z)  # Strings and comments stay as they are.
    | "(?:\\.|[^"\\\n])*+"? | '[^'\n]*+'? | \#.*
    | ^[ \t]*+\[ (?P<heading>[ ]*+[^\W\d][\w\u0300-\u036f -]*+) \](?=[ \t]*+(?:\#|$))
    | (?P<words>\w[\w\u0300-\u036f -]*+) (?P<equals>[^\S\n]*+=)?
    | (?P<space>[^\S\n\t ])
    """,
    re.MULTILINE | re.VERBOSE,
)


def parse_toml(text: str) -> dict[str, Any]:
    """Raises `ValueError` with the cause, for text as it was typed."""
    if sum(map(text.count, ",[=\n")) > MAX_ENTRIES:
        raise ValueError(f"it has more than {MAX_ENTRIES:,} lines and entries")
    try:
        return _parse(text)
    except ValueError as error:
        table = _parse_loosely(text)
        if table is None:
            raise
        if any(value != 1 for key, value in table.items() if key.lower() == "version"):
            raise ValueError(
                f"{error}. Only version 1 forgives `True`, no-break spaces, "
                "and bare keys with spaces or accents"
            ) from None
        return table


def _parse_loosely(text: str) -> dict[str, Any] | None:
    try:
        return _parse(_PIECE.sub(_mend, text)) if len(text) <= _LONGEST_MENDED else None
    except ValueError:
        return None


def _parse(text: str) -> dict[str, Any]:
    if _LONG_KEY.search(text):
        raise ValueError(f"a dotted key has more than {MAX_KEY_PARTS} parts")
    return tomllib.loads(text)


def _mend(piece: re.Match[str]) -> str:
    """Version 1 allowed what TOML forbids: `True`, odd spaces, and accented bare keys."""
    if piece["space"]:
        return " "
    if piece["heading"]:
        return f'["{piece["heading"].strip()}"]'
    if piece["equals"]:
        return f'"{piece["words"].strip()}" ='
    return piece[0].lower() if piece[0].strip().lower() in ("true", "false") else piece[0]
