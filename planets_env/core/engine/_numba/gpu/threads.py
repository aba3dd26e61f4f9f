"""The function that one thread runs, linked with all its rules but not yet made for any processor.

Its parameters are 64-bit words: the thread's index, the number of threads, and then the arguments.
An array is its address, its shape and, unless it is contiguous, its strides.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core.compiler_lock import global_compiler_lock

from planets_env.core.engine._numba.gpu.words import use_whole_words
from planets_env.core.engine._numba.linking import RULE_OPTIONS, _KernelLibrary
from planets_env.core.engine._numba.lowering import BYTE, INT64

THREAD = "thread"


class ArrayKind(NamedTuple):
    """What a kernel is compiled for. The other kinds are `int`, `bool` and tuples of kinds."""

    dtype: np.dtype[Any]
    ndim: int
    contiguous: bool = True


class _LinkedOnly(_KernelLibrary):
    def optimize(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def link_thread(function: Callable[..., None], kinds: tuple[Any, ...]) -> tuple[Any, list[Any]]:
    """A module that defines `THREAD`, and the LLVM types of the words after the index."""
    with global_compiler_lock:
        dispatcher = numba.njit(**RULE_OPTIONS)(function)
        signature = (types.int64, *map(_numba_type, kinds))
        dispatcher.compile(signature)
        compiled = dispatcher.overloads[signature]
        context = compiled.target_context
        words = [INT64, *(word for kind in signature[1:] for word in _word_types(kind))]
        caller = context.create_module(THREAD)
        _define_thread(caller, compiled, words)
        library = _LinkedOnly(context.codegen(), THREAD)
        library.add_ir_module(caller)
        library.add_linking_library(compiled.library)
        library.finalize()
        use_whole_words(library._final_module)
        return library._final_module, words


def _numba_type(kind: Any) -> Any:
    if isinstance(kind, ArrayKind):
        return types.Array(numba.from_dtype(kind.dtype), kind.ndim, "C" if kind.contiguous else "A")
    if isinstance(kind, tuple):
        return types.BaseTuple.from_types([_numba_type(each) for each in kind], type(kind))
    return {int: types.int64, bool: types.boolean}[kind]


def _word_types(kind: Any) -> list[Any]:
    if isinstance(kind, types.Array):
        return [BYTE.as_pointer(), *[INT64] * kind.ndim * (1 if kind.layout == "C" else 2)]
    if isinstance(kind, types.BaseTuple):
        return [word for each in kind for word in _word_types(each)]
    return [INT64]


def _define_thread(module: Any, compiled: Any, words: list[Any]) -> None:
    context, signature = compiled.target_context, compiled.signature
    thread = ir.Function(module, ir.FunctionType(ir.VoidType(), [INT64, *words]), THREAD)
    builder = ir.IRBuilder(thread.append_basic_block())
    index, count, *given = thread.args
    with builder.if_then(builder.icmp_unsigned("<", index, count)):
        unread = iter(given)
        arguments = [index, *(_read(context, builder, kind, unread) for kind in signature.args[1:])]
        context.call_internal_no_propagate(builder, compiled.fndesc, signature, arguments)
    builder.ret_void()


def _read(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    if isinstance(kind, types.BaseTuple):
        members = [_read(context, builder, each, words) for each in kind]
        return context.make_tuple(builder, kind, members)
    if kind == types.boolean:
        return builder.icmp_unsigned("!=", next(words), INT64(0))
    if kind == types.int64:
        return next(words)
    array = context.make_array(kind)(context, builder)
    data = builder.bitcast(next(words), array.data.type)
    shape = [next(words) for _ in range(kind.ndim)]
    strides = [width := INT64(context.get_abi_sizeof(data.type.pointee))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    if kind.layout != "C":
        strides = [next(words) for _ in shape]
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=width, meminfo=None
    )
    return array._getvalue()


def join(module: Any, addition: Any, machine: Any, entry: str, speed_level: int) -> None:
    """Add an `entry` that calls `THREAD`, and optimize all of it into that one function."""
    added = llvm.parse_assembly(str(addition))
    for each in (module, added):
        each.triple, each.data_layout = machine.triple, str(machine.target_data)
    module.link_in(added)
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != entry:
            symbol.linkage = llvm.Linkage.internal
            if symbol.is_function:
                symbol.add_function_attribute("alwaysinline")
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=speed_level)
    options.loop_vectorization = options.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
