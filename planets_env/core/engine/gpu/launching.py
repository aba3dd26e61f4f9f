"""Kernels that run a function once for each row, with a GPU thread for each."""

from collections.abc import Callable
from typing import Any

import numpy as np

from planets_env.core.engine.gpu.arrays import Borrowed, DeviceArray, borrow
from planets_env.core.engine.gpu.device import Device
from planets_env.utils.checks import as_array


class _Packed:
    """A launch's words, and the arrays that live for it alone."""

    def __init__(self, device: Device, threads: int) -> None:
        self._device, self.words = device, [threads]
        self.passing: list[DeviceArray | Borrowed] = []

    def add(self, value: Any) -> Any:
        """Add an argument, and return its kind."""
        if isinstance(value, DeviceArray) and value.device is self._device:
            self.words += value.words
            return value.kind
        if isinstance(value, tuple):
            return type(value)(*map(self.add, value))
        if isinstance(value, (int, np.integer, np.bool_)):
            self.words.append(int(value))
            return bool if isinstance(value, (bool, np.bool_)) else int
        if (array := borrow(self._device, value)) is None:
            array = DeviceArray.of(self._device, as_array("A kernel's argument", value))
        self.passing.append(array)
        self.words += array.words
        return array.kind


class DeviceKernel:
    """What `kernel` is for the CPU. It compiles on its first call, which returns before it has run.

    Args:
        function: Takes a thread's index and then the arguments. Threads run in any order or at
            once, so none may read what another writes.
        subject: Names its owner, such as the game.
    """

    def __init__(self, function: Callable[..., None], subject: str) -> None:
        function.__dict__["planets_subject"] = subject
        self._function = function
        self._loaded: dict[tuple[Device, tuple[Any, ...]], Any] = {}

    def __call__(self, device: Device, threads: int, *arguments: Any) -> None:
        """Arguments are integers, flags, arrays and named tuples of those.

        An array that is not on the device is copied there, so what is written to it is lost.
        """
        if not threads:
            return
        packed = _Packed(device, threads)
        kinds = tuple(map(packed.add, arguments))
        if (loaded := self._loaded.get((device, kinds))) is None:
            loaded = self._loaded[device, kinds] = device.load(self._function, kinds)
        device.launch(loaded, packed.words)
        # Their owners would hand that memory to other work, on a stream that does not wait for us.
        if loans := [array for array in packed.passing if isinstance(array, Borrowed)]:
            device.hold(loans)
