"""Arrays on a GPU as torch and NumPy see them."""

import gc
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pytest
import torch
from gpu_tools import SEEN, assert_same_games, gpu, step_both, twins

import planets_env as pe
from planets_env.core.engine.gpu import cuda, dlpack
from planets_env.kit import DeviceKernel, copy, fill

on_cuda = gpu().dlpack_id[0] == dlpack.CUDA
needs_torch = pytest.mark.skipif(
    on_cuda and not torch.cuda.is_available(), reason="this torch cannot use a GPU"
)


def tensor(values):
    return torch.as_tensor(values, device=gpu().name if on_cuda else "cpu")


def step_without_uploads(batch, actions):
    with patch.object(gpu(), "upload", side_effect=AssertionError("They went through the host.")):
        batch.step(actions)


@needs_torch
def test_torch_shares_the_memory_and_keeps_it_alive():
    on_cpu, on_gpu = twins(history=3)
    names = *SEEN, "rewards", "terminated"
    tensors = {name: torch.from_dlpack(getattr(on_gpu, name)) for name in names}
    kept = torch.from_dlpack(on_gpu.observations.copy()), on_cpu.observations.copy()
    step_both(on_cpu, on_gpu, 3)
    del on_gpu
    gc.collect()
    twins(history=3)
    for name, shared in tensors.items():
        np.testing.assert_array_equal(shared.cpu().numpy(), getattr(on_cpu, name), strict=True)
    assert np.array_equal(kept[0].cpu(), kept[1])


@needs_torch
@pytest.mark.parametrize(
    "form",
    [lambda x: x, lambda x: x.int(), lambda x: torch.stack([1 - x, x], dim=1).byte()[:, 1]],
    ids=["int64", "int32", "a column of bytes"],
)
def test_step_takes_tensors_where_they_are(form):
    on_cpu, on_gpu = twins()
    for _ in range(3):
        on_cpu.step(actions := on_cpu.random_actions())
        step_without_uploads(on_gpu, form(tensor(actions)))
        assert_same_games(on_cpu, on_gpu)
    assert_same_games(on_cpu.take([4, 2]), on_gpu.take(tensor([4, 2])))


@needs_torch
def test_torch_is_asked_with_the_actions_gpu_as_its_current_one(monkeypatch):
    """It refuses to lend from any other."""
    current, lend = [], torch.Tensor.__dlpack__

    @contextmanager
    def device_of(values):
        current.append(values.device)
        yield
        current.pop()

    def lend_if_current(values, **options):
        if current != [values.device]:
            raise BufferError
        return lend(values, **options)

    monkeypatch.setattr(torch.cuda, "device_of", device_of)
    monkeypatch.setattr(torch.Tensor, "__dlpack__", lend_if_current)
    step_without_uploads(twins()[1], tensor([1] * 70))


def test_actions_on_another_gpu_come_through_the_host():
    class Elsewhere(torch.Tensor):
        def __dlpack_device__(self):
            return dlpack.CUDA, 7

        def __array__(self, *_, **__):
            raise TypeError("can't convert cuda:7 device type tensor to numpy")

        def __dlpack__(self, **_):
            raise BufferError("Can't export tensors on a different CUDA device index")

        def cpu(self):
            return self.as_subclass(torch.Tensor)

    on_cpu, on_gpu = twins()
    for batch in (on_cpu, on_gpu):
        batch.step(torch.ones(70, dtype=torch.int64).as_subclass(Elsewhere))
    assert_same_games(on_cpu, on_gpu)


def test_cuda_is_torchs_current_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 3)
    monkeypatch.setattr(cuda, "_driver", lambda: None)
    monkeypatch.setattr(cuda, "_open", lambda number: number)
    assert cuda.find_device("cuda") == 3 and cuda.find_device("cuda:1") == 1


def test_another_stream_gets_a_copy_that_no_step_overwrites(monkeypatch):
    waiting = []
    monkeypatch.setattr(gpu(), "precede", waiting.append)
    masks = twins()[1].masks

    def is_shared(**options):
        capsule = masks.__dlpack__(**options)
        return dlpack.describe(capsule).address == masks.words[0]

    assert is_shared() and is_shared(stream=gpu().stream) and is_shared(stream=-1)
    assert not is_shared(stream=0x7000) and waiting == [0x7000]
    with pytest.raises(BufferError, match="default stream"):
        is_shared(stream=0x7000, copy=False)


def test_numpy_works_on_a_copy_that_cannot_be_mistaken_for_the_array():
    values = np.arange(12, dtype=np.int16).reshape(4, 3)
    array = pe.DeviceArray.of(gpu(), values)
    for index in (2, -1, (1, 2), slice(1, 3), [3, 0], ([0, 1], [2, 2]), values > 6, (..., 0)):
        np.testing.assert_array_equal(array[index], values[index], strict=True)
        array[index] = values[index] = values[index] + 1
    assert np.array_equal(array, values) and np.array_equal(list(array), values)
    assert array.sum() == values.sum() and np.array_equal(array * 2 > 3, values * 2 > 3)
    if np.lib.NumpyVersion(np.__version__) >= "2.1.0":
        assert np.array_equal(np.from_dlpack(array, device="cpu"), values)
    with pytest.raises(IndexError):
        array[4]
    with pytest.raises(ValueError, match="read-only"):
        array[0][0] = 1
    with pytest.raises(ValueError, match="read-only"):
        array += 1
    for value in (-1, 300):
        array.fill(value)
        assert (array == value).all()


def test_long_fills_and_copies_start_and_end_at_any_byte():
    def overwrite(row, jobs, source, copies, fills):
        to, start, length = jobs[row]
        copy(copies[row, to : to + length], source[start:])
        fill(fills[row, to : to + length], -3)

    lengths = 0, 1, *range(15, 50), 200
    jobs = np.array([(to, start, n) for to in range(8) for start in range(8) for n in lengths])
    source = np.arange(1, 216).astype(np.int8)
    copies, fills = (pe.DeviceArray.zeros(gpu(), (len(jobs), 216), np.int8) for _ in range(2))
    DeviceKernel(overwrite, "test")(gpu(), len(jobs), jobs, source, copies, fills)
    expected = np.zeros((2, *copies.shape), np.int8)
    for row in range(len(jobs)):
        overwrite(row, jobs, source, *expected)
    assert np.array_equal([copies, fills], expected)
