"""Every way of playing gives the same games and the same returns."""

import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from game_digests import digests
from interface_tools import NAMES, TABLES, Network, Reader, pick, short
from llvmlite.binding import get_host_cpu_features

import planets_env as pe
from planets_env.core.engine.state import ROUNDS_AHEAD

REWARDS = ["win", "points"]


def expected_returns(game, reward):
    """The rewards as documented, worked out from the winners and the scores alone."""
    players, winners = game.players, game.winners
    shares = [1 / len(winners) if seat in winners else 0 for seat in range(players)]
    wins = [(players * share - 1) / (players - 1) if winners else 0 for share in shares]
    scores = np.array(game.scores)
    leads = scores - (scores.sum() - scores) / (players - 1)
    return np.add(wins, {"win": 0, "points": scores, "lead": leads}[reward])


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize(("name", "players"), TABLES)
def test_game_aec_parallel_and_batch_agree(name, players, reward):
    rules = {"players": players, "max_rounds": 60, **short(name)}
    aec = pe.env(name, reward=reward, **rules)
    parallel = pe.parallel_env(name, reward=reward, skip_forced=True, **rules)
    batch = pe.Batch(name, 1, seed=5, reward=reward, **rules)
    chooser = random.Random(0)
    for seed in (5, None):  # The second episode follows from the first seed.
        aec.reset(seed=seed)
        seen, _ = parallel.reset(seed=seed)
        game = pe.Game(name, seed or aec.game.seed, **rules)
        by_aec, by_parallel, by_batch = np.zeros((3, players))
        for agent in aec.agent_iter():
            observed, pay, terminated, truncated, _ = aec.last()
            seat = aec.possible_agents.index(agent)
            by_aec[seat] += pay
            view = game.view(seat)
            for source in (observed, seen[agent]):
                assert source["observation"].tobytes() == view.observation.tobytes()
                assert source["action_mask"].tobytes() == view.action_mask.tobytes()
            if game.done:
                assert (terminated, truncated) == (not game.truncated, game.truncated)
                assert (batch.terminated[0], batch.truncated[0]) == (terminated, truncated)
                assert np.array_equal(batch.final_observations(seat)[0], view.observation)
                aec.step(None)
                continue
            assert seat == game.to_act == batch.to_act[0]
            assert batch.observations.tobytes() == view.observation.tobytes()
            assert batch.masks.tobytes() == view.action_mask.tobytes()
            action = chooser.choice(game.legal_actions())
            game.step(game.action_names[action])
            aec.step(np.int32(action))
            batch.step([action])
            seen, pays, *_ = parallel.step({agent: action})
            by_parallel += list(pays.values())
            by_batch += batch.rewards[0]
        assert game.done
        assert not parallel.agents
        for returns in (by_aec, by_parallel, by_batch):
            assert returns == pytest.approx(expected_returns(game, reward), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("space_pirates", {"board": "random", "players": [2, 3, 4]}),
        ("space_pirates_advanced", {"board": "random", "observe_graph": True}),
        ("mission_planets", {"players": [2, 5, 6], "max_offers": 0}),
    ],
)
def test_the_shared_worlds_and_early_rolls_of_a_batch_change_no_game(name, rules):
    batch = pe.Batch(name, 6, max_rounds=2 * ROUNDS_AHEAD + 3, **rules)
    games = [batch.game(slot) for slot in range(batch.size)]
    while batch.episodes.min() < 2:
        actions = batch.random_actions()
        batch.step(actions)
        for slot, game in enumerate(games):
            game.step(actions[slot])
            if game.done:
                assert np.array_equal(batch.final_game(slot).state_bytes, game.state_bytes)
                game = games[slot] = batch.game(slot)
            assert np.array_equal(batch.game(slot).state_bytes, game.state_bytes)
            assert np.array_equal(batch.observations[slot], game.observe(game.to_act)[0])


@pytest.mark.parametrize(
    ("name", "players"), [("space_pirates_advanced", 2), ("mission_planets", 4)]
)
def test_all_pay_the_same_for_the_lead(name, players):
    test_game_aec_parallel_and_batch_agree(name, players, "lead")


def follow_with_gym(name, opponents, reward, players, episodes):
    """Check slot 0 of a vector env against the Gymnasium env."""
    rules = {"reward": reward, "max_rounds": 25, **short(name)}
    single = pe.gym_env(name, opponents, players=players[0], **rules)
    vector = pe.vector_env(name, len(players), opponents, players=players, **rules)
    chooser = np.random.default_rng(0)
    observation, info = single.reset(seed=9)
    observations, infos = vector.reset(seed=9)
    for _ in range(episodes):
        total, over = 0.0, False
        while not over:
            assert observations[0].tobytes() == observation.tobytes()
            assert np.array_equal(infos["action_mask"][0], info["action_mask"])
            assert infos["seat"][0] == info["seat"] == single.game.to_act
            masks = vector.action_masks()
            actions = (chooser.random(masks.shape) * masks).argmax(axis=1)
            observation, pay, terminated, truncated, info = single.step(actions[0])
            observations, pays, terminations, truncations, infos = vector.step(actions)
            assert (terminations[0], truncations[0]) == (terminated, truncated)
            assert abs(pays[0] - pay) < 1e-5
            total, over = total + pay, terminated or truncated
        assert np.array_equal(infos["final_obs"][0], observation)
        assert infos["final_info"]["seat"][0] == info["seat"]
        assert total == pytest.approx(expected_returns(single.game, reward)[info["seat"]])
        observation, info = single.reset()


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize(("name", "players"), TABLES)
def test_gymnasium_and_vector_agree_at_every_table(name, players, reward):
    follow_with_gym(name, "greedy", reward, [players, 2], episodes=2)


@pytest.mark.parametrize("opponents", ["random", Reader, Network, [Reader, "random", Network()]])
@pytest.mark.parametrize("name", NAMES)
def test_gymnasium_and_vector_agree_with_every_kind_of_opponent(name, opponents):
    follow_with_gym(name, opponents, "points", [3, 2, 4], episodes=2)


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize("name", NAMES)
def test_each_slot_is_paid_for_the_games_that_it_recorded(name, reward, tmp_path):
    rules = {"players": [2, 3, 4], "reward": reward, "max_rounds": 20, **short(name)}
    env = pe.vector_env(name, 6, ["greedy", "random"], record_to=tmp_path, **rules)
    chooser, totals, paid = np.random.default_rng(0), np.zeros(6), []
    env.reset(seed=1)
    while len(paid) < 12:
        masks = env.action_masks()
        _, pays, terminated, truncated, info = env.step(
            (chooser.random(masks.shape) * masks).argmax(1)
        )
        totals += pays
        for slot in np.flatnonzero(terminated | truncated):
            paid.append((info["final_obs"][slot].tobytes(), totals[slot]))
            totals[slot] = 0

    due = {}
    for path in tmp_path.iterdir():
        record = pe.Record.load(path)
        game, seat = record.replay(), record.agents.index("learner")
        last = game.ruleset.observation.scaled(game.observe(seat)[0])
        due[last.tobytes()] = expected_returns(game, reward)[seat]
    assert dict(paid) == pytest.approx(due, abs=1e-5)


@pytest.mark.parametrize("name", NAMES)
def test_threads_and_recording_change_no_game(name, tmp_path):
    envs = [
        pe.vector_env(name, 5, "random", players=[2, 4], max_rounds=5, **settings)
        for settings in ({}, {"threads": 3}, {"record_to": tmp_path})
    ]
    results = [env.reset(seed=2) for env in envs]
    for _ in range(60):
        assert all(np.array_equal(result[0], results[0][0]) for result in results)
        rows = zip(results[0][0], envs[0].action_masks(), strict=True)
        actions = [pick(*row) for row in rows]
        results = [env.step(actions) for env in envs]


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param({"NUMBA_DISABLE_JIT": "1"}, id="no compiler"),
        pytest.param({"NUMBA_CPU_NAME": "generic"}, id="plainest processor"),
        pytest.param(
            {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""},
            id="AVX2 alone",
            marks=pytest.mark.skipif(
                not get_host_cpu_features().get("avx512f"), reason="for machines with AVX-512"
            ),
        ),
    ],
)
def test_the_engine_plays_the_same_however_it_is_compiled(settings):
    here = list(digests())  # First, so that the other process finds each rule's code.
    script = Path(__file__).parents[1] / "support" / "game_digests.py"
    run = subprocess.run(
        [sys.executable, "-W", "error", script],
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.splitlines() == here
