"""Work for other cores, in copies of this process."""

import multiprocessing
import os
import signal
import sys
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from threading import Thread

_owner: int | None = None
_locks: int | None = None
"""An empty file that the copies share. Each byte beyond its end is a lock."""


def allow_forks() -> None:
    """For a command of ours. Another program may have threads or handlers that a fork upsets."""
    global _owner, _locks
    if sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
        _owner, _locks = os.getpid(), os.memfd_create("locks")


def may_fork() -> bool:
    return _owner == os.getpid()


def fork(work: Callable[[], object]) -> BaseProcess | None:
    """Start a silent copy, if the system has room for one. It ends with this process."""
    copy = multiprocessing.get_context("fork").Process(target=_silently, args=[work], daemon=True)
    # Python warns that the copy of a process with threads may hang, so never wait long for one.
    with suppress(OSError), warnings.catch_warnings(action="ignore"):
        copy.start()
        return copy
    return None


def _silently(work: Callable[[], object]) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_end_with_the_original, daemon=True).start()
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere:
        sys.stdout = sys.stderr = nowhere  # A progress bar's streams have locks.
        for stream in (1, 2):
            os.dup2(nowhere.fileno(), stream)
        work()


def _end_with_the_original() -> None:
    """If that is killed, a copy must not keep its files open, such as a run's lock."""
    original = multiprocessing.parent_process()
    assert original is not None
    original.join()
    os._exit(0)


@contextmanager
def in_turn(name: str) -> Iterator[None]:
    """Wait until neither this process's copies nor their original is in a block of this name."""
    if _locks is None:
        yield
        return
    import fcntl  # Windows has none.

    place = zlib.crc32(name.encode())
    fcntl.lockf(_locks, fcntl.LOCK_EX, 1, place)
    try:
        yield
    finally:
        fcntl.lockf(_locks, fcntl.LOCK_UN, 1, place)
