"""Compiles the kernels that a command will need side by side, each in a copy of its process.

The copies leave their code in the cache. They start only once that has lacked some kernel.
"""

from collections.abc import Callable
from typing import Any

from numba.core.registry import cpu_target
from psutil import Process

from planets_env.utils.forking import LONGEST_WAIT, fork, join, may_fork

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


def share_out(function: Any) -> None:
    """Start a helper for each expected kernel, and wait for this kernel's, if it has one."""
    if not may_fork():
        return
    cpu_target.target_context.refresh()  # Or each helper would load the compiler.
    for other, call in list(_expected.items()):
        note_need(other)
        _helpers[other] = fork(call)
    if helper := _helpers.pop(function, None):
        from planets_env.utils.progress import progress_bar  # A cached start has no use for it.

        with progress_bar(f"compiling {function.__name__}", 1):
            join(helper, LONGEST_WAIT)
