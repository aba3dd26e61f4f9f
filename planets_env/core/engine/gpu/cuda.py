"""An NVIDIA GPU, through its driver alone.

Work goes into the default stream of the device's primary context. That is where torch and CuPy put
theirs unless told otherwise, so the two need no further ordering.
"""

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from threading import RLock
from typing import Any

import numpy as np

from planets_env.core.engine._numba.gpu.ptx import ENTRY, OLDEST_GPU, ptx_of
from planets_env.core.engine.gpu import dlpack
from planets_env.core.engine.gpu.device import Device
from planets_env.utils.arrays import Array
from planets_env.utils.errors import InvalidInput, MissingExtra, brief
from planets_env.utils.memory import OutOfMemory

_DEFAULT_STREAM = 1
"""The same number in DLPack and in the driver."""
_BLOCK = 64
"""Threads a block. Small blocks spread even a small batch over all multiprocessors."""
_KEPT_BYTES = 2**30
"""How much freed memory waits for the next array, and is not returned to the driver."""


class NoGpu(InvalidInput, RuntimeError):
    """A GPU that was asked for, but cannot be used."""


def find_device(name: str | Device) -> Device | None:
    """The GPU with a name, or `None` for the CPU. `"cuda"` is the current one, as in torch."""
    if isinstance(name, Device):
        return name
    if not (found := re.fullmatch(r"cpu|cuda(?::([0-9]{1,4}))?", str(name).lower())):
        raise InvalidInput(f'device is "cpu", "cuda" or such as "cuda:1", not {brief(name)}.')
    if found[0] == "cpu":
        return None
    driver = _driver()
    if found[1] is not None:
        return _open(int(found[1]))
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():  # It does not always tell the driver of a change.
        return _open(torch.cuda.current_device())
    failed, current = driver.cuCtxGetDevice()
    return _open(0 if failed else int(current))


def _driver() -> Any:
    try:
        from cuda.bindings import driver
    except ImportError:
        raise MissingExtra('device="cuda"', "cuda") from None
    try:
        (failed,) = driver.cuInit(0)
    except (RuntimeError, OSError) as error:
        raise NoGpu('device="cuda" needs NVIDIA\'s driver, which is not installed.') from error
    if failed == driver.CUresult.CUDA_ERROR_NO_DEVICE:
        raise NoGpu("NVIDIA's driver finds no GPU. See nvidia-smi and CUDA_VISIBLE_DEVICES.")
    if failed:
        raise NoGpu(
            f"NVIDIA's driver cannot start: {failed.name}. See nvidia-smi. "
            "A process that was forked from one that uses a GPU cannot use any."
        )
    return driver


def _results(call: Callable[..., Any], *arguments: Any) -> Any:
    failed, *results = call(*arguments)
    if failed:
        kind = MemoryError if failed.name == "CUDA_ERROR_OUT_OF_MEMORY" else RuntimeError
        raise kind(f"The GPU's driver answered {call.__name__} with {failed.name}.")
    return results[0] if len(results) == 1 else results


class CudaDevice(Device):
    stream = _DEFAULT_STREAM

    def __init__(self, number: int) -> None:
        self.name, self.dlpack_id = f"cuda:{number}", (dlpack.CUDA, number)
        self._driver = driver = _driver()
        if number >= (count := _results(driver.cuDeviceGetCount)):
            raise NoGpu(f"There is no {self.name}: the driver finds {count} GPU(s).")
        handle = _results(driver.cuDeviceGet, number)

        def attribute(name: str) -> int:
            known = getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
            return int(_results(driver.cuDeviceGetAttribute, known, handle))

        capability = attribute("COMPUTE_CAPABILITY_MAJOR"), attribute("COMPUTE_CAPABILITY_MINOR")
        if capability < OLDEST_GPU or not attribute("MEMORY_POOLS_SUPPORTED"):
            raise NoGpu(f"{self.name} needs compute capability 7.0 or later, and memory pools.")
        self.model = _results(driver.cuDeviceGetName, 128, handle).partition(b"\0")[0].decode()
        self._context = _results(driver.cuDevicePrimaryCtxRetain, handle)
        self._stream, self._process = driver.CUstream(_DEFAULT_STREAM), os.getpid()
        self._loans: deque[tuple[Any, object]] = deque()
        self._holding = RLock()

        wanted = driver.CUmemPoolProps()
        wanted.allocType = driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
        wanted.location.type = driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE
        wanted.location.id = number
        self._pool = self._call(driver.cuMemPoolCreate, wanted)
        threshold = driver.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
        kept = driver.cuuint64_t(_KEPT_BYTES)
        self._call(driver.cuMemPoolSetAttribute, self._pool, threshold, kept)

    def _call(self, call: Callable[..., Any], *arguments: Any) -> Any:
        """Any thread may call, and finds its own current device as it left it."""
        if os.getpid() != self._process:
            raise NoGpu("A forked process cannot use its parent's GPU. Start it with spawn.")
        _results(self._driver.cuCtxPushCurrent, self._context)
        try:
            return _results(call, *arguments)
        finally:
            self._driver.cuCtxPopCurrent()

    def allocate(self, size: int) -> int:
        driver = self._driver
        try:
            return int(self._call(driver.cuMemAllocFromPoolAsync, size, self._pool, self._stream))
        except MemoryError:
            free, total = self._call(driver.cuMemGetInfo)
            raise OutOfMemory(
                f"{self.name} has no room for {size >> 20:,} MiB more: "
                f"{free >> 20:,} of its {total >> 20:,} MiB are free. Use fewer games."
            ) from None

    def free(self, address: int, shared: bool) -> None:
        with suppress(RuntimeError):  # After a fork or a fault there is nothing left to free.
            if shared:
                self._call(self._driver.cuCtxSynchronize)
            self._call(self._driver.cuMemFreeAsync, address, self._stream)

    def fill(self, address: int, size: int, byte: int) -> None:
        self._call(self._driver.cuMemsetD8Async, address, byte, size, self._stream)

    def copy(self, target: int, source: int, size: int) -> None:
        self._call(self._driver.cuMemcpyDtoDAsync, target, source, size, self._stream)

    def upload(self, address: int, source: Array) -> None:
        copy = self._driver.cuMemcpyHtoDAsync
        self._call(copy, address, source.ctypes.data, source.nbytes, self._stream)
        self.wait()  # The source may be pinned, and would then be read later.

    def download(self, target: Array, address: int) -> None:
        copy = self._driver.cuMemcpyDtoHAsync
        self._call(copy, target.ctypes.data, address, target.nbytes, self._stream)
        self.wait()

    def load(self, function: Callable[..., None], kinds: tuple[Any, ...]) -> Any:
        text = np.frombuffer(ptx_of(function, kinds) + b"\0", np.uint8)
        module = self._call(self._driver.cuModuleLoadData, text.ctypes.data)
        return self._call(self._driver.cuModuleGetFunction, module, ENTRY.encode())

    def launch(self, loaded: Any, words: Sequence[int]) -> None:
        values = np.array(words, np.int64)
        start = values.ctypes.data
        addresses = np.arange(start, start + values.nbytes, values.itemsize, dtype=np.int64)
        grid, block = (-(-words[0] // _BLOCK), 1, 1), (_BLOCK, 1, 1)
        launch = self._driver.cuLaunchKernel
        self._call(launch, loaded, *grid, *block, 0, self._stream, addresses.ctypes.data, 0)

    def hold(self, loan: object) -> None:
        with self._holding:
            self._loans.append((self._mark(), loan))
            self._return_loans()

    def _return_loans(self) -> None:
        with self._holding:
            while self._loans and self._call(self._has_passed, self._loans[0][0]):
                self._call(self._driver.cuEventDestroy, self._loans.popleft()[0])

    def _has_passed(self, event: Any) -> tuple[Any, bool]:
        (answer,), known = self._driver.cuEventQuery(event), self._driver.CUresult
        waiting = answer == known.CUDA_ERROR_NOT_READY
        return known.CUDA_SUCCESS if waiting else answer, not waiting

    def precede(self, stream: int) -> None:
        event = self._mark()
        self._call(self._driver.cuStreamWaitEvent, self._driver.CUstream(stream), event, 0)
        self._call(self._driver.cuEventDestroy, event)

    def _mark(self) -> Any:
        """An event that passes when the work that is now queued is done."""
        untimed = int(self._driver.CUevent_flags.CU_EVENT_DISABLE_TIMING)
        event = self._call(self._driver.cuEventCreate, untimed)
        self._call(self._driver.cuEventRecord, event, self._stream)
        return event

    def wait(self) -> None:
        self._call(self._driver.cuStreamSynchronize, self._stream)
        self._return_loans()

    def __reduce__(self) -> tuple[Any, ...]:
        return find_device, (self.name,)


_open = cache(CudaDevice)
