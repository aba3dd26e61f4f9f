"""Further instances of an agent, for other seats and processes."""

import hashlib
from collections.abc import Callable, Iterable
from copy import deepcopy
from pathlib import Path
from typing import Any

import cloudpickle

from planets_env.utils.errors import InvalidInput

_LARGEST_COPY = 2**28
"""Bytes. A larger agent, such as a language model, knows best what its instances can share."""


class _Scale:
    """Takes a pickle, and raises once that is too large."""

    size = 0

    def write(self, data: Any) -> None:
        self.size += memoryview(data).nbytes
        if self.size > _LARGEST_COPY:
            raise MemoryError


def spare_copy(agent: Any) -> Any:
    """A copy that could also be sent to another process, or `None` if there can be none."""
    try:
        cloudpickle.dump(agent, _Scale())
        return deepcopy(agent)
    except Exception:  # Both run the agent's own code, which may raise anything.
        return None


class Remaker:
    """Makes an agent anew, as long as the files in its settings hold what they first held.

    A file that has only grown is taken for the agent's log. One that is missing is left to it.
    """

    def __init__(self, name: str, create: Callable[[], Any], paths: Iterable[Path]) -> None:
        self._name, self._create = name, create
        sizes = {path: path.stat().st_size for path in paths if path.is_file()}
        self._files = {path: (size, _hash(path, size)) for path, size in sizes.items()}

    def __call__(self) -> Any:
        for path, (size, digest) in self._files.items():
            if path.is_file() and _hash(path, size) != digest:
                raise InvalidInput(
                    f"{path} has changed since the agent {self._name!r} was first made from it. "
                    "Give the agent a copy of that file."
                )
        return self._create()


def _hash(path: Path, size: int) -> bytes:
    """Of a file's first `size` bytes."""
    running = hashlib.sha256()
    with path.open("rb") as file:
        while piece := file.read(min(size - file.tell(), 2**20)):
            running.update(piece)
    return running.digest()
