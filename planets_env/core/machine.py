"""The machine's memory and threads, as a batch needs them."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from planets_env.core.errors import InvalidInput

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class OutOfMemory(InvalidInput, MemoryError):
    """A size that cannot fit in this machine's memory."""


def check_memory(needed: int, subject: str) -> None:
    """Refuse at once what the system would grant lazily, and kill the process for later."""
    limits = [2**47]
    with suppress(AttributeError, OSError, ValueError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text(encoding="ascii")))
    if needed > min(limits):
        raise OutOfMemory(
            f"{subject} needs {needed >> 20:,} MiB of memory, "
            f"but there are only {min(limits) >> 20:,} MiB."
        )


class Crew:
    """Runs jobs side by side on ordinary threads, the first of them on the caller's.

    Numba's own pools can abort after a fork or when two threads enter them. These threads are
    started anew in a forked or unpickled copy.
    """

    def __init__(self) -> None:
        self._pool: ThreadPoolExecutor | None = None
        self._process = -1

    def run(self, jobs: Sequence[Callable[[], None]]) -> None:
        if len(jobs) == 1:
            jobs[0]()
            return
        if self._pool is None or self._process != os.getpid():
            self._pool = ThreadPoolExecutor(len(jobs) - 1, thread_name_prefix="planets-batch")
            self._process = os.getpid()
        others = [self._pool.submit(job) for job in jobs[1:]]
        try:
            jobs[0]()
        finally:
            wait(others)
        for other in others:
            other.result()

    def __reduce__(self) -> tuple[Any, ...]:
        return Crew, ()
