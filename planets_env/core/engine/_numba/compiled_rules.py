"""Each rule's LLVM code, kept on disk so that no process or later kernel works through it again."""

import hashlib
import pickle
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.core.registry import cpu_target

from planets_env.core.engine._numba.cache import KernelCache, read_cached, sealed
from planets_env.core.engine._numba.fingerprints import fingerprint, functions_reached
from planets_env.core.engine._numba.linking import RULE_OPTIONS, RuleLibrary
from planets_env.utils.forking import in_turn

_PLAIN = types.Number, types.Boolean, types.NoneType, types.Buffer, types.Record
"""Types whose names say all about them."""

finished: set[Callable[..., Any]] = set()
"""The rules that this process has code for."""
_by_symbol: dict[str, RuleLibrary] = {}


@cache
def compiled_rule(function: FunctionType, kinds: tuple[Any, ...]) -> RuleLibrary:
    """A rule's code for arguments of some types."""
    # Only a kernel's own pass fits the code to one kind of processor.
    target, *_ = cpu_target.target_context.codegen().magic_tuple()
    key = repr((fingerprint(function), list(map(_described, kinds)), target))
    symbol = f"rule_{hashlib.sha256(key.encode()).hexdigest()[:24]}"
    with in_turn(symbol):  # A helper may be at it already.
        library = _load(symbol) or _compile(function, kinds, symbol)
    finished.update(functions_reached(function))
    return library


def _described(kind: Any) -> Any:
    """A type as data that is the same in every process or, if that is in doubt, in no other."""
    if isinstance(kind, types.BaseTuple):
        owner = getattr(kind, "instance_class", None), getattr(kind, "fields", ())
        return *owner, list(map(_described, kind))
    if isinstance(kind, types.Function) and isinstance(kind.typing_key, FunctionType):
        return fingerprint(kind.typing_key)
    return kind.name if isinstance(kind, _PLAIN) else secrets.token_hex()


def _compile(function: FunctionType, kinds: tuple[Any, ...], symbol: str) -> RuleLibrary:
    dispatcher = numba.njit(**RULE_OPTIONS)(function)
    dispatcher.compile(kinds)
    compiled = dispatcher.overloads[kinds]
    library: RuleLibrary = compiled.library
    library.publish(compiled.fndesc.mangled_name, symbol, compiled.signature.return_type)
    _by_symbol[symbol] = library
    callees = [callee.symbol for callee in library.callees]
    with suppress(OSError, pickle.PicklingError, AttributeError):  # It may return a local class.
        stored = pickle.dumps((callees, library.return_type, library.can_raise, library.bitcode))
        if not library.has_dynamic_globals:  # Addresses in this process.
            _path(symbol).write_bytes(sealed(stored))  # A draft would outlast a killed helper.
    return library


def _load(symbol: str) -> RuleLibrary | None:
    if symbol not in _by_symbol and (stored := read_cached(_path(symbol))):
        try:
            called, *parts = pickle.loads(stored)
        except (ImportError, AttributeError):  # The class of what it returns has moved.
            return None
        if all(callees := list(map(_load, called))):
            codegen = cpu_target.target_context.codegen()
            _by_symbol[symbol] = RuleLibrary.restored(codegen, symbol, callees, *parts)
    return _by_symbol.get(symbol)


def _path(symbol: str) -> Path:
    return _folder() / f"{symbol}.nbr"


@cache
def _folder() -> Path:
    return Path(KernelCache(_path).cache_path)
