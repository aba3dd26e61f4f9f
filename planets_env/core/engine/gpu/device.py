"""What arrays and kernels need of a GPU."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from planets_env.utils.arrays import Array


class Device(ABC):
    """All work goes into one queue, and runs in order while Python goes on.

    Attributes:
        name: Such as `"cuda:0"`.
        dlpack_id: DLPack's kind of device, and its number.
        stream: DLPack's number for the queue.
    """

    name: str
    dlpack_id: tuple[int, int]
    stream: int | None

    @abstractmethod
    def allocate(self, size: int) -> int:
        """The address of so many bytes, which is a multiple of 256."""

    @abstractmethod
    def free(self, address: int, shared: bool) -> None:
        """Give memory back, after the queued work. Other queues may be using what was `shared`."""

    @abstractmethod
    def fill(self, address: int, size: int, byte: int) -> None:
        """Set every byte."""

    @abstractmethod
    def copy(self, target: int, source: int, size: int) -> None:
        """Copy within the device."""

    @abstractmethod
    def upload(self, address: int, source: Array) -> None:
        """Copy from a contiguous array, which may be changed as soon as this returns."""

    @abstractmethod
    def download(self, target: Array, address: int) -> None:
        """Wait for the queued work, and copy into a contiguous array."""

    @abstractmethod
    def load(self, function: Callable[..., None], kinds: tuple[Any, ...]) -> Any:
        """Compile the function of one thread for some kinds of arguments."""

    @abstractmethod
    def launch(self, loaded: Any, words: Sequence[int]) -> None:
        """Queue a kernel. The first word is the number of threads, and is at least 1."""

    @abstractmethod
    def hold(self, loan: object) -> None:
        """Keep another library's memory alive until the work that is now queued is done."""

    @abstractmethod
    def precede(self, stream: int) -> None:
        """Make another queue wait for the work that is now in this one."""

    @abstractmethod
    def wait(self) -> None:
        """Return when all queued work is done."""
