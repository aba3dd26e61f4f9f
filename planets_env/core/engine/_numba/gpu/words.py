"""Long fills and copies, eight bytes at a time.

A GPU faults on a misaligned word, and rows start at any byte. So LLVM would move single bytes, and
one thread's restart would hold up its warp for thousands of rounds. These look at the addresses.
"""

import re
from collections.abc import Callable
from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba.core import cgutils

from planets_env.core.engine._numba.lowering import BYTE, INT64

_WORD = 8
_SHORT = 64
"""Up to this many bytes are left to LLVM, which may keep them in registers."""
_POINTER = BYTE.as_pointer()


def use_whole_words(module: Any) -> None:
    """Replace LLVM's `memcpy` and `memset` throughout a module."""
    for function in module.functions:
        if found := re.fullmatch(r"llvm\.(memcpy|memset)\..*\.i64", function.name):
            function.name = f"{found[1]}_in_words"
    own = ir.Module()
    own.triple, own.data_layout = module.triple, module.data_layout
    _define_copy(*_begin(own, "memcpy_in_words", _POINTER))
    _define_fill(*_begin(own, "memset_in_words", BYTE))
    module.link_in(llvm.parse_assembly(str(own)))


def _begin(module: Any, name: str, source: Any) -> tuple[Any, ...]:
    signature = ir.FunctionType(ir.VoidType(), [_POINTER, source, INT64, ir.IntType(1)])
    function = ir.Function(module, signature, name)
    return ir.IRBuilder(function.append_basic_block()), *function.args[:3]


def _define_copy(builder: Any, target: Any, source: Any, length: Any) -> None:
    with builder.if_then(builder.icmp_unsigned("<=", length, INT64(_SHORT))):
        cgutils.raw_memcpy(builder, target, source, length, 1)
        builder.ret_void()
    head = _bytes_to_a_word(builder, target)
    in_step = builder.icmp_unsigned("==", head, _bytes_to_a_word(builder, source))

    def read(at: Any, cell: Any) -> Any:
        return builder.load(_cell(builder, source, at, cell))

    _write(builder, target, builder.select(in_step, head, length), length, read)


def _define_fill(builder: Any, target: Any, value: Any, length: Any) -> None:
    with builder.if_then(builder.icmp_unsigned("<=", length, INT64(_SHORT))):
        cgutils.memset(builder, target, length, value)
        builder.ret_void()
    word = builder.mul(builder.zext(value, INT64), INT64(0x0101010101010101))
    head = _bytes_to_a_word(builder, target)
    _write(builder, target, head, length, lambda _, cell: value if cell is BYTE else word)


def _bytes_to_a_word(builder: Any, pointer: Any) -> Any:
    return builder.and_(builder.neg(builder.ptrtoint(pointer, INT64)), INT64(_WORD - 1))


def _cell(builder: Any, start: Any, at: Any, cell: Any) -> Any:
    return builder.bitcast(builder.gep(start, [at]), cell.as_pointer())


def _write(
    builder: Any, target: Any, head: Any, length: Any, content: Callable[[Any, Any], Any]
) -> None:
    """Single bytes up to `head`, then words, then the bytes that are left."""
    tail = builder.add(head, builder.and_(builder.sub(length, head), INT64(-_WORD)))
    for start, stop, cell in ((INT64(0), head, BYTE), (head, tail, INT64), (tail, length, BYTE)):
        with cgutils.for_range_slice(builder, start, stop, INT64(cell.width // 8)) as (at, _):
            builder.store(content(at, cell), _cell(builder, target, at, cell))
    builder.ret_void()
