"""Reading the files that users write, and writing files without ever leaving half of one."""

import codecs
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from planets_env.utils.errors import InvalidInput, brief
from planets_env.utils.exact import restore_json
from planets_env.utils.toml import parse_toml

MAX_DOCUMENT_BYTES = 16 * 2**20
MAX_DEPTH = 200
_MOST_VALUES = MAX_DOCUMENT_BYTES // 2
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"
_LONGEST_DRAFT_STEM = 40


def read_text(path: str | os.PathLike[str], limit: int = MAX_DOCUMENT_BYTES) -> str:
    """Read UTF-8 or UTF-16, with or without a byte order mark, whatever the line endings."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InvalidInput(f"{path}: cannot be read: {cause}.") from None
    if len(data) > limit:
        raise InvalidInput(f"{path}: is larger than {limit >> 20} MiB.")
    try:
        text = codecs.decode(data, json.detect_encoding(data))
    except UnicodeDecodeError:
        raise InvalidInput(f"{path}: is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str | bytes, subject: str) -> Any:
    """Parse JSON, refusing a key that stands twice, where `json` would drop a value silently."""
    try:
        _check_count(text)
        data = json.loads(
            text.lstrip("\ufeff") if isinstance(text, str) else text,
            object_pairs_hook=_without_repeats,
        )
        check_depth(data)
    except RecursionError:
        raise InvalidInput(f"{subject}: is not valid JSON: {_TOO_DEEP}.") from None
    except (ValueError, TypeError) as error:
        raise InvalidInput(f"{subject}: is not valid JSON: {error}.") from None
    return data


def _check_count(text: Any) -> None:
    """A tensor file's header may be far longer than a document, but not as crowded."""
    if len(text) > MAX_DOCUMENT_BYTES:
        marks = "[{," if isinstance(text, str) else b"[{,"
        if sum(map(text.count, marks)) > _MOST_VALUES:
            raise ValueError(f"it holds more than {_MOST_VALUES:,} values")


def check_readable(text: str, subject: str, limit: int | None = None) -> None:
    """Refuse to save JSON that `parse_json` would refuse, or `read_text` under a `limit`."""
    try:
        if limit is not None and len(text) > limit:
            raise ValueError(f"it is larger than {limit >> 20} MiB")
        _check_count(text)
    except ValueError as error:
        raise InvalidInput(f"{subject} is too long to be loaded again: {error}.") from None


def check_depth(data: Any) -> None:
    """Raise `ValueError` for lists and tables so nested that walking them might overflow."""
    level = [[data]]
    for _ in range(MAX_DEPTH + 1):
        parts = (holder.values() if isinstance(holder, dict) else holder for holder in level)
        level = [x for part in parts for x in part if x and type(x) in (dict, list)]
        if not level:
            return
    raise ValueError(_TOO_DEEP)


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
        check_depth(table := parse_toml(text))
    except RecursionError:
        raise InvalidInput(f"{path}: is not valid TOML: {_TOO_DEEP}.") from None
    except ValueError as error:
        raise InvalidInput(f"{path}: is not valid TOML: {error}.") from None
    return restore_json(table, str(path))


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds."""
    target = Path(path)
    stem = target.stem[:_LONGEST_DRAFT_STEM]
    draft = target.parent / f".{stem}.{secrets.token_hex(4)}.part{target.suffix}"
    if "\0" in str(target):
        raise InvalidInput(f"{brief(str(target))}: cannot be written: it holds a null character.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InvalidInput(f"{target}: cannot be written: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def check_writable(path: str | os.PathLike[str]) -> None:
    """Find out before long work, and without making anything, whether its result can be saved."""
    if os.path.isdir(path):  # noqa: PTH112 - `Path.is_dir` raises for a bad name.
        raise InvalidInput(f"{path}: is a folder. Give a file's name.")
    folder = next(filter(os.path.lexists, Path(path).absolute().parents))
    try:
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InvalidInput(f"{path}: cannot be written: {error.strerror}.") from None


def partial_path(path: str | os.PathLike[str]) -> Path:
    """A free name for unfinished work, which must not replace a finished file or pass for one."""
    file = Path(path)
    marks = (f".partial-{number}" if number > 1 else ".partial" for number in count(1))
    names = (file.with_stem(file.stem + mark) for mark in marks)
    return next(name for name in names if not os.path.lexists(name))


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write a whole file or leave the old one."""
    if isinstance(content, str):  # A name that came from a file system may not be Unicode.
        content = content.encode(errors="backslashreplace")
    with atomic_path(path) as draft:
        draft.write_bytes(content)
