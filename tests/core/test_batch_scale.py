"""`Batch` under threads, processes and size."""

import hashlib
import multiprocessing
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import planets_env as pe

NAMES = ["space_pirates", "space_pirates_advanced", "mission_planets"]


def fingerprint(batch, steps=60):
    hashed = hashlib.sha256()
    for _ in range(steps):
        batch.step(batch.random_actions())
        results = batch.rewards, batch.terminated, batch.truncated, batch.final_observations(1)
        for array in (batch.observations, batch.masks, batch.to_act, *results):
            hashed.update(array.tobytes())
    return hashed.hexdigest()


def short_games(name="space_pirates", threads=2):
    return pe.Batch(name, 101, seed=3, threads=threads, players=[2, 3, 4], max_rounds=3)


def play_short_games(_=None):
    return fingerprint(short_games())


@pytest.mark.parametrize("name", NAMES)
def test_results_do_not_depend_on_the_thread_count(name):
    assert len({fingerprint(short_games(name, threads)) for threads in (1, 2, 3, 200)}) == 1


def test_a_slot_plays_the_same_games_in_a_batch_of_any_size():
    small, large = pe.Batch("space_pirates", 3), pe.Batch("space_pirates", 50)
    for _ in range(150):
        for batch in (small, large):
            batch.step(batch.masks.argmax(axis=1))
        assert np.array_equal(small.observations, large.observations[:3])
    assert small.episodes.min() > 0


def test_runs_with_neighboring_seeds_share_no_deals():
    def deals(seed):
        batch = pe.Batch("mission_planets", 100, seed=seed)
        return {batch.game(slot).spectate().tiles for slot in range(100)}

    assert len(deals(0) | deals(1)) == 200


def test_every_last_state_is_kept_when_all_games_end_at_once():
    batch = pe.Batch("space_pirates", 300, threads=2, max_rounds=1, on_illegal="forfeit")
    games = [batch.game(slot) for slot in range(300)]
    batch.step(np.full(300, batch.action_names.index("bang")))
    assert batch.forfeited.all()
    for game, final in zip(games, batch.final_observations(1), strict=True):
        game.forfeit()
        assert np.array_equal(game.observe(1)[0], final)


def test_two_python_threads_can_each_run_a_batch():
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(play_short_games, range(4))) == {play_short_games()}


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_a_batch_whose_threads_have_run_goes_on_in_a_forked_child():
    batch = short_games()
    fingerprint(batch)
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(fingerprint(batch)), daemon=True)
    child.start()
    assert results.get(timeout=120) == fingerprint(batch)
    child.join()


def test_a_batch_goes_on_in_a_spawned_worker():
    batch = short_games()
    fingerprint(batch)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply_async(fingerprint, [batch]).get(timeout=120) == fingerprint(batch)


def test_a_batch_runs_beside_torch():
    torch = pytest.importorskip("torch")
    batch, weights = short_games(), torch.ones(short_games().observations.shape[1], 256)
    for _ in range(20):
        sums = torch.from_numpy(batch.observations).float() @ weights
        assert sums[:, 0].tolist() == batch.observations.sum(axis=1).tolist()
        batch.step(batch.random_actions())


@pytest.mark.parametrize(("name", "players"), [("space_pirates", 4), ("mission_planets", 6)])
def test_a_game_takes_at_most_4_kb_with_its_buffers(name, players):
    pe.Batch(name, 1, players=players).step([0], [False])
    tracemalloc.start()
    batch = pe.Batch(name, 4096, players=players)
    for _ in range(40):
        batch.step(batch.random_actions())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 1000 < peak / 4096 <= 4000


@pytest.mark.parametrize("size", [10**10, 10**30])
def test_a_size_that_cannot_fit_is_refused_at_once(size):
    with pytest.raises(pe.InvalidInput, match="MiB of memory"):
        pe.Batch("mission_planets", size)
