"""Work for a second core that nobody waits for, in a copy of this process."""

import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_owner: int | None = None


def allow_forks() -> None:
    """For a command of ours. Another program may have threads or handlers that a fork upsets."""
    global _owner
    if sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
        _owner = os.getpid()


@contextmanager
def in_background(work: Callable[[], object]) -> Iterator[None]:
    """If forks are allowed, do as much of some work as the block leaves time for."""
    child = None
    if _owner == os.getpid():
        # Python warns that the child of a process with threads may hang. It is killed anyway.
        with suppress(OSError), warnings.catch_warnings(action="ignore"):
            child = os.fork()
    if child == 0:
        try:
            nowhere = os.open(os.devnull, os.O_RDWR)
            for stream in range(3):
                os.dup2(nowhere, stream)
            os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # Such as a run's lock, or a server's port.
            work()
        finally:
            os._exit(0)
    try:
        yield
    finally:
        if child:
            with suppress(ProcessLookupError, ChildProcessError):  # If SIGCHLD is ignored.
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
