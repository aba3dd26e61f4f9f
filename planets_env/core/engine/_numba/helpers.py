"""Compiles the kernels that a command will need side by side, each in a copy of its process.

The copies leave their code in the cache. Unless asked, they start once that lacks a kernel.
"""

from collections.abc import Callable
from typing import Any

from numba.core.registry import cpu_target
from psutil import Process

from planets_env.core.engine._numba.fingerprints import functions_reached
from planets_env.utils.forking import LONGEST_WAIT, fork, join, may_fork
from planets_env.utils.threads import using_threads, usual_threads

_expected: dict[Any, Callable[[], object]] = {}
_begun: set[Any] = set()
_helpers: dict[Any, Process | None] = {}


def expect(kernel: Any, call: Callable[[], object]) -> None:
    """Say that a kernel will be needed soon. `call` calls it, with as little work as can be."""
    function = getattr(kernel, "py_func", kernel)
    if may_fork() and function not in _begun:
        _expected[function] = call


def note_need(function: Any) -> None:
    """A kernel is needed now, so it is too late for a helper to begin it."""
    _begun.add(function)
    _expected.pop(function, None)


def start_helpers() -> None:
    """Start one for each expected kernel. The largest gets a core, so that it is not the last."""
    for function in sorted(_expected, key=lambda each: len(functions_reached(each)), reverse=True):
        # A second thread would wait forever for the compiler, whose lock the first may hold.
        work = using_threads(1)(_expected[function])
        _helpers[function] = fork(work, gives_way=len(_helpers) + 1 >= usual_threads())
        note_need(function)


def share_out(function: Any) -> None:
    """The cache lacks a kernel. Start the helpers, and wait for this kernel's, if it has one."""
    if not may_fork():
        return
    cpu_target.target_context.refresh()  # Or each helper would load the compiler.
    start_helpers()
    if helper := _helpers.pop(function, None):
        from planets_env.utils.progress import progress_bar  # A cached start has no use for it.

        with progress_bar(f"compiling {function.__name__}", 1):
            join(helper, LONGEST_WAIT)
