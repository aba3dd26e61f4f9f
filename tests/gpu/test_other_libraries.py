"""torch's streams and JAX, which only a real GPU has."""

import os

import numpy as np
import pytest
import torch
from gpu_tools import assert_same_games, twins

if os.environ.get("PLANETS_TEST_DEVICE") != "cuda":
    pytest.skip("make test-gpu runs these", allow_module_level=True)

SIZE, STEPS = 20_000, 200


def play_first_legal(on_cpu):
    for _ in range(STEPS):
        on_cpu.step(on_cpu.masks.argmax(axis=1))


def test_a_busy_torch_stream_of_its_own():
    on_cpu, on_gpu = twins("space_pirates", SIZE)
    with torch.cuda.stream(torch.cuda.Stream()):
        busy = torch.ones(2048, 2048, device="cuda")
        for _ in range(STEPS):
            masks = torch.from_dlpack(on_gpu.masks)
            busy = (busy @ busy).clamp(max=1)
            on_gpu.step(masks.float().argmax(dim=1))
    play_first_legal(on_cpu)
    assert_same_games(on_cpu, on_gpu)


def test_jax(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    import jax.numpy as jnp

    on_cpu, on_gpu = twins("space_pirates", SIZE)
    for _ in range(STEPS):
        masks = jnp.from_dlpack(on_gpu.masks)
        on_gpu.step(masks.argmax(axis=1))
    play_first_legal(on_cpu)
    assert_same_games(on_cpu, on_gpu)
    assert np.array_equal(jnp.from_dlpack(on_gpu.terminated), on_cpu.terminated)


def test_a_step_leaves_alone_what_jax_has_yet_to_read(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    import jax
    import jax.numpy as jnp

    @jax.jit
    def read_late(observations, busy):
        for _ in range(8):
            busy = jnp.minimum(busy @ busy, 1)
        return observations * busy[0, 0].astype(jnp.int8)

    on_cpu, on_gpu = twins("space_pirates", SIZE)
    busy, expected, found = jnp.ones((4096, 4096)), [], []
    for _ in range(10):
        actions = jnp.from_dlpack(on_gpu.masks).argmax(axis=1)
        found.append(read_late(jnp.from_dlpack(on_gpu.observations), busy))
        on_gpu.step(actions)
        expected.append(on_cpu.observations.copy())
        on_cpu.step(on_cpu.masks.argmax(axis=1))
    assert list(map(np.array_equal, expected, found)) == [True] * 10


def test_a_batch_on_the_cpu_takes_actions_from_a_gpu():
    on_cpu, on_gpu = twins()
    for batch in (on_cpu, on_gpu):
        batch.step(torch.ones(70, dtype=torch.int64, device="cuda"))
    assert_same_games(on_cpu, on_gpu)


def test_many_threads_end_their_games_at_once():
    on_cpu, on_gpu = twins("mission_planets", SIZE, max_rounds=2)
    for _ in range(40):
        on_cpu.step(on_cpu.random_actions())
        on_gpu.step(on_gpu.random_actions())
        assert np.array_equal(on_cpu.final_states(), on_gpu.final_states())
    assert_same_games(on_cpu, on_gpu)
