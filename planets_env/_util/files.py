"""Reading the files that users write, and writing files without ever leaving half of one."""

import codecs
import json
import os
import re
import secrets
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from planets_env._util.errors import InvalidInput, brief
from planets_env._util.exact import restore_json

MAX_DOCUMENT_BYTES = 16 * 2**20

_TOML_PIECE = re.compile(
    r"""
    "{3}[\s\S]*?(?:"{3}|\Z) | '{3}[\s\S]*?(?:'{3}|\Z)  # Strings and comments stay as they are.
    | "(?:\\.|[^"\\\n])*+"? | '[^'\n]*+'? | \#.*
    | ^[ \t]*+\[ (?P<heading>[ ]*+[^\W\d][\w\u0300-\u036f -]*+) \](?=[ \t]*+(?:\#|$))
    | (?P<words>\w[\w\u0300-\u036f -]*+) (?P<equals>[^\S\n]*+=)?
    | (?P<space>[^\S\n\t ])
    """,
    re.MULTILINE | re.VERBOSE,
)


def read_text(path: str | os.PathLike[str]) -> str:
    """Read UTF-8 or UTF-16, with or without a byte order mark, whatever the line endings."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_DOCUMENT_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InvalidInput(f"{path}: cannot be read: {cause}.") from None
    if len(data) > MAX_DOCUMENT_BYTES:
        raise InvalidInput(f"{path}: is larger than {MAX_DOCUMENT_BYTES >> 20} MiB.")
    try:
        text = codecs.decode(data, json.detect_encoding(data))
    except UnicodeDecodeError:
        raise InvalidInput(f"{path}: is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str | bytes, subject: str) -> Any:
    """Parse JSON, refusing a key that stands twice, where `json` would drop a value silently."""
    try:
        return json.loads(
            text.lstrip("\ufeff") if isinstance(text, str) else text,
            object_pairs_hook=_without_repeats,
        )
    except (ValueError, TypeError, RecursionError) as error:
        raise InvalidInput(f"{subject}: is not valid JSON: {error}.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {brief(key)} stands twice")
        table[key] = value
    return table


def read_document(path: str | os.PathLike[str]) -> Any:
    """Read JSON if a file's name or first character says so, and TOML otherwise."""
    text = read_text(path)
    if Path(path).suffix.lower() == ".json" or text.lstrip().startswith("{"):
        return restore_json(parse_json(text, str(path)), str(path))
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        with suppress(ValueError, RecursionError):
            table = tomllib.loads(_TOML_PIECE.sub(_mend_toml, text))
            if all(value == 1 for key, value in table.items() if key.lower() == "version"):
                return table
        raise InvalidInput(f"{path}: is not valid TOML: {error}.") from None


def _mend_toml(piece: re.Match[str]) -> str:
    """Version 1 allowed what TOML forbids: `True`, odd spaces, and accented bare keys."""
    if piece["space"]:
        return " "
    if piece["heading"]:
        return f'["{piece["heading"].strip()}"]'
    if piece["equals"]:
        return f'"{piece["words"].strip()}" ='
    return piece[0].lower() if piece[0].strip().lower() in ("true", "false") else piece[0]


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds."""
    target = Path(path)
    draft = target.parent / f".{target.stem}.{secrets.token_hex(4)}.part{target.suffix}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InvalidInput(f"{target}: cannot be written: {error.strerror}.") from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write a whole file or leave the old one."""
    with atomic_path(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
