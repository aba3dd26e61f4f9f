"""The order of work between our stream and others', as the emulated driver sees it."""

import os
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gpu_tools import KUHN, gpu, step_both, twins

import planets_env as pe
from planets_env.core.engine.gpu import dlpack
from planets_env.kit import DeviceKernel, find_device

if os.environ.get("PLANETS_TEST_DEVICE") != "emulated":
    pytest.skip("make test-ptx runs these", allow_module_level=True)

from emulated_driver import driver

SIDE_STREAM = 0x7000


class Foreign:
    """Another library's array."""

    def __init__(self, values):
        self.array, self.streams = pe.DeviceArray.of(gpu(), values), []

    def __dlpack_device__(self):
        return dlpack.CUDA, 0

    def __dlpack__(self, stream=None):
        self.streams.append(stream)
        cells = dlpack.Described(self.array.words[0], self.array.shape, self.array.dtype)
        return dlpack.lend(cells, (dlpack.CUDA, 0), self)


def test_a_borrower_on_another_stream_waits_for_the_step_and_is_waited_for():
    batch = twins()[1]
    batch.step(batch.random_actions())
    for stream in (None, 1):
        batch.observations.__dlpack__(stream=stream)
    waits = driver().context_waits
    assert driver().queue and not driver().stream_waits
    capsule = batch.observations.__dlpack__(stream=SIDE_STREAM, max_version=(1, 0))
    assert driver().stream_waits.pop() == (SIDE_STREAM, len(driver().queue) - 1)
    del batch
    assert driver().context_waits == waits
    del capsule
    assert driver().context_waits == waits + 1


def test_a_borrowed_array_is_kept_until_the_gpu_has_read_it():
    def take(row, source, target):
        target[row] = source[row]

    source, target = Foreign(np.arange(70)), pe.DeviceArray.zeros(gpu(), 70, np.int64)
    DeviceKernel(take, "test")(gpu(), 70, source, target)
    assert source.streams == [1]
    lent = weakref.ref(source)
    del source
    assert lent() is not None
    assert np.array_equal(target, np.arange(70))
    assert lent() is None and not driver().events


def test_any_thread_may_call_and_keeps_its_own_context():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(step_both, *twins()).result()
    assert not any(driver().stacks.values())
    assert find_device("cuda") is find_device("CUDA:0") is gpu()
    assert gpu().model == "Emulated GPU"


@pytest.mark.parametrize(("code", "cause"), [(100, "finds no GPU"), (803, "DRIVER_MISMATCH")])
def test_a_driver_that_cannot_start(code, cause, monkeypatch):
    monkeypatch.setattr(driver(), "start_error", code)
    with pytest.raises(pe.InvalidInput, match=cause):
        pe.Batch(KUHN, 1, device="cuda")


def test_the_emulation_faults_as_a_gpu_does():
    def write(row, cells, at):
        cells[at] = 1

    kernel, cells = DeviceKernel(write, "test"), pe.DeviceArray.zeros(gpu(), 4, np.int64)
    kernel(gpu(), 1, cells, 4)
    with pytest.raises(RuntimeError, match="ILLEGAL_ADDRESS"):
        gpu().wait()
    cells.words = cells.words[0] + 4, 3
    kernel(gpu(), 1, cells, 0)
    with pytest.raises(RuntimeError, match="MISALIGNED_ADDRESS"):
        gpu().wait()
