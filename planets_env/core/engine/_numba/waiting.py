"""What happens while a kernel compiles: a notice, a progress bar, and no collecting."""

import gc
import multiprocessing
import sys
from contextlib import ExitStack
from typing import Any

from llvmlite.binding.ffi import lib as llvm_library
from numba.core import event

from planets_env.core.engine._numba.calls import RULES
from planets_env.core.engine._numba.compiled_rules import finished
from planets_env.core.engine._numba.fingerprints import functions_reached


class Waiting(event.Listener):  # type: ignore[misc]
    """Numba calls it only when its cache has missed, and for one thread at a time."""

    def __init__(self) -> None:
        self._noticed = self._has_frozen = False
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
        if gc.isenabled():  # Nearly all that the compiler makes lives on, so looking is wasted.
            gc.disable()
            self._cleanup.callback(self._collect_from_now_on)
        # Numba times each call into LLVM once for every function that is being compiled.
        lock = llvm_library._lock
        self._cleanup.callback(setattr, lock, "_cblist", lock._cblist)
        lock._cblist = []
        awaited = {each for each in functions_reached(function) if each in RULES} - finished
        task = f"compiling {function.__name__.strip('_')}"
        is_worker = multiprocessing.current_process().name != "MainProcess"
        bar = progress_bar(task, len(awaited) + 1, shown=not is_worker)
        self._bar, self._awaited = self._cleanup.enter_context(bar), awaited

    def on_end(self, compilation: Any) -> None:
        if done := self._awaited & finished:
            self._awaited -= done
            self._bar.advance(len(done))
        if compilation.data["dispatcher"].py_func is self._kernel:
            self._kernel, self._awaited = None, set()
            self._cleanup.close()

    def _collect_from_now_on(self) -> None:
        """Move what was made to the oldest generation, without the look that would take it there.

        That would thaw what the program has frozen. To count that is slow, so it is found once.
        """
        self._has_frozen = self._has_frozen or gc.get_freeze_count() > 0
        if not self._has_frozen:
            gc.freeze()
            gc.unfreeze()
        gc.enable()
