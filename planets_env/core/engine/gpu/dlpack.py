"""DLPack, by which array libraries lend each other memory without a copy."""

import ctypes
from typing import Any, NamedTuple

import numpy as np

CPU, CUDA = 1, 2
_KINDS = {0: "i", 1: "u", 2: "f", 6: "b"}


class _Tensor(ctypes.Structure):
    """`DLTensor`, with which a capsule's content begins."""

    _fields_ = (
        ("data", ctypes.c_uint64),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


_content = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Described(NamedTuple):
    """Where the cells of an array lie. `strides` are in bytes, and `None` if it is contiguous."""

    address: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    strides: tuple[int, ...] | None = None


class _Loan:
    def __init__(self, cells: Described, owner: object) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (cells.address, False),
            "shape": cells.shape,
            "typestr": cells.dtype.str,
            "strides": cells.strides,
        }


def lend(cells: Described, device: tuple[int, int], owner: object) -> Any:
    """A capsule that keeps `owner` alive for as long as the borrower needs the memory."""
    # NumPy reads no cell for this, and its capsule has the native deleter that Python cannot write.
    capsule = np.asarray(_Loan(cells, owner)).__dlpack__()
    tensor = _Tensor.from_address(_content(capsule, b"dltensor"))
    tensor.device_type, tensor.device_id = device
    return capsule


def describe(capsule: Any) -> Described | None:
    """What a capsule holds, if NumPy has such a dtype. It stays valid while the capsule lives."""
    tensor = _Tensor.from_address(_content(capsule, b"dltensor"))
    if tensor.code not in _KINDS or tensor.lanes != 1 or tensor.bits < 8:
        return None
    dtype = np.dtype(f"{_KINDS[tensor.code]}{tensor.bits // 8}")
    shape, strides = tuple(tensor.shape[: tensor.ndim]), None
    if tensor.strides:
        steps, dense = tensor.strides[: tensor.ndim], 1
        for length, step in zip(shape[::-1], steps[::-1], strict=True):
            if length > 1 and step != dense:
                strides = tuple(each * dtype.itemsize for each in steps)
            dense *= length
    return Described(tensor.data + tensor.byte_offset, shape, dtype, strides)
