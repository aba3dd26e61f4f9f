"""Mistakes that involve a GPU get clear errors, and change no game."""

import sys

import numpy as np
import pytest
from gpu_tools import DEVICE, KUHN, assert_same_games, gpu, only_linux, step_both, twins

import planets_env as pe


def on_device(values):
    return pe.DeviceArray.of(gpu(), values)


def with_mistakes(action):
    actions = np.zeros(70, np.int64)
    actions[[66, 41]] = action
    return actions


def error_of(call, *arguments):
    with pytest.raises(pe.PlanetsError) as raised:
        call(*arguments)
    return type(raised.value), str(raised.value)


@pytest.mark.parametrize("action", [-1, 2, 2**62, -(2**63)])
@pytest.mark.parametrize("place", [np.asarray, on_device])
def test_an_illegal_action_is_refused_at_once_and_moves_no_game(action, place):
    on_cpu, on_gpu = twins()
    step_both(on_cpu, on_gpu, 2)
    expected = error_of(on_cpu.step, with_mistakes(action))
    assert expected[1].startswith("Game 41 of the batch")
    assert error_of(on_gpu.step, place(with_mistakes(action))) == expected
    assert_same_games(on_cpu, on_gpu)
    on_cpu.step(np.ones(70, int))
    on_gpu.step(on_device(np.ones(70, int)))
    assert_same_games(on_cpu, on_gpu)


@pytest.mark.parametrize("on_illegal", ["raise", "forfeit"])
def test_a_masked_action(on_illegal):
    on_cpu, on_gpu = twins("space_pirates", on_illegal=on_illegal)
    actions = on_cpu.masks.argmax(axis=1)
    actions[[7, 30]] = on_cpu.masks[[7, 30]].argmin(axis=1)
    if on_illegal == "raise":
        assert error_of(on_gpu.step, on_device(actions)) == error_of(on_cpu.step, actions)
    else:
        on_cpu.step(actions)
        on_gpu.step(on_device(actions))
        assert np.flatnonzero(on_gpu.forfeited).tolist() == [7, 30]
    assert_same_games(on_cpu, on_gpu)


@pytest.mark.parametrize("place", [np.asarray, on_device])
@pytest.mark.parametrize(
    "arguments",
    [
        [np.zeros(69, int)],
        [np.zeros((70, 1), int)],
        [np.zeros(70, np.float32)],
        [np.zeros(70, bool)],
        [np.zeros(70, int), np.ones(70, np.int8)],
        [np.zeros(70, int), np.ones(3, bool)],
    ],
)
def test_misshapen_arguments_are_refused_at_once(arguments, place):
    on_cpu, on_gpu = twins()
    assert error_of(on_gpu.step, *map(place, arguments)) == error_of(on_cpu.step, *arguments)
    assert_same_games(on_cpu, on_gpu)


def test_threads_are_for_the_cpu():
    with pytest.raises(pe.InvalidInput, match="threads is for the CPU"):
        pe.Batch(KUHN, 1, threads=2, device=gpu())


def test_too_little_memory():
    with pytest.raises(MemoryError, match="MiB") as raised:
        pe.DeviceArray.empty(gpu(), 2**44, np.int8)
    assert isinstance(raised.value, pe.InvalidInput)
    step_both(*twins())


@pytest.mark.parametrize("name", ["gpu", "cuda:", "cuda:-1", "cuda:0 ", 0, None])
def test_an_unknown_device(name):
    with pytest.raises(pe.InvalidInput, match='device is "cpu", "cuda"'):
        pe.Batch(KUHN, 1, device=name)


@only_linux
def test_a_gpu_that_is_not_there():
    cause = "There is no cuda:99" if DEVICE else "driver"
    with pytest.raises(pe.InvalidInput, match=cause):
        pe.Batch(KUHN, 1, device="cuda:99")


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "cuda.bindings", None)
    with pytest.raises(pe.MissingExtra, match=r"\.\[cuda\]"):
        pe.Batch(KUHN, 1, device="cuda")
