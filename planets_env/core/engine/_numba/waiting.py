"""What happens around the compilation of a kernel: a notice, a progress bar and no collecting."""

import gc
import multiprocessing
import sys
from contextlib import ExitStack
from typing import Any

from numba.core import event

from planets_env.core.engine._numba.fingerprints import functions_reached


class Waiting(event.Listener):  # type: ignore[misc]
    """Numba calls it only when its cache has missed, and for one thread at a time."""

    def __init__(self) -> None:
        self._noticed = False
        self._compiled: set[Any] = set()
        self._kernel: Any = None
        self._awaited: set[Any] = set()
        self._cleanup = ExitStack()

    def on_start(self, compilation: Any) -> None:
        function = compilation.data["dispatcher"].py_func
        subject = getattr(function, "planets_subject", None)
        if not subject or self._kernel:
            return
        from planets_env.utils.progress import progress_bar  # A cached start has no use for it.

        if not self._noticed:
            self._noticed = True
            print(f"planets-env: compiling {subject}; later runs use the cache", file=sys.stderr)
        self._kernel = function
        self._awaited = {function, *(set(functions_reached(function)) - self._compiled)}
        task = f"compiling {function.__name__.strip('_')}"
        is_worker = multiprocessing.current_process().name != "MainProcess"
        bar = progress_bar(task, len(self._awaited), shown=not is_worker)
        self._bar = self._cleanup.enter_context(bar)
        if gc.isenabled():  # Nearly all that the compiler makes lives on, so looking is wasted.
            gc.disable()
            self._cleanup.callback(gc.enable)

    def on_end(self, compilation: Any) -> None:
        function = compilation.data["dispatcher"].py_func
        if function in self._awaited:
            self._awaited.remove(function)
            self._compiled.add(function)
            self._bar.advance(1)
        if function is self._kernel:
            self._kernel, self._awaited = None, set()
            self._cleanup.close()
