"""A batch on a GPU has the CPU's arrays, bit for bit."""

import copy
import gc
import pickle

import numpy as np
import pytest
from gpu_tools import (
    KUHN,
    SLOW_GAMES,
    assert_same_bits,
    assert_same_games,
    gpu,
    only_simulated,
    step_both,
    twins,
)

import planets_env as pe
from planets_agents.bots import GreedyBot, GreedyV1

every_game = pytest.mark.parametrize("name", [KUHN, *SLOW_GAMES])


def varied(name, max_rounds=6):
    """Rules under which games end soon, with every kind of table."""
    return {} if name == KUHN else {"players": [2, 3, 4], "max_rounds": max_rounds}


@pytest.mark.parametrize("name", [KUHN, "space_pirates", *SLOW_GAMES])
@pytest.mark.parametrize(
    "settings", [{}, {"history": 12, "reward": "points"}, {"auto_reset": False}], ids=str
)
def test_steps_and_restarts(name, settings):
    on_cpu, on_gpu = twins(name, **settings, **varied(name))
    assert_same_games(on_cpu, on_gpu)
    while on_cpu.episodes.min() < 1:
        step_both(on_cpu, on_gpu)
    step_both(on_cpu, on_gpu, 3)


@every_game
def test_what_other_seats_and_critics_see(name):
    graph = {} if name == KUHN else {"observe_graph": True}
    on_cpu, on_gpu = twins(name, **varied(name, 3), **graph)
    seats, some = np.arange(on_cpu.size) % on_cpu.players, [69, 0, 3, 3]
    while on_cpu.episodes.min() < 1:
        step_both(on_cpu, on_gpu)
        assert_same_bits(on_cpu.scores, on_gpu.scores)
        assert_same_bits(on_cpu.worlds, on_gpu.worlds)
        assert_same_bits(on_cpu.observe(seats), on_gpu.observe(seats))
        assert_same_bits(on_cpu.states(on_cpu.to_act), on_gpu.states(on_gpu.to_act))
        assert_same_bits(on_cpu.final_states(1), on_gpu.final_states(1))
        assert_same_bits(on_cpu.final_observations(0, some), on_gpu.final_observations(0, some))
        for slot in np.flatnonzero(on_cpu.terminated | on_cpu.truncated)[:1]:
            assert np.array_equal(
                *(batch.final_game(slot).state_bytes for batch in (on_cpu, on_gpu))
            )


@every_game
def test_search(name):
    on_cpu, on_gpu = twins(name, history=8, **varied(name, 50))
    step_both(on_cpu, on_gpu, 1 if name == KUHN else 60)
    slots, seeds = np.arange(100) * 3 % 69, np.arange(100) + 2**62
    for make in (lambda batch: batch.take(slots), lambda batch: batch.sample(seeds, slots)):
        made = make(on_cpu), make(on_gpu)
        assert made[1].device == on_gpu.device
        step_both(*made, 2)
        for batch, source in zip(made, (on_cpu, on_gpu), strict=True):
            batch.reroll(seeds)
            batch.copy_from(source, [6, 6, 0], to=[1, 99, 2])
            batch.copy_from(batch, [3, 4], to=[4, 3])
        step_both(*made, 5)
    assert_same_bits(on_cpu.views(slots).states, on_gpu.known_states(slots))
    assert np.array_equal(on_cpu.views().journals, on_gpu.views().journals)


@pytest.mark.parametrize("name", SLOW_GAMES)
def test_previews(name):
    step_both(*twins(name, players=[2, 3, 4], observe_previews=True), 300)


@pytest.mark.parametrize("name", SLOW_GAMES)
def test_greedy_plays_whole_games(name):
    on_cpu, on_gpu = twins(name, players=[2, 3, 4])
    bots = GreedyBot(), GreedyV1(slips=0.1)
    for step in range(1000):
        bot, seeds = bots[step // 500], np.arange(on_cpu.size) + step * on_cpu.size
        expected, found = (bot.act_on_device(batch, None, seeds) for batch in (on_cpu, on_gpu))
        assert_same_bits(expected, found)
        on_cpu.step(expected)
        on_gpu.step(found)
    assert_same_games(on_cpu, on_gpu)
    assert on_cpu.episodes.sum() > 10


def test_only_the_active_games_move():
    on_cpu, on_gpu = twins()
    active, actions = np.arange(70) % 3 == 0, np.where(np.arange(70) % 3, -7, 1)
    for given in (active, pe.DeviceArray.of(gpu(), active)):
        on_cpu.step(actions, active)
        on_gpu.step(actions, given)
        assert_same_games(on_cpu, on_gpu)


def test_games_move_between_the_host_and_the_device():
    on_cpu, on_gpu = twins(history=4)
    step_both(on_cpu, on_gpu)
    game = on_gpu.game(9)
    for batch, other in ((on_cpu, on_gpu), (on_gpu, on_cpu)):
        batch.put(2, game, episode=5)
        batch.copy_from(other, [11], to=[12])
    step_both(on_cpu, on_gpu, 4)
    for batch in (on_cpu, on_gpu):
        batch.reset(8)
    step_both(on_cpu, on_gpu, 2)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_goes_its_own_way(duplicate):
    on_cpu, on_gpu = twins()
    step_both(on_cpu, on_gpu)
    step_both(duplicate(on_cpu), duplicate(on_gpu), 4)
    step_both(on_cpu, on_gpu)


@only_simulated
def test_a_step_copies_one_byte_and_memory_comes_back_at_once(monkeypatch):
    device = gpu()
    twins()  # The templates stay.
    gc.collect()
    gc.disable()
    try:
        allocations, batch = len(device.memory), twins()[1]
        monkeypatch.setattr(device, "transfers", [])
        for _ in range(20):
            batch.step(batch.random_actions())
        assert [moved.nbytes for moved in device.transfers] == [1] * 20
        del batch
        assert len(device.memory) == allocations
    finally:
        gc.enable()
    assert not device.overrun
