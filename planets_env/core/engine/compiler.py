"""How plain Python becomes native code, and how that code is cached."""

import hashlib
import sys
from collections.abc import Callable, Iterable
from enum import EnumType, IntEnum
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import event
from numba.extending import register_jitable, typeof_impl

from planets_env.core.engine.indexing import UnsignedIndexCompiler
from planets_env.core.engine.linking import LinkOnlyCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Rules never allocate, so reference counting is off: it would cost more than the rules do.
OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": UnsignedIndexCompiler,
}
RULE_OPTIONS = {**OPTIONS, "pipeline_class": LinkOnlyCompiler}


def rule(function: Function) -> Function:
    """Let kernels call a function. Called from Python, it stays plain Python."""
    register_jitable(**RULE_OPTIONS)(function)
    return function


def inline_rule(function: Function) -> Function:
    """Like `rule`, but always inlined.

    Code that several games share needs this: cached copies of it for two games can end up
    with one symbol name, and the linker would then run one game's copy on the other's state.
    """
    register_jitable(forceinline=True, **RULE_OPTIONS)(function)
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


def digest(paths: Iterable[Path], parent: str = "") -> str:
    """Fingerprint source files. Call it on import, so that it describes the code that is loaded."""
    hashed = hashlib.sha256(parent.encode())
    for path in sorted(paths):
        hashed.update(path.read_bytes())
    return hashed.hexdigest()[:16]


ENGINE_DIGEST = digest(Path(__file__).parent.glob("*.py"), f"bounds={numba.config.BOUNDSCHECK}")


def kernel(function: Function, subject: str, sources: str) -> Function:
    """Make an entry point from Python. It compiles on its first call and releases the GIL.

    Numba does not notice an edit to a callee, so the digest of all `sources` is part of the
    name under which it caches. `subject` names the kernel's owner, such as the game.
    """
    function.__qualname__ = f"{subject}.{function.__name__}.{sources}"
    function.__dict__["planets_subject"] = subject
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **OPTIONS)(function))
    except RuntimeError:  # No folder can be written: compile in every process.
        return cast(Function, numba.njit(nogil=True, **OPTIONS)(function))


class _Notice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once a process. Numba calls it only when its cache has missed."""

    shown = False

    def on_start(self, compilation: Any) -> None:
        subject = getattr(compilation.data["dispatcher"].py_func, "planets_subject", None)
        if subject and not self.shown:
            self.shown = True
            print(f"planets-env: compiling {subject}; later runs use the cache", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Notice())
