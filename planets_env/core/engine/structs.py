"""Fixed-size records with named fields, laid over raw bytes.

`State(buffer)` means the same in Python and in compiled code: a window onto the buffer, never
a copy. In Python its fields read as plain integers, so narrow types cannot overflow there.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Protocol, TypeAlias
from typing import overload as variant

import numpy as np

from planets_env.core.engine._numba.records import compile_constructor
from planets_env.utils.arrays import Array

Buffer: TypeAlias = bytearray | Array


class Row(Protocol):
    """A field with one index."""

    def __getitem__(self, index: int) -> int: ...
    def __setitem__(self, index: int, value: int) -> None: ...
    def __iter__(self) -> Iterator[int]: ...
    def __len__(self) -> int: ...


class Grid(Protocol):
    """A field with two indices."""

    @variant
    def __getitem__(self, index: int) -> Row: ...
    @variant
    def __getitem__(self, index: tuple[int, int]) -> int: ...
    def __setitem__(self, index: tuple[int, int], value: int) -> None: ...


class Cube(Protocol):
    """A field with three indices."""

    @variant
    def __getitem__(self, index: int) -> Grid: ...
    @variant
    def __getitem__(self, index: tuple[int, int]) -> Row: ...
    @variant
    def __getitem__(self, index: tuple[int, int, int]) -> int: ...
    def __setitem__(self, index: tuple[int, int, int], value: int) -> None: ...


class _Cells:
    """An array field as Python sees it."""

    def __init__(self, array: Array) -> None:
        self._array = array

    def __getitem__(self, index: Any) -> Any:
        return _plain(self._array[index])

    def __setitem__(self, index: Any, value: int) -> None:
        self._array[index] = int(value)

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[Any]:
        return map(_plain, self._array)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self._array, dtype) if copy else np.asarray(self._array, dtype)


def _plain(value: Any) -> Any:
    return _Cells(value) if value.ndim else int(value)


@dataclass(frozen=True)
class Field:
    """A named block of integers between two bounds, stored in the narrowest type that fits."""

    shape: tuple[int, ...]
    low: int
    high: int
    doc: str
    saved: bool
    unsigned: bool = False
    seldom: bool = False
    constant: bool = False
    name: str = field(default="", compare=False)

    @property
    def dtype(self) -> np.dtype[Any]:
        if self.unsigned:
            return np.dtype(np.uint8)
        for kind in (np.int8, np.int16, np.int32, np.int64):
            if self.high <= np.iinfo(kind).max:
                return np.dtype(kind)
        return np.dtype(np.uint64)

    @property
    def length(self) -> int:
        return math.prod(self.shape)

    def __get__(self, struct: "Struct | None", owner: type) -> Any:
        if struct is None:
            return self
        column = struct.record[self.name]
        return _Cells(column[0]) if self.shape else column.item()

    def __set__(self, struct: "Struct", value: Any) -> None:
        struct.record[self.name] = value


def ints(*shape: int, high: int, low: int = 0, doc: str = "", saved: bool = True) -> Any:
    """Declare a field. One that follows from the options or from other fields is not `saved`."""
    return Field(shape, low, high, doc, saved)


def flags(*shape: int, doc: str = "", saved: bool = True) -> Any:
    """Declare a field of zeros and ones."""
    return ints(*shape, high=1, doc=doc, saved=saved)


def bit_sets(*shape: int, of: int, saved: bool = True) -> Any:
    """Declare a field of sets, each holding numbers below `of`."""
    return ints(*shape, high=2**of - 1, saved=saved)


def octets(*shape: int) -> Any:
    """Declare a scratch field that Python reads straight from the bytes, as 0 to 255."""
    return Field(shape, 0, 255, "", saved=False, unsigned=True)


def seldom_read(declared: Any) -> Any:
    """Store a field last, where a batch does not fetch it ahead of a step."""
    return replace(declared, seldom=True)


def constant(declared: Any) -> Any:
    """A field that `prepare` writes and no deal or move changes, so that a copy may skip it."""
    return replace(declared, seldom=True, constant=True, saved=False)


class Struct:
    """Base of the records. A subclass lists its fields with `ints`, `flags` and `bit_sets`."""

    fields: ClassVar[dict[str, Field]] = {}
    dtype: ClassVar[np.dtype[Any]]
    size: ClassVar[int]
    busy_size: ClassVar[int]
    """The bytes before the fields that are seldom read."""
    changing_size: ClassVar[int]
    """The bytes before those that are constant."""
    keep_order: ClassVar[bool] = False

    def __init__(self, buffer: Buffer, offset: int = 0) -> None:
        self.record = np.frombuffer(buffer, self.dtype, count=1, offset=offset)

    @classmethod
    def offset(cls, name: str) -> int:
        """Where a field starts, in bytes."""
        assert cls.dtype.fields is not None
        return cls.dtype.fields[name][1]

    @classmethod
    def column(cls, rows: Array, name: str) -> Array:
        """One field of each row of bytes, without a copy."""
        column: Array = rows.view(cls.dtype)[name][:, 0]
        return column

    def __init_subclass__(cls) -> None:
        own = {n: replace(f, name=n) for n, f in vars(cls).items() if isinstance(f, Field)}
        for name, named in own.items():
            setattr(cls, name, named)
        cls.fields = cls.fields | own
        stored = list(cls.fields.values())
        if not cls.keep_order:  # Small fields are the busy ones: let them share cache lines.
            stored.sort(key=lambda f: (f.seldom, f.constant, f.length * f.dtype.itemsize))
        cls.dtype = np.dtype([(f.name, f.dtype, f.shape) for f in stored], align=True)
        cls.size = cls.dtype.itemsize
        cls.busy_size = min((cls.offset(f.name) for f in stored if f.seldom), default=cls.size)
        constants = (cls.offset(f.name) for f in stored if f.constant)
        cls.changing_size = min(constants, default=cls.size)
        compile_constructor(cls)


class Features(Struct):
    """A record that agents read as one flat `int8` vector, in the order of its fields."""

    keep_order = True
