"""Jobs in local processes.

They come from loky, which neither forks a process that has threads nor runs the user's script
a second time, and which notices when a worker dies.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any

from loky import ProcessPoolExecutor

from planets_agents.jobs.runner import RemoteRunner, WorkerLost, perform
from planets_env import __version__

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class ProcessRunner(RemoteRunner):
    """Shares jobs among worker processes, each with one thread for numerical libraries."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._pool = ProcessPoolExecutor(
            workers,
            initializer=_start_worker,
            initargs=(os.getpid(),),
            env={name: os.environ.get(name, "1") for name in _THREAD_LIMITS},
        )

    def _submit(self, shared: Any, job: Any) -> Any:
        with _noticing_deaths(), _holding_back_interrupts():
            return self._pool.submit(perform, __version__, shared, job)

    def _collect(self, ticket: Any) -> Any:
        with _noticing_deaths():
            return ticket.result()

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)


@contextmanager
def _noticing_deaths() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise WorkerLost("A worker process died: it crashed, or ran out of memory.") from error


@contextmanager
def _holding_back_interrupts() -> Iterator[None]:
    """Lest Ctrl-C leave a worker half started, or hit it while it imports."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    resource_tracker.ensure_running()  # Its start unblocks the signal, so it must not come later.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # Workers inherit this.
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
        if held:
            signal.raise_signal(signal.SIGINT)


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which stops us.
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed has no chance to stop its workers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
