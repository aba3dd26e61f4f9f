"""Work for other cores, in copies of this process.

The copy of a process with threads may hang, so nobody waits for one without a limit.
"""

import atexit
import os
import sys
import time
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import psutil

LONGEST_WAIT = 60
"""In seconds."""

_owner: int | None = None
_locks: IO[bytes] | None = None
"""An empty file that the copies share. Each byte beyond its end is a lock."""


def allow_forks() -> None:
    """For a command of ours. Another program may have threads or handlers that a fork upsets."""
    global _owner
    if sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
        _owner = os.getpid()


def may_fork() -> bool:
    return _owner == os.getpid()


def fork(work: Callable[[], object], gives_way: bool = False) -> psutil.Process | None:
    """Start a silent copy, if the system has room for one. It is ended when this process exits."""
    global _locks
    with suppress(OSError, psutil.Error), warnings.catch_warnings(action="ignore"):
        _locks = _locks or TemporaryFile()  # noqa: SIM115
        if not (child := os.fork()):
            try:
                _leave_files_alone(kept=_locks.fileno())
                os.nice(5 if gives_way else 0)
                Context().run(work)  # Without this process's progress bars.
            finally:
                os._exit(0)
        atexit.register(join, copy := psutil.Process(child), seconds=0)
        return copy
    return None


def _leave_files_alone(kept: int) -> None:
    """Such as the terminal, a run's lock or a server's port."""
    os.closerange(3, kept)
    os.closerange(kept + 1, os.sysconf("SC_OPEN_MAX"))
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    for stream in range(3):
        os.dup2(sys.stdout.fileno(), stream)


def join(copy: psutil.Process, seconds: float) -> None:
    """Wait until a copy has ended, and end it if that takes longer."""
    try:
        copy.wait(seconds)
    except psutil.TimeoutExpired:
        with suppress(psutil.NoSuchProcess):
            copy.kill()
        copy.wait()


@contextmanager
def in_turn(name: str) -> Iterator[None]:
    """Wait while another copy, or their original, is in a block of the same name."""
    place, deadline = zlib.crc32(name.encode()), time.monotonic() + LONGEST_WAIT
    while not _set_lock(place, held=True) and time.monotonic() < deadline:
        time.sleep(0.002)
    try:
        yield
    finally:
        _set_lock(place, held=False)


def _set_lock(place: int, held: bool) -> bool:
    """False if another process holds it."""
    if _locks is None:
        return True
    import fcntl  # Windows has none.

    try:
        fcntl.lockf(_locks, fcntl.LOCK_EX | fcntl.LOCK_NB if held else fcntl.LOCK_UN, 1, place)
    except OSError as error:  # A file system may have no locks, which only costs time.
        return not isinstance(error, BlockingIOError)
    return True
