"""A GPU for machines that have none: the CPU runs its threads one by one, from the same words.

The batch sees only addresses, as on a real one, and new memory is full of rubbish.
"""

import ctypes
from collections import deque
from functools import cache

import numpy as np
from llvmlite import binding as llvm
from llvmlite import ir
from numba.core import cgutils

from planets_env.core.engine._numba.gpu.ptx import cached
from planets_env.core.engine._numba.gpu.threads import THREAD, join, link_thread
from planets_env.core.engine._numba.lowering import INT64
from planets_env.core.engine.gpu import dlpack
from planets_env.core.engine.gpu.device import Device
from planets_env.utils.memory import check_memory

FENCE, RUBBISH = 256, 0x5A
BLOCK = 64


def machine():
    target = llvm.Target.from_default_triple()
    return target.create_target_machine(opt=0, reloc="static", codemodel="jitdefault", jit=True)


def build(function, kinds):
    """Whole blocks of threads, and the last one first: no kernel may count on an order."""
    linked, words = link_thread(function, kinds)
    module = ir.Module()
    thread = ir.Function(module, ir.FunctionType(ir.VoidType(), [INT64, *words]), THREAD)
    entry = ir.Function(module, ir.FunctionType(ir.VoidType(), [INT64.as_pointer()]), "run")
    builder = ir.IRBuilder(entry.append_basic_block())
    cells = (builder.gep(entry.args[0], [INT64(at)]) for at in range(len(words)))
    given = [
        builder.load(builder.bitcast(c, w.as_pointer())) for c, w in zip(cells, words, strict=True)
    ]
    last = builder.or_(given[0], INT64(BLOCK - 1))
    with cgutils.for_range(builder, builder.add(last, INT64(1))) as loop:
        builder.call(thread, [builder.sub(last, loop.index), *given])
    builder.ret_void()
    join(linked, module, machine(), "run", speed_level=1)
    return machine().emit_object(linked)


class SimulatedGpu(Device):
    name, dlpack_id, stream = "simulated", (dlpack.CPU, 0), None

    def __init__(self):
        self.memory, self.loaded, self.engines = {}, [], []
        self.transfers, self.overrun = deque(maxlen=0), False

    def allocate(self, size):
        check_memory(size, "An array")
        block = np.full(size + 3 * FENCE, RUBBISH, np.uint8)
        start = FENCE + -block.ctypes.data % FENCE
        self.memory[block.ctypes.data + start] = block[:start], block[start + size :]
        return block.ctypes.data + start

    def free(self, address, shared):
        self.overrun |= any((fence != RUBBISH).any() for fence in self.memory.pop(address))

    def fill(self, address, size, byte):
        ctypes.memset(address, byte, size)

    def copy(self, target, source, size):
        ctypes.memmove(target, source, size)

    def upload(self, address, source):
        self.transfers.append(source)
        self.copy(address, source.ctypes.data, source.nbytes)

    def download(self, target, address):
        self.transfers.append(target)
        self.copy(target.ctypes.data, address, target.nbytes)

    def load(self, function, kinds):
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine())
        code = cached(build, function, kinds, f"{llvm.get_default_triple()}.o")
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        self.engines.append(engine)
        self.loaded.append((function, kinds))
        return ctypes.CFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address("run"))

    def launch(self, loaded, words):
        values = np.array(words, np.int64)
        loaded(values.ctypes.data)

    def hold(self, loan):
        pass

    def precede(self, stream):
        raise AssertionError("The CPU has no streams.")

    def wait(self):
        pass

    def __reduce__(self):
        return simulated_gpu, ()


@cache
def simulated_gpu():
    return SimulatedGpu()
