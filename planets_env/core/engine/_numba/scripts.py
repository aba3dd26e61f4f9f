"""A second type for a game's state, with room after it for a script of chosen outcomes.

Rules compile once for each type of state. Whether there is a script is therefore known when they
compile, and ordinary play pays nothing for it.
"""

from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from planets_env.core.engine._numba.lowering import BYTE, INT64, Call, native

_FIELD = "script_bytes"
_BYTES = types.Array(types.int8, 1, "C")


@cache
def with_script(state_type: Any, length: int) -> Any:
    """A state's type with every field where it was, and `length` more bytes."""
    scripted: Any = type(f"Scripted{state_type.__name__}", (state_type,), {})
    fields = {**state_type.dtype.fields, _FIELD: ((np.int8, length), state_type.size)}
    scripted.dtype = np.dtype(fields, align=True)
    scripted.size = scripted.dtype.itemsize
    return scripted


def _script_bytes(call: Call) -> Any:
    record = call.types[0]
    start = record.offset(_FIELD) if _FIELD in record.fields else record.size
    first = call.builder.gep(call.builder.bitcast(call.args[0], BYTE.as_pointer()), [INT64(start)])
    return call.row(_BYTES, first, INT64(record.size - start))


@native(_BYTES, _script_bytes)
def script_bytes(state: Any) -> Any:
    """Those bytes. An ordinary state has none."""
    return state.record[_FIELD][0] if _FIELD in state.dtype.fields else ()


def _same_bytes(call: Call) -> Any:
    word, text = ir.IntType(32), BYTE.as_pointer()
    signature = ir.FunctionType(word, [text, text, INT64])
    compare = cgutils.get_or_insert_function(call.builder.module, signature, "memcmp")
    order = call.builder.call(compare, [call.pointer(0), call.pointer(1), call.integer(2)])
    return call.builder.icmp_signed("==", order, word(0))


@native(types.boolean, _same_bytes)
def same_bytes(one: Any, other: Any, length: int) -> bool:
    """Whether two rows of bytes begin alike. This does not compile for a GPU."""
    return bool(np.array_equal(one[:length], other[:length]))
