"""Arrays in a GPU's memory."""

import math
import sys
import weakref
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

from planets_env.core.engine._numba.gpu.threads import ArrayKind
from planets_env.core.engine.gpu import dlpack
from planets_env.core.engine.gpu.device import Device
from planets_env.utils.arrays import Array
from planets_env.utils.checks import as_integer

_UNORDERED = -1
"""The stream with which a borrower says that it keeps the order by itself."""


class _Allocation:
    def __init__(self, device: Device, size: int) -> None:
        self.device, self.size = device, size
        self.address = address = device.allocate(max(size, 1))
        self.other_streams: set[int] = set()
        streams = self.other_streams
        weakref.finalize(self, lambda: device.free(address, bool(streams))).atexit = False

    def __reduce__(self) -> tuple[Any, ...]:
        content = np.empty(max(self.size, 1), np.uint8)
        self.device.download(content, self.address)
        return _Allocation, (self.device, self.size), content

    def __setstate__(self, content: Array) -> None:
        self.device.upload(self.address, content)


class Borrowed:
    """Another library's array, as the argument of a kernel."""

    def __init__(self, device: Device, capsule: Any, cells: dlpack.Described) -> None:
        self.device, self._capsule = device, capsule
        self.shape, self.dtype = cells.shape, cells.dtype
        self.kind = ArrayKind(cells.dtype, len(cells.shape), cells.strides is None)
        self.words = cells.address, *cells.shape, *(cells.strides or ())


class DeviceArray(NDArrayOperatorsMixin):
    """An array on a GPU. `torch.from_dlpack` and `jax.numpy.from_dlpack` take it there.

    Whatever NumPy does with it, such as `np.asarray(array)`, `array[3]`, `array != 0` or
    `array.sum()`, waits for the GPU and works on a copy on the host.
    """

    def __init__(self, memory: _Allocation, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self._memory = memory
        self.device, self.shape, self.dtype = memory.device, shape, dtype
        self.ndim, self.size, self.nbytes = len(shape), math.prod(shape), memory.size
        self.kind, self.words = ArrayKind(dtype, len(shape)), (memory.address, *shape)

    @classmethod
    def empty(cls, device: Device, shape: int | tuple[int, ...], dtype: DTypeLike) -> Self:
        """An array whose cells hold anything."""
        lengths = tuple(map(int, shape if isinstance(shape, tuple) else (shape,)))
        cell = np.dtype(dtype)
        return cls(_Allocation(device, math.prod(lengths) * cell.itemsize), lengths, cell)

    @classmethod
    def zeros(cls, device: Device, shape: int | tuple[int, ...], dtype: DTypeLike) -> Self:
        """An array of zeros."""
        array = cls.empty(device, shape, dtype)
        array.fill(0)
        return array

    @classmethod
    def of(cls, device: Device, values: Any) -> Self:
        """A copy of an array from the host."""
        source = np.asarray(values)
        array = cls.empty(device, source.shape, source.dtype)
        array._upload(source, 0)
        return array

    def copy(self) -> Self:
        """A copy on the same device."""
        twin = self.empty(self.device, self.shape, self.dtype)
        if self.nbytes:
            self.device.copy(twin._memory.address, self._memory.address, self.nbytes)
        return twin

    def fill(self, value: Any) -> None:
        """Set every cell."""
        if len(pattern := set(np.array(value, self.dtype).tobytes())) > 1:
            self[...] = value
        elif self.nbytes:
            self.device.fill(self._memory.address, self.nbytes, pattern.pop())

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device.dlpack_id

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Lend the memory to the batch's own stream, and a copy to any other.

        Nothing tells us when another stream has read the last of it, so the next step would
        overwrite it too soon. JAX always has streams of its own, and takes arrays to be constant.
        """
        if dl_device is not None and tuple(dl_device) != self.device.dlpack_id:
            if dl_device[0] != dlpack.CPU or copy is False:
                raise BufferError(f"This array is on {self.device.name}.")
            return np.asarray(self).__dlpack__()
        on_own_stream = stream in (None, 0, self.device.stream)
        must_copy = not on_own_stream and stream != _UNORDERED
        if must_copy and copy is False:
            raise BufferError("Only CUDA's default stream can share this array without a copy.")
        memory = (self.copy() if copy or must_copy else self)._memory
        if stream and not on_own_stream:
            memory.other_streams.add(stream)
            if must_copy:
                self.device.precede(stream)
        cells = dlpack.Described(memory.address, self.shape, self.dtype)
        return dlpack.lend(cells, self.device.dlpack_id, memory)

    def _download(self, shape: tuple[int, ...], offset: int) -> Array:
        values = np.empty(shape, self.dtype)
        if values.size:
            self.device.download(values, self._memory.address + offset)
        return values

    def _upload(self, values: Array, offset: int) -> None:
        if values.size:
            self.device.upload(self._memory.address + offset, np.ascontiguousarray(values))

    def _part(self, index: Any) -> tuple[Array, int, Any]:
        """A copy of all that an index can reach, its offset, and the index within it."""
        first, *others = index if isinstance(index, tuple) and index else (index,)
        if (row := as_integer(first)) is None or not -len(self) <= row < len(self):
            return self._download(self.shape, 0), 0, index
        offset = row % len(self) * (self.nbytes // len(self))
        return self._download((1, *self.shape[1:]), offset), offset, (0, *others)

    def __getitem__(self, index: Any) -> Any:
        part, _, within = self._part(index)
        part.setflags(write=False)  # A write to a view of it would be lost.
        return part[within]

    def __setitem__(self, index: Any, values: Any) -> None:
        part, offset, within = self._part(index)
        part[within] = values
        self._upload(part, offset)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError(f"This array is on {self.device.name}, so NumPy needs a copy.")
        return np.asarray(self._download(self.shape, 0), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            options["out"] = tuple(map(_on_host, options["out"]))
        if "where" in options:
            options["where"] = _on_host(options["where"])
        return getattr(ufunc, method)(*map(_on_host, inputs), **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"A DeviceArray has no attribute {name!r}.")
        return getattr(self[...], name)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        yield from self[...]

    def __bool__(self) -> bool:
        return bool(self[...])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._memory, self.shape, self.dtype)

    def __repr__(self) -> str:
        return f"<DeviceArray {self.dtype} {self.shape} on {self.device.name}>"


def _on_host(value: Any) -> Any:
    return value[...] if isinstance(value, DeviceArray) else value


def borrow(device: Device, values: Any) -> DeviceArray | Borrowed | None:
    """An array of any library as a kernel's argument, if it is on this device already."""
    if isinstance(values, DeviceArray | Borrowed):
        return values if values.device is device else None
    if isinstance(values, np.ndarray) or not hasattr(values, "__dlpack_device__"):
        return None
    if tuple(values.__dlpack_device__()) != device.dlpack_id:
        return None
    try:
        capsule = _capsule_of(values, device.stream)
    except BufferError:  # Such as a sparse array.
        return None
    return None if (cells := dlpack.describe(capsule)) is None else Borrowed(device, capsule, cells)


def _capsule_of(values: Any, stream: int | None) -> Any:
    torch = sys.modules.get("torch")
    if torch and isinstance(values, torch.Tensor):
        with torch.cuda.device_of(values):  # torch lends only from its current GPU.
            return values.detach().__dlpack__(stream=stream)
    return values.__dlpack__(stream=stream)
