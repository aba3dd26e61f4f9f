"""The device that the GPU's tests run on, and the comparison of a batch there with the CPU's."""

import os
import sys

import numpy as np
import pytest
from simulated_gpu import simulated_gpu

import planets_env as pe
from planets_env.games import GAMES
from planets_env.kit import find_device

DEVICE = os.environ.get("PLANETS_TEST_DEVICE")
"""`make test-gpu` names a real one, and `make test-ptx` asks for `"emulated"`."""
if DEVICE == "emulated":
    from emulated_driver import driver

    DEVICE = driver().device_name
KUHN = "kuhn_poker-v0"
SLOW_GAMES = [pytest.param(name, marks=pytest.mark.slow) for name in GAMES]
RESULTS = "rewards", "terminated", "truncated", "forfeited", "episodes", "done"
SEEN = "observations", "masks", "to_act", "history", "history_lengths", "history_overflow"

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs NVIDIA's packages")
only_simulated = pytest.mark.skipif(bool(DEVICE), reason="reads the simulated GPU's counters")


def gpu():
    return find_device(DEVICE) if DEVICE else simulated_gpu()


def twins(name=KUHN, size=70, **settings):
    """The same games on the CPU and on the device. The size is not a whole number of blocks."""
    return pe.Batch(name, size, 5, **settings), pe.Batch(name, size, 5, device=gpu(), **settings)


def assert_same_bits(expected, found, name=""):
    assert isinstance(found, pe.DeviceArray), name
    found = np.asarray(found)
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape), name
    assert found.tobytes() == expected.tobytes(), name


def assert_same_games(on_cpu, on_gpu):
    for name in (*SEEN, *RESULTS):
        assert_same_bits(getattr(on_cpu, name), getattr(on_gpu, name), name)
    assert_same_bits(on_cpu._slots.states, on_gpu._slots.states, "states")
    assert on_cpu.seed == on_gpu.seed


def step_both(on_cpu, on_gpu, steps=1):
    for _ in range(steps):
        on_cpu.step(on_cpu.random_actions())
        on_gpu.step(on_gpu.random_actions())
        assert_same_games(on_cpu, on_gpu)
