"""PTX, the portable code that NVIDIA's driver assembles for whichever GPU it has."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba.core.compiler_lock import global_compiler_lock

from planets_env.core.engine._numba.cache import KernelCache, read_cached, write_cached
from planets_env.core.engine._numba.compiler import COMPILING
from planets_env.core.engine._numba.fingerprints import fingerprint
from planets_env.core.engine._numba.gpu.threads import THREAD, join, link_thread
from planets_env.core.engine._numba.lowering import INT64
from planets_env.utils.errors import InvalidInput

ENTRY = "run_threads"
OLDEST_GPU = 7, 0
"""The compute capability, from which atomics have an order."""

_COMPILER = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))

Build = Callable[[Callable[..., None], tuple[Any, ...]], bytes]


def cached(build: Build, function: Callable[..., None], kinds: tuple[Any, ...], tag: str) -> bytes:
    """What `build` makes, kept beside the CPU's kernels."""
    if not COMPILING:
        raise InvalidInput("A GPU runs compiled code only. Unset NUMBA_DISABLE_JIT.")
    try:
        folder = KernelCache(function).cache_path
    except RuntimeError:  # It has no source file.
        return build(function, kinds)
    key = hashlib.sha256(_COMPILER + repr((kinds, llvm.llvm_version_info)).encode()).hexdigest()
    path = Path(folder, f"{function.__name__}.{fingerprint(function)}.{key[:16]}.{tag}")
    if (code := read_cached(path)) is None:
        write_cached(path, code := build(function, kinds))
    return code


def ptx_of(function: Callable[..., None], kinds: tuple[Any, ...]) -> bytes:
    """A kernel named `ENTRY`, which takes the number of threads and then the arguments' words."""
    return cached(_build, function, kinds, "ptx")


@global_compiler_lock  # type: ignore[untyped-decorator]
def _build(function: Callable[..., None], kinds: tuple[Any, ...]) -> bytes:
    linked, words = link_thread(function, kinds)
    # `either` asks for a 64-bit register, which is "l" here. llvmlite cannot edit an instruction.
    module = llvm.parse_assembly(str(linked).replace('"=r,0"', '"=l,0"'))
    join(module, _entry(words), _machine(), ENTRY, speed_level=3)
    _refuse_host_code(module, function)
    return str(_machine().emit_assembly(module)).encode()


def _entry(words: list[Any]) -> Any:
    module = ir.Module()
    thread = ir.Function(module, ir.FunctionType(ir.VoidType(), [INT64, *words]), THREAD)
    entry = ir.Function(module, ir.FunctionType(ir.VoidType(), words), ENTRY)
    entry.calling_convention = "ptx_kernel"
    builder = ir.IRBuilder(entry.append_basic_block())

    def special(register: str) -> Any:
        name = f"llvm.nvvm.read.ptx.sreg.{register}.x"
        read = ir.Function(module, ir.FunctionType(ir.IntType(32), []), name)
        return builder.zext(builder.call(read, []), INT64)

    index = builder.add(builder.mul(special("ctaid"), special("ntid")), special("tid"))
    builder.call(thread, [index, *entry.args])
    builder.ret_void()
    return module


def _refuse_host_code(module: Any, function: Callable[..., None]) -> None:
    """LLVM ends the process over a function that it cannot make, such as a logarithm."""
    libm = ("exp", "exp2", "exp10", "log", "log2", "log10", "pow", "sin", "cos", "tan", "tanh")
    for symbol in (*module.functions, *module.global_variables):
        family, _, name = symbol.name.partition(".")
        lacking = name.partition(".")[0] in libm if family == "llvm" else symbol.is_declaration
        if lacking:
            raise InvalidInput(
                f"{function.__dict__['planets_subject']} cannot run on a GPU: "
                f"its rules use {symbol.name}, which only the CPU has."
            )


@cache
def _machine() -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple("nvptx64-nvidia-cuda")
    return target.create_target_machine(cpu="sm_{}{}".format(*OLDEST_GPU), opt=3)
