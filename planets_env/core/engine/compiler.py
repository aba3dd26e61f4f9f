"""How plain Python becomes native code, and how that code is cached."""

import hashlib
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import EnumType, IntEnum
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import typeof_impl

from planets_env.core.engine.calls import make_callable
from planets_env.core.engine.linking import KernelCompiler, LightKernelCompiler, RuleCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Rules never allocate, so reference counting is off: it would cost more than the rules do.
OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": KernelCompiler,
}
RULE_OPTIONS = {**OPTIONS, "no_cpython_wrapper": True, "pipeline_class": RuleCompiler}


def rule(function: Function) -> Function:
    """Let kernels call a function. Called from Python, it stays plain Python."""
    make_callable(function, RULE_OPTIONS)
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


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own first loads its whole compiler and SciPy, which cached code has no use for."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: Function, subject: str, sources: str, *, light: bool = False) -> Function:
    """Make an entry point from Python. It compiles on its first call and releases the GIL.

    Numba does not notice an edit to a callee, so the digest of all `sources` is part of the
    name under which it caches. `subject` names the kernel's owner, such as the game.
    A `light` kernel compiles sooner and runs a little slower.
    """
    function.__qualname__ = f"{subject}.{function.__name__}.{sources}"
    function.__dict__["planets_subject"] = subject
    options = {**OPTIONS, "pipeline_class": LightKernelCompiler} if light else OPTIONS
    dispatcher = numba.njit(nogil=True, **options)(function)
    with suppress(RuntimeError):  # No folder can be written: compile in every process.
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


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
