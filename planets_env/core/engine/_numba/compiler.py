"""How plain Python becomes native code."""

from collections.abc import Callable
from contextlib import suppress
from enum import EnumType, IntEnum
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import event
from numba.extending import typeof_impl

from planets_env.core.engine._numba.cache import KernelCache
from planets_env.core.engine._numba.calls import make_callable
from planets_env.core.engine._numba.fingerprints import fingerprint
from planets_env.core.engine._numba.linking import OPTIONS, LightKernelCompiler
from planets_env.core.engine._numba.waiting import Waiting

Function = TypeVar("Function", bound=Callable[..., Any])
COMPILING = not numba.config.DISABLE_JIT

event.register("numba:compile", Waiting())


def rule(function: Function) -> Function:
    """Let kernels call a function. Called from Python, it stays plain Python."""
    make_callable(function)
    return function


class _CodeType(EnumType):
    pass


class Code(IntEnum, metaclass=_CodeType):
    """An enum whose members compile to plain integers, so that they can index arrays."""

    @property
    def label(self) -> str:
        """The member's name as users write it."""
        return self.name.lower()


typeof_impl.register(_CodeType)(lambda codes, _: types.Module(codes))
typeof_impl.register(Code)(lambda *_: types.int64)


def kernel(function: Function, subject: str, *, light: bool = False) -> Function:
    """Make an entry point from Python. It compiles on its first call and releases the GIL.

    `subject` names its owner, such as the game. All that it calls must be defined by now.
    A `light` kernel is for brief work: it compiles sooner, runs a little slower and keeps the GIL.
    """
    function.__qualname__ = f"{subject}.{function.__name__}.{fingerprint(function)}"
    function.__dict__["planets_subject"] = subject
    options = {**OPTIONS, "pipeline_class": LightKernelCompiler} if light else OPTIONS
    dispatcher = numba.njit(nogil=not light, **options)(function)
    with suppress(RuntimeError):  # It has no source file: compile in every process.
        dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)
