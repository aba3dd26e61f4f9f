"""The machine's memory, as a batch needs it."""

from functools import cache

import psutil

from planets_env.utils.errors import InvalidInput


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
    return int(psutil.virtual_memory().total)
