"""Turns the typed statements of a rule into LLVM's, by a short way for the commonest.

Numba stages every array on the stack before it reads a cell, and leaves LLVM to tidy up. Rules do
little but read and write cells, so that was most of their code.

Computed indices compile as unsigned, so none counts from the end. Python's negative indices cost
three instructions at every access, and no rule uses them.
"""

import operator
from collections import Counter
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.ir import Assign, FreeVar, Global, StaticSetItem
from numba.core.lowering import Lower

from planets_env.core.engine._numba.folding import FoldingBuilder

_INT64 = ir.IntType(64)
_ONE = _INT64(1)


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(each) for each in index])
    return types.uintp if isinstance(index, types.Integer) else index


def _counts_from_the_end(constant: Any) -> bool:
    indices = constant if isinstance(constant, tuple) else [constant]
    return any(isinstance(each, int | np.integer) and each < 0 for each in indices)


def _assigned(block: Any) -> list[str]:
    return [statement.target.name for statement in block.find_insts(Assign)]


def compares_integers(function: Any, args: Any) -> bool:
    """Whether a call is `min` or `max` of a signed integer and another, or a flag.

    That needs no function, and older versions of Numba have none for a flag.
    """
    if getattr(function, "typing_key", None) not in (min, max) or len(args) != 2:
        return False
    numbers = [each for each in args if not isinstance(each, types.Boolean)]
    signed = [isinstance(each, types.Integer) and each.signed for each in numbers]
    return any(signed) and all(signed)


class RuleLower(Lower):  # type: ignore[misc]
    """Whatever has no short way here goes Numba's usual one."""

    def init(self) -> None:
        """What is assigned once, in the first block, needs no place on the stack."""
        super().init()
        if not (self.func_ir.func_id.is_generator or self.context.enable_debuginfo):
            blocks = self.func_ir.blocks
            times = Counter(name for block in blocks.values() for name in _assigned(block))
            first = _assigned(blocks[min(blocks)])
            self._singly_assigned_vars.update(name for name in first if times[name] == 1)

    def setup_function(self, fndesc: Any) -> None:
        super().setup_function(fndesc)
        self.builder.__class__ = FoldingBuilder  # Numba has handed this very builder on.

    def lower_block(self, block: Any) -> None:
        self.pre_block(block)
        for statement in block.body:
            self.loc = statement.loc
            if isinstance(statement, Assign) and not self.context.enable_debuginfo:
                name = statement.target.name
                self.storevar(self.lower_assign(self.typeof(name), statement), name)
            elif self._sets_from_the_end(statement):
                signature = self.fndesc.calltypes[statement]
                super().lower_setitem(
                    statement.target, statement.index_var, statement.value, signature
                )
            else:
                self.lower_inst(statement)
        self.post_block(block)

    def lower_assign(self, kind: Any, statement: Any) -> Any:
        if isinstance(statement.value, Global | FreeVar) and isinstance(kind, types.Function):
            return self.context.get_dummy_value()
        return super().lower_assign(kind, statement)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        """With no references to count, the old value need not be loaded first."""
        if name in self.varmap and not self.context.enable_nrt:
            self.builder.store(value, self.varmap[name])
        else:
            super().storevar(value, name, argidx)

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op == "getattr":
            owner = self.typeof(expr.value.name)
            if isinstance(owner, types.Record) and isinstance(resty, types.NestedArray):
                return self._field(self.loadvar(expr.value.name), owner.offset(expr.attr), resty)
        if expr.op == "static_getitem" and self._is_plain_access(expr.value, expr.index_var):
            signature = self.fndesc.calltypes[expr]
            return self.lower_getitem(resty, expr, expr.value, expr.index_var, signature)
        if expr.op == "getiter" and self.typeof(expr.value.name) == types.range_state64_type:
            start, stop, step = cgutils.unpack_tuple(self.builder, self.loadvar(expr.value.name))
            if step == _ONE:  # The builder has folded it to a constant, if it is one.
                return self._counter(start, stop)
        return super().lower_expr(resty, expr)

    def _counter(self, start: Any, stop: Any) -> Any:
        """The iterator of a `range` whose step is 1."""
        builder, length = self.builder, self.builder.sub(stop, start)
        length = builder.select(builder.icmp_signed(">", length, _INT64(0)), length, _INT64(0))
        at, left = (cgutils.alloca_once_value(builder, each) for each in (start, length))
        return cgutils.make_anonymous_struct(builder, [at, stop, _ONE, left])

    def lower_call(self, resty: Any, expr: Any) -> Any:
        function, signature = self.typeof(expr.func.name), self.fndesc.calltypes[expr]
        called = getattr(function, "typing_key", None)
        is_range = called is range and resty == types.range_state64_type
        if not (is_range or compares_integers(function, signature.args)):
            return super().lower_call(resty, expr)
        arguments = self.fold_call_args(function, signature, expr.args, expr.vararg, expr.kws)
        if is_range:
            return self._range(*arguments)
        one, other = arguments
        wins = self.builder.icmp_signed("<" if called is min else ">", other, one)
        result = self.builder.select(wins, other, one)
        return self.context.cast(self.builder, result, signature.return_type, resty)

    def _range(self, start: Any, stop: Any = None, step: Any = _ONE) -> Any:
        if stop is None:
            start, stop = _INT64(0), start
        return cgutils.make_anonymous_struct(self.builder, [start, stop, step])

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        """Of all operators on numbers, only a power has a special form for constants."""
        signature = self.fndesc.calltypes[expr]
        on_numbers = all(isinstance(each, types.Number | types.Boolean) for each in signature.args)
        if op in (operator.pow, operator.ipow) or not on_numbers:
            return super().lower_binop(resty, expr, op)
        operands = list(map(self._cast_var, (expr.lhs, expr.rhs), signature.args))
        function = self.context.typing_context.resolve_value_type(op)
        exact = self.context.typing_context.resolve_function_type(function, signature.args, {})
        result = self.context.get_function(function, exact)(self.builder, operands)
        return self.context.cast(self.builder, result, signature.return_type, resty)

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if expr.op == "static_getitem" and _counts_from_the_end(expr.index):
            return super().lower_getitem(resty, expr, value, index, signature)
        if not self._is_plain_access(value, index):
            return super().lower_getitem(resty, expr, value, index, _made_unsigned(signature))
        kind, found = self.typeof(value.name), signature.return_type
        array = self.loadvar(value.name)
        cell = self._cell(kind, array, index)
        if isinstance(found, types.Array):
            result = self._inner_array(kind, array, found, cell)
        else:
            result = self.context.unpack_value(self.builder, found, cell, _alignment(kind))
        return self.context.cast(self.builder, result, found, resty)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        kind = self.typeof(target_var.name)
        if not (
            self._is_plain_access(target_var, index_var)
            and len(self._index_types(index_var)) == kind.ndim
        ):
            return super().lower_setitem(
                target_var, index_var, value_var, _made_unsigned(signature)
            )
        value = self._cast_var(value_var, signature.args[2])
        value = self.context.cast(self.builder, value, signature.args[2], kind.dtype)
        cell = self._cell(kind, self.loadvar(target_var.name), index_var)
        return self.context.pack_value(self.builder, kind.dtype, value, cell, _alignment(kind))

    def _sets_from_the_end(self, statement: Any) -> bool:
        return (
            isinstance(statement, StaticSetItem)
            and isinstance(self.typeof(statement.target.name), types.Array)
            and _counts_from_the_end(statement.index)
        )

    def _index_types(self, index: Any) -> list[Any]:
        kind = self.typeof(index.name)
        return list(kind) if isinstance(kind, types.BaseTuple) else [kind]

    def _is_plain_access(self, array: Any, index: Any) -> bool:
        """Whether integers index a contiguous array of numbers, with no bounds to check."""
        kind = self.typeof(array.name)
        return (
            isinstance(kind, types.Array)
            and kind.layout == "C"
            and isinstance(kind.dtype, types.Number | types.Boolean)
            and index is not None
            and all(isinstance(each, types.Integer) for each in self._index_types(index))
            and not self.context.enable_boundscheck
        )

    def _member(self, kind: Any, array: Any, name: str, *within: int) -> Any:
        position = self.context.data_model_manager[kind].get_field_position(name)
        return self.builder.extract_value(array, [position, *within])

    def _length(self, kind: Any, array: Any, axis: int) -> Any:
        if isinstance(kind, types.NestedArray):
            return _INT64(kind.shape[axis])
        return self._member(kind, array, "shape", axis)

    def _cell(self, kind: Any, array: Any, index: Any) -> Any:
        """The address of the first cell that an index selects."""
        builder, kinds, given = self.builder, self._index_types(index), self.loadvar(index.name)
        is_tuple = isinstance(self.typeof(index.name), types.BaseTuple)
        indices = cgutils.unpack_tuple(builder, given, len(kinds)) if is_tuple else [given]
        offset = self.context.cast(builder, indices[0], kinds[0], types.uintp)
        for axis in range(1, kind.ndim):
            offset = builder.mul(offset, self._length(kind, array, axis))
            if axis < len(indices):
                along = self.context.cast(builder, indices[axis], kinds[axis], types.uintp)
                offset = builder.add(offset, along)
        return builder.gep(self._member(kind, array, "data"), [offset])

    def _array(self, kind: Any, data: Any, shape: list[Any]) -> Any:
        """A contiguous array that owns nothing."""
        builder, position = self.builder, self.context.data_model_manager[kind].get_field_position
        itemsize = _itemsize(kind)
        array = builder.insert_value(self.context.get_constant_null(kind), data, position("data"))
        array = builder.insert_value(array, _INT64(itemsize), position("itemsize"))
        cells = _ONE
        for axis in reversed(range(kind.ndim)):
            stride = builder.mul(cells, _INT64(itemsize))
            array = builder.insert_value(array, shape[axis], [position("shape"), axis])
            array = builder.insert_value(array, stride, [position("strides"), axis])
            cells = builder.mul(cells, shape[axis], flags=["nsw"])
        return builder.insert_value(array, cells, position("nitems"))

    def _inner_array(self, kind: Any, array: Any, inner: Any, data: Any) -> Any:
        axes = range(kind.ndim - inner.ndim, kind.ndim)
        return self._array(inner, data, [self._length(kind, array, axis) for axis in axes])

    def _field(self, record: Any, offset: int, kind: Any) -> Any:
        cell_type = self.context.get_data_type(kind.dtype)
        data = cgutils.get_record_member(self.builder, record, offset, cell_type)
        model = self.context.data_model_manager[kind]
        members = [member(None) for member in model.get_value_type().elements]
        known = {"nitems": kind.nitems, "itemsize": _itemsize(kind)}
        for name, value in (known | {"shape": kind.shape, "strides": kind.strides}).items():
            position = model.get_field_position(name)
            members[position] = members[position].type(value)
        array = model.get_value_type()(members)
        return self.builder.insert_value(array, data, model.get_field_position("data"))


def _made_unsigned(signature: Any) -> Any:
    array, index, *value = signature.args
    if not isinstance(array, types.Array):
        return signature
    return signature.replace(args=(array, _unsigned(index), *value))


def _itemsize(kind: Any) -> int:
    return 1 if kind.dtype == types.boolean else int(kind.dtype.bitwidth) // 8


def _alignment(kind: Any) -> int | None:
    return None if kind.aligned else 1
