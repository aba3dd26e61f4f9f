"""JSON that keeps its meaning when jq, JavaScript or a key sorter saves it again.

Such tools round integers from 2**53 upward and reorder keys. So a document repeats what they may
change under the key "exact", by JSON Pointer: a big integer as its digits, and the order of a
table as a list of its keys. The rest stays plain JSON, for programs that know nothing of this.
"""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from planets_env.utils.errors import InvalidInput, brief

EXACT = "exact"
SAFE_BITS = 53
"""A double holds every integer of so many bits."""
ORDERED_TABLE = "places"
"""The name of the tables whose order has a meaning: it numbers a board's places."""

_DIGITS = re.compile(r"-?[0-9]{1,4300}")


def with_exact(document: Mapping[str, Any]) -> dict[str, Any]:
    """A document, with a note of all that another tool might change in it."""
    return {**document, EXACT: dict(_fragile_parts(dict(document), ()))}


def _fragile_parts(holder: Any, path: tuple[Any, ...]) -> Iterator[tuple[str, str | list[str]]]:
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if type(value) is int:
            if value.bit_length() > SAFE_BITS:
                yield _pointer(*path, key), str(value)
        elif isinstance(value, dict | list | tuple):
            if _is_ordered(key, value):
                yield _pointer(*path, key), list(map(str, value))
            yield from _fragile_parts(value, (*path, key))


def _is_ordered(key: object, value: object) -> bool:
    return isinstance(value, dict) and str(key).strip().lower() == ORDERED_TABLE


def _pointer(*path: object) -> str:
    return "".join(f"/{str(key).replace('~', '~0').replace('/', '~1')}" for key in path)


def same_in_order(one: Any, other: Any) -> bool:
    """Whether JSON data is equal, with its places in the same order, which `==` overlooks."""
    return with_exact({"data": one}) == with_exact({"data": other})


def restore_json(document: Any, source: str = "document") -> Any:
    """Undo what jq, JavaScript or a key sorter did to JSON data of ours, such as a result.

    It restores the seeds and the order of places in `document` itself, takes out the key `"exact"`
    and returns the document. A number that was edited on purpose stays. Errors name `source`.
    """
    notes = document.pop(EXACT, {}) if isinstance(document, dict) else {}
    if not isinstance(notes, dict):
        raise InvalidInput(f"{source}: {EXACT}: must be a table, not {brief(notes)}.")
    for pointer, note in notes.items():
        digits = isinstance(note, str) and _DIGITS.fullmatch(note)
        if not digits and not (isinstance(note, list) and all(type(key) is str for key in note)):
            raise InvalidInput(
                f"{source}: {EXACT}: {brief(pointer)} must hold digits or a list of keys, "
                f"not {brief(note)}."
            )
        try:
            holder, key = _locate(document, pointer)
            value = holder[key]
        except (LookupError, TypeError, ValueError):
            continue  # That part was taken out.
        if digits and value in _roundings(int(note)):
            holder[key] = int(note)
        elif not digits and isinstance(value, dict):
            holder[key] = {name: value[name] for name in note if name in value} | value
    return document


def _locate(document: Any, pointer: str) -> tuple[Any, str | int]:
    if not pointer.startswith("/"):
        raise LookupError
    holder: Any = [document]
    key: str | int = 0
    for step in re.finditer(r"/([^/]*)", pointer):
        holder, key = holder[key], step[1].replace("~1", "/").replace("~0", "~")
        if isinstance(holder, list) and re.fullmatch(r"0|[1-9][0-9]*", step[1]):
            key = int(key)
    return holder, key


def _roundings(number: int) -> tuple[int, ...]:
    """The nearest double: in full, in 17 digits, and in the fewest digits that name it."""
    try:
        double = float(number)
    except OverflowError:
        return ()
    return int(double), int(Decimal(f"{double:.17g}")), int(Decimal(repr(double)))


def looks_rounded(value: Any) -> bool:
    """Whether a number, or one in a table, may be rounded. A few true seeds in 100 look so."""
    if isinstance(value, dict):
        return any(map(looks_rounded, value.values()))
    return type(value) is int and value.bit_length() > SAFE_BITS and value in _roundings(value)
