"""The code that a real GPU gets."""

import math

import numpy as np
import pytest
from gpu_tools import KUHN, gpu, only_linux, only_simulated, step_both, twins
from ptxas import assemble

import planets_env as pe
from planets_env.core.engine._numba.gpu import ptx
from planets_env.core.engine._numba.gpu.threads import ArrayKind
from planets_env.kit import DeviceKernel

NUMBERS = (ArrayKind(np.dtype(float), 1),)


@only_linux
@only_simulated
def test_every_kernel_assembles():
    """With the kinds of arguments that they were really launched with."""
    step_both(*twins("space_pirates"))
    batch, seeds = twins()[1], np.arange(70)
    batch.step(batch.random_actions())
    batch.sample(seeds).take(seeds).reroll(seeds)
    _ = batch.states(), batch.scores, batch.known_states(), batch.done, batch.worlds
    wanted = {"batch", KUHN.removesuffix("-v0")}
    kernels = [
        (function, kinds)
        for function, kinds in gpu().loaded
        if function.planets_subject in wanted
        or (function.planets_subject, function.__name__) == ("space_pirates", "step_slot")
    ]
    assert len({function for function, _ in kernels}) == 14
    for kernel in kernels:
        assemble(ptx.ptx_of(*kernel))


def test_ptx_is_cached_and_a_damaged_file_is_made_again(tmp_path, monkeypatch):
    def halve(row, numbers):
        numbers[row] /= 2

    monkeypatch.setattr(ptx.KernelCache, "cache_path", tmp_path)
    code = ptx.ptx_of(halve, NUMBERS)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    assert ptx.ptx_of(halve, NUMBERS) == code
    monkeypatch.setattr(ptx, "link_thread", None)
    assert ptx.ptx_of(halve, NUMBERS) == code


def test_a_rule_that_only_a_cpu_can_run_is_named():
    def take_logarithm(row, numbers):
        numbers[row] = math.log(numbers[row])

    DeviceKernel(take_logarithm, "my_game")
    with pytest.raises(pe.InvalidInput, match=r"my_game cannot run on a GPU: .*log"):
        ptx.ptx_of(take_logarithm, NUMBERS)
