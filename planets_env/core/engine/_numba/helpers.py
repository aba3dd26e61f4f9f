"""Compiles the kernels that a command will need side by side, each in a copy of its process.

The copies leave their code in the cache. They start at its first miss, or at `start_helpers`.
"""

import os
import sys
from collections.abc import Callable
from typing import Any

from numba.core.registry import cpu_target
from numba.extending import is_jitted
from psutil import STATUS_ZOMBIE, Process

from planets_env.core.engine._numba.fingerprints import functions_reached
from planets_env.utils.forking import LONGEST_WAIT, fork, join, may_fork
from planets_env.utils.threads import using_threads, usual_threads

_BLAS = "scipy.linalg.cython_blas"

_expected: dict[Any, Callable[[], object]] = {}
_begun: set[Any] = set()
_helpers: dict[Any, Process | None] = {}


def expect(kernel: Any, call: Callable[[], object]) -> None:
    """Say that a kernel will be needed soon. `call` calls it, with as little work as can be."""
    if not may_fork() or not is_jitted(kernel) or kernel.py_func in _begun:
        return
    folder = kernel._cache.cache_path
    if folder and os.access(folder, os.W_OK):
        _expected[kernel.py_func] = call


def note_need(function: Any) -> None:
    """A kernel is needed now, so it is too late for a helper to begin it."""
    _begun.add(function)
    _expected.pop(function, None)


def start_helpers() -> None:
    """Start one for each expected kernel. The largest gets a core, so that it is not the last."""
    for function in sorted(_expected, key=lambda each: len(functions_reached(each)), reverse=True):
        # A second thread would wait forever for the compiler, whose lock the first may hold.
        work = using_threads(1)(_expected[function])
        busy_cores = 1 + sum(map(_is_at_work, _helpers.values()))
        _helpers[function] = fork(work, gives_way=busy_cores >= usual_threads())
        note_need(function)


def _is_at_work(helper: Process | None) -> bool:
    return helper is not None and helper.is_running() and helper.status() != STATUS_ZOMBIE


def share_out(function: Any) -> None:
    """The cache lacks a kernel. Start the helpers, and wait for this kernel's, if it has one."""
    if not may_fork():
        return
    _load_compiler()  # Or each helper would.
    start_helpers()
    if helper := _helpers.pop(function, None):
        from planets_env.utils.progress import progress_bar  # A cached start has no use for it.

        with progress_bar(f"compiling {function.__name__}", 1):
            join(helper, LONGEST_WAIT)


def _load_compiler() -> None:
    """Numba would spend half of this time importing BLAS, to see if `np.correlate` may use it."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault(_BLAS, None)  # So that its import fails at once.
    try:
        cpu_target.target_context.refresh()
    finally:
        if modules[_BLAS] is None:
            del modules[_BLAS]
