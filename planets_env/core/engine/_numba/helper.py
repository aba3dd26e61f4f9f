"""Compiles rules on a second core, from a kernel's last one backward.

Numba goes forward, and finds in the cache what the helper has finished. It learns the types of a
rule's arguments only at the call, so the helper guesses them from the annotations. A wrong guess
makes code that nobody asks for.
"""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import FunctionType
from typing import Any, cast

from numba import types
from numba.core.compiler_lock import global_compiler_lock

from planets_env.core.engine._numba.calls import RULES
from planets_env.core.engine._numba.compiled_rules import compiled_rule, finished
from planets_env.core.engine._numba.fingerprints import functions_reached
from planets_env.core.engine._numba.records import type_of
from planets_env.core.engine.state import BaseState
from planets_env.core.engine.structs import Struct
from planets_env.utils.arrays import Array

_USUAL: dict[Any, Any] = {int: types.int64, bool: types.boolean, Array: types.int8[::1]}


def compile_rules(kernels: Iterable[FunctionType], arguments: tuple[Any, ...]) -> None:
    """Compile the rules of some kernels, given the types of the first one's arguments."""
    for kernel in kernels:
        functions = functions_reached(kernel)
        known = _USUAL | dict(_tuples_in(arguments)) | dict(_structs_in(functions))
        for function in reversed(functions):
            if function in RULES and function not in finished:
                with suppress(Exception), global_compiler_lock:
                    parameters = inspect.signature(function, eval_str=True).parameters.values()
                    compiled_rule(function, tuple(_guess(each, known) for each in parameters))


def _guess(parameter: inspect.Parameter, known: dict[Any, Any]) -> Any:
    kind = BaseState if parameter.name == "state" else parameter.annotation
    return known.get(kind) or type_of(kind)


def _tuples_in(kinds: Iterable[Any]) -> Iterator[tuple[type, Any]]:
    for kind in kinds:
        if isinstance(kind, types.BaseNamedTuple):
            yield kind.instance_class, kind
            yield from _tuples_in(kind)


def _structs_in(functions: list[FunctionType]) -> Iterator[tuple[type, Any]]:
    """A kernel is built around its game's state, which stands for all the classes above it."""
    for function in reversed(functions):
        for value in (cell.cell_contents for cell in function.__closure__ or ()):
            if isinstance(value, type) and issubclass(value, Struct):
                yield from ((base, type_of(cast(Any, value))) for base in value.__mro__)
