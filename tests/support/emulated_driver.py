"""Stands in for `libcuda.so.1`, so that NVIDIA's bindings and the real PTX run without a GPU.

Every kernel is assembled by `ptxas`, and then run as C. Work waits in a queue until the host asks
for it, and freed memory is off limits, so a missing wait shows. It needs a C compiler.
"""

import ctypes
import hashlib
import mmap
import os
import subprocess
import threading
import traceback
from collections import defaultdict, deque
from ctypes import c_char_p, c_int, c_uint, c_uint64, c_void_p
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
from ptx_as_c import count_parameters, ptx_as_c
from ptxas import assemble

MEMORY = 2**33
CONTEXT, POOL, DEFAULT_STREAM = 0xC0, 0xB0, 1
OUT_OF_MEMORY, INVALID_CONTEXT, NOT_READY, UNKNOWN = 2, 201, 600, 999
_ATTRIBUTES = {75: 9, 76: 0, 115: 1}
"""Compute capability 9.0, and memory pools."""
_SHIM = """
void *(*find)(const char *);
int cuGetProcAddress_v2(const char *name, void **found, int version, long flags, int *status) {
  *found = find(name);
  if (status) *status = !*found;
  return 0;
}
"""
_BUILT = Path(__file__).with_name("__pycache__")
_NO_RESERVE = 0x4000
_CALLS, _NUMBERS = {}, count(1)


def exported(*parameters, in_context=True):
    """A function of the driver, with the C types of its parameters."""

    def register(function):
        _CALLS[function.__name__.replace("_", "").lower()] = function, parameters, in_context
        return function

    return register


def put(kind, address, value):
    kind.from_address(address).value = value


def compile_c(source, *options, first=lambda: None):
    """A library, which is kept for later runs. Only a new one is checked by `first`."""
    library = _BUILT / f"{hashlib.sha256(source.encode()).hexdigest()[:16]}.so"
    if not library.exists():
        first()
        _BUILT.mkdir(exist_ok=True)
        flags = "-shared", "-fPIC", "-w", "-fwrapv", "-ffp-contract=off", *options
        draft = library.with_suffix(f".{os.getpid()}")
        subprocess.run(["cc", *flags, "-xc", "-", "-o", draft], input=source.encode(), check=True)
        draft.replace(library)
    return ctypes.CDLL(library)


class Driver:
    """`queue` has the work that has not run, and `stream_waits` who waits for how much of it."""

    device_name = "cuda:0"

    def __init__(self):
        flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _NO_RESERVE
        self.cells, self.in_use = (
            np.frombuffer(mmap.mmap(-1, MEMORY, flags), np.uint8) for _ in range(2)
        )
        self.start, self.used, self.sizes = self.cells.ctypes.data, 256, {}
        self.freed, self.queue, self.kernels = defaultdict(list), deque(), [None]
        self.events, self.stream_waits, self.context_waits = {}, [], 0
        self.fault = self.start_error = 0
        self.stacks = defaultdict(list)
        self._entries = {name: self._entry(*call) for name, call in _CALLS.items()}
        self._find = ctypes.CFUNCTYPE(c_void_p, c_char_p)(self._address_of)
        shim = compile_c(_SHIM, "-Wl,-soname,libcuda.so.1")
        c_void_p.in_dll(shim, "find").value = ctypes.cast(self._find, c_void_p).value

    def _address_of(self, name):
        return ctypes.cast(self._entries.get(name.decode().lower()[2:]), c_void_p).value

    def _entry(self, function, parameters, in_context):
        def call(*arguments):
            if in_context and self.stack[-1:] != [CONTEXT]:
                return INVALID_CONTEXT
            try:
                return function(self, *arguments) or 0
            except Exception:
                traceback.print_exc()
                return UNKNOWN

        return ctypes.CFUNCTYPE(c_int, *parameters)(call)

    @property
    def stack(self):
        return self.stacks[threading.get_ident()]

    def span(self, address, size):
        cells = slice(address - self.start, address - self.start + size)
        assert size and cells.start > 0 and self.in_use[cells].all(), "outside every allocation"
        return self.cells[cells]

    def enqueue(self, stream, work):
        assert stream == DEFAULT_STREAM
        self.queue.append(work)

    def drain(self):
        while self.queue:
            self.fault = self.queue.popleft()() or self.fault
        fault, self.fault = self.fault, 0
        return fault

    @exported(c_uint, in_context=False)
    def init(self, flags):
        return self.start_error

    @exported(c_void_p, in_context=False)
    def device_get_count(self, found):
        put(c_int, found, 1)

    @exported(c_void_p, c_int, in_context=False)
    def device_get(self, device, number):
        put(c_int, device, number)

    @exported(c_void_p, c_int, c_int, in_context=False)
    def device_get_attribute(self, value, attribute, device):
        put(c_int, value, _ATTRIBUTES[attribute])

    @exported(c_void_p, c_int, c_int, in_context=False)
    def device_get_name(self, name, length, device):
        ctypes.memmove(name, b"Emulated GPU\0", 13)

    @exported(c_void_p, c_int, in_context=False)
    def device_primary_ctx_retain(self, context, device):
        put(c_uint64, context, CONTEXT)

    @exported(c_uint64, in_context=False)
    def ctx_push_current(self, context):
        self.stack.append(context)

    @exported(c_void_p)
    def ctx_pop_current(self, context):
        put(c_uint64, context, self.stack.pop())

    @exported(c_void_p)
    def ctx_get_device(self, device):
        put(c_int, device, 0)

    @exported()
    def ctx_synchronize(self):
        self.context_waits += 1
        return self.drain()

    @exported(c_uint64)
    def stream_synchronize(self, stream):
        assert stream == DEFAULT_STREAM
        return self.drain()

    @exported(c_void_p, ctypes.POINTER(c_int))
    def mem_pool_create(self, pool, properties):
        assert properties[:4] == [1, 0, 1, 0], "pinned, not shared, on a device, the first"
        put(c_uint64, pool, POOL)

    @exported(c_uint64, c_int, ctypes.POINTER(c_uint64))
    def mem_pool_set_attribute(self, pool, attribute, value):
        assert (pool, attribute, value[0]) == (POOL, 4, 2**30), "the release threshold"

    @exported(c_void_p, c_void_p)
    def mem_get_info(self, free, total):
        put(c_uint64, free, MEMORY - self.used)
        put(c_uint64, total, MEMORY)

    @exported(c_void_p, c_uint64, c_uint64, c_uint64)
    def mem_alloc_from_pool_async(self, address, size, pool, stream):
        assert size and pool == POOL
        if self.freed[size]:
            first = self.freed[size].pop()
        elif self.used + size > MEMORY:
            return OUT_OF_MEMORY
        else:
            first, self.used = self.used, self.used + (size // 256 + 2) * 256

        def open_up():
            self.cells[first : first + size], self.in_use[first : first + size] = 0x5A, 1

        self.sizes[first] = size
        put(c_uint64, address, self.start + first)
        return self.enqueue(stream, open_up)

    @exported(c_uint64, c_uint64)
    def mem_free_async(self, address, stream):
        size = self.sizes.pop(first := address - self.start)
        self.freed[size].append(first)
        self.enqueue(stream, lambda: self.in_use[first : first + size].fill(0))

    @exported(c_uint64, ctypes.c_uint8, c_uint64, c_uint64)
    def memset_d8_async(self, address, byte, size, stream):
        self.enqueue(stream, lambda: self.span(address, size).fill(byte))

    @exported(c_uint64, c_uint64, c_uint64, c_uint64)
    def memcpy_d_to_d_async(self, to, source, size, stream):
        self.enqueue(stream, lambda: np.copyto(self.span(to, size), self.span(source, size)))

    @exported(c_uint64, c_void_p, c_uint64, c_uint64)
    def memcpy_h_to_d_async(self, to, source, size, stream):
        self.enqueue(stream, lambda: np.copyto(self.span(to, size), _host(source, size)))

    @exported(c_void_p, c_uint64, c_uint64, c_uint64)
    def memcpy_d_to_h_async(self, to, source, size, stream):
        self.enqueue(stream, lambda: np.copyto(_host(to, size), self.span(source, size)))

    @exported(c_void_p, c_char_p)
    def module_load_data(self, module, image):
        ptx = image.decode()
        run = compile_c(ptx_as_c(ptx), first=lambda: assemble(image)).run
        run.argtypes = c_void_p, c_uint64, c_uint64, c_uint64, c_uint64, c_void_p
        self.kernels.append((ptx, run, count_parameters(ptx)))
        put(c_uint64, module, len(self.kernels) - 1)

    @exported(c_void_p, c_uint64, c_char_p)
    def module_get_function(self, function, module, name):
        assert f".entry {name.decode()}(" in self.kernels[module][0]
        put(c_uint64, function, module)

    @exported(c_uint64, *[c_uint] * 7, c_uint64, ctypes.POINTER(c_void_p), c_void_p)
    def launch_kernel(self, function, blocks, y, z, threads, ty, tz, shared, stream, given, extra):
        assert blocks and (y, z, ty, tz, shared, extra) == (1, 1, 1, 1, 0, None)
        _, run, words = self.kernels[function]
        values = [c_uint64(c_uint64.from_address(given[at]).value) for at in range(words)]
        pointers = (ctypes.POINTER(c_uint64) * words)(*map(ctypes.pointer, values))
        memory = self.start, MEMORY, self.in_use.ctypes.data
        self.enqueue(stream, lambda: run(pointers, blocks, threads, *memory))

    @exported(c_void_p, c_uint)
    def event_create(self, event, flags):
        self.events[number := next(_NUMBERS)] = None
        put(c_uint64, event, number)

    @exported(c_uint64, c_uint64)
    def event_record(self, event, stream):
        self.events[event] = lambda: None
        self.enqueue(stream, self.events[event])

    @exported(c_uint64)
    def event_query(self, event):
        return NOT_READY if self.events[event] in self.queue else 0

    @exported(c_uint64)
    def event_destroy(self, event):
        del self.events[event]

    @exported(c_uint64, c_uint64, c_uint)
    def stream_wait_event(self, stream, event, flags):
        self.stream_waits.append((stream, self.queue.index(self.events[event])))


def _host(address, size):
    return np.ctypeslib.as_array((ctypes.c_uint8 * size).from_address(address))


driver = cache(Driver)
