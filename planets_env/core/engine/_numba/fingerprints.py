"""A digest of all that goes into a kernel, since Numba does not notice an edit to a callee.

It follows the names that a function uses, so it needs no list of files, and an edit elsewhere
compiles nothing again.
"""

import hashlib
import sys
from collections.abc import Iterator
from enum import EnumType
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

_COMPILER = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    + f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode()
)
_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}


def fingerprint(function: Any) -> str:
    """Covers a function, those that it reaches, their constants and records, and the compiler."""
    hashed = _COMPILER.copy()
    for each in functions_reached(function):
        hashed.update(_read(each)[0])
    return hashed.hexdigest()[:16]


def names_used(function: Any) -> dict[FunctionType, set[str]]:
    """The attributes and globals that a function names, and likewise each one that it reaches."""
    return {each: set(_names(each.__code__)) for each in functions_reached(function)}


def functions_reached(function: FunctionType) -> list[FunctionType]:
    """A function, then each one that it names with all that this reaches, in the order of use."""
    reached: dict[FunctionType, None] = {}
    waiting = [function]
    while waiting:
        if (each := waiting.pop()) not in reached:
            reached[each] = None
            waiting += reversed(_read(each)[1])
    return list(reached)


@cache
def _read(function: FunctionType) -> tuple[bytes, tuple[FunctionType, ...]]:
    """One function's own digest, and the functions that it names."""
    names = list(dict.fromkeys(_names(function.__code__)))
    values = [function.__code__, function.__defaults__]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    values += [function.__globals__[name] for name in names if name in function.__globals__]
    callees: dict[FunctionType, None] = {}
    text = repr((function.__module__, [_plain(value, names, callees) for value in values]))
    return hashlib.sha256(text.encode()).digest(), tuple(callees)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _plain(value: Any, names: list[str], callees: dict[FunctionType, None]) -> Any:
    """A value as data whose `repr` is the same in every process."""
    value = value.py_func if numba.extending.is_jitted(value) else value
    match value:
        case CodeType():
            constants = _plain(value.co_consts, names, callees)
            return value.co_code, value.co_names, value.co_varnames, constants
        case FunctionType():
            if _is_source(value.__module__):
                callees[value] = None
            return value.__module__, value.__name__
        case ModuleType() if _is_source(value.__name__):
            used = {name: vars(value)[name] for name in names if name in vars(value)}
            # Leaving a name out below ends the walk between modules that import each other.
            return [_plain(used[n], [m for m in names if m != n], callees) for n in used]
        case tuple():
            return getattr(value, "_fields", ()), [_plain(each, names, callees) for each in value]
        case np.ndarray():
            return value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
        case EnumType():
            return list(value.__members__.items())
        case type():
            return value.__name__, getattr(value, "dtype", None), getattr(value, "_fields", ())
        case int() | float() | str() | bytes() | np.generic() | np.dtype() | numba.types.Type():
            return value
        case frozenset():
            return sorted(map(repr, value))
    return getattr(value, "__name__", type(value).__name__)


def _is_source(module: str) -> bool:
    return not module.startswith(__package__) and module.partition(".")[0] not in _LIBRARIES
