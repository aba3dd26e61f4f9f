"""The threads that help to step a batch."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any


class StepThreads:
    """Runs a kernel on the caller's thread, while helpers run it beside that.

    A helper stays in the kernel for a moment after a step, to take part in the next. Waking it
    costs as much as a thousand games do, and the system often wakes it on the caller's own core.

    Numba's own pools can abort after a fork or when two threads enter them. These are ordinary
    threads, and are started anew in a forked or unpickled copy.
    """

    def __init__(self, threads: int, looks: int) -> None:
        self._threads, self._looks = threads, looks
        self._process = -1
        self._pool: ThreadPoolExecutor
        self._helpers: dict[int, Future[bool]] = {}

    def run(self, step: Callable[[int, int], bool]) -> None:
        """Complete one `step(thread, patience)`. Call `dismiss` before passing another."""
        if self._threads > 1 and self._process != os.getpid():
            self._pool = ThreadPoolExecutor(self._threads - 1, thread_name_prefix="planets-batch")
            self._process, self._helpers = os.getpid(), {}
        patience = self._looks // self._threads
        for thread in range(1, self._threads):
            if thread not in self._helpers or self._helpers[thread].done():
                self._helpers[thread] = self._pool.submit(step, thread, patience)
        if not step(0, patience):
            self.dismiss()

    def dismiss(self) -> None:
        """Wait until every helper has left the kernel."""
        helpers, self._helpers = self._helpers.values(), {}
        for helper in wait(helpers).done:
            helper.result()

    def __reduce__(self) -> tuple[Any, ...]:
        return StepThreads, (self._threads, self._looks)
