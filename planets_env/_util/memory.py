"""The machine's memory, as a batch needs it."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from planets_env._util.errors import InvalidInput

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class OutOfMemory(InvalidInput, MemoryError):
    """A size that cannot fit in this machine's memory."""


def check_memory(needed: int, subject: str) -> None:
    """Refuse at once what the system would grant lazily, and kill the process for later."""
    if needed > _memory():
        raise OutOfMemory(
            f"{subject} needs {needed >> 20:,} MiB of memory, "
            f"but there are only {_memory() >> 20:,} MiB."
        )


@cache
def _memory() -> int:
    limits = [2**47]
    with suppress(AttributeError, OSError, ValueError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text(encoding="ascii")))
    return min(limits)
