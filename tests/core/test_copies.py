"""Copies and pickles go on as their originals do, and leave them alone."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from interface_tools import NAMES, Reader, everything, finished, pick, random_games, short

import planets_env as pe


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


def through_json(game):
    return pe.Game.from_json(game.to_json())


COPIERS = [copy.deepcopy, pickled]


def one_game_in_each_phase(name):
    """Games that between them reach every phase of a mode, and the end."""
    phases = {}
    for seed in range(12):
        game = pe.Game(name, seed, players=3, skip_forced=False, max_rounds=40)
        for _ in random_games(game, seed):
            phase = game.ruleset.engine.state(game.state_bytes).phase
            if phase not in phases:
                phases[phase] = game.clone()
    return [*phases.values(), game]


@pytest.mark.parametrize("name", NAMES)
def test_games_go_on_identically_from_any_phase(name):
    games = one_game_in_each_phase(name)
    assert len(games) > 2
    for game in games:
        before = everything(game)
        ends = []
        for copier in (pe.Game.clone, copy.copy, through_json, *COPIERS):
            twin = copier(game)
            assert everything(twin) == before
            ends.append(everything(finished(twin)))
        assert everything(game) == before
        assert ends == [everything(finished(game))] * len(ends)


@pytest.mark.parametrize("name", NAMES)
def test_views_are_snapshots_that_survive_copying(name):
    for game in one_game_in_each_phase(name):
        views = [game.view(seat) for seat in range(game.players)]
        facts = [(view.observation.copy(), view.events, view.legal_actions()) for view in views]
        finished(game)
        for view, fact in zip(views, facts, strict=True):
            for twin in (view, copy.copy(view), copy.deepcopy(view), pickled(view)):
                assert (twin, hash(twin)) == (view, hash(view))
                assert np.array_equal(twin.observation, fact[0])
                assert (twin.events, twin.legal_actions()) == fact[1:]
                assert twin.sample(4).to_json() == view.sample(4).to_json()
                with pytest.raises(ValueError, match="read-only"):
                    twin.observation[0] = 1


def step_aec(env):
    if not env.agents:
        env.reset()
    seen, *result = env.last()
    mask = seen["action_mask"]
    env.step(pick(seen["observation"], mask) if mask.any() else None)
    return seen, result


def step_parallel(env):
    if not env.agents:
        env.reset()
    seat = env.game.to_act
    return env.step({f"player_{seat}": pick(*env.game.observe(seat))})


def step_gym(env):
    if env.game.done:
        env.reset()
    return env.step(pick(*env.game.observe(env.seat)))


def step_vector(env):
    rows = zip(env.learner_batch.observations(), env.action_masks(), strict=True)
    *result, info = env.step([pick(*row) for row in rows])
    return result, info["seat"]


def step_batch(batch):
    batch.step(batch.random_actions())
    return batch.observations.copy(), batch.rewards.copy(), batch.final_observations(0)


RUNNERS = {
    "aec": (pe.env, step_aec),
    "parallel": (pe.parallel_env, step_parallel),
    "gym": (lambda name, **rules: pe.gym_env(name, [Reader, "random"], **rules), step_gym),
    "vector": (
        lambda name, **rules: pe.vector_env(name, 2, [Reader, "random"], **rules),
        step_vector,
    ),
    "batch": (lambda name, **rules: pe.Batch(name, 3, threads=2, **rules), step_batch),
}


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("kind", RUNNERS)
@pytest.mark.parametrize("name", NAMES[1:])
def test_envs_and_batches_go_on_identically_into_later_episodes(name, kind, copier):
    make, step = RUNNERS[kind]
    original, hopper = (
        make(name, players=3, max_rounds=2, reward="points", **short(name)) for _ in "ab"
    )
    original.reset(seed=4)
    hopper = copier(hopper)  # Before the first reset, too.
    hopper.reset(seed=4)
    for count in range(60):
        if count % 5 == 0:
            left_behind, hopper = hopper, copier(hopper)
            step(left_behind)
        assert data_equivalence(step(hopper), step(original), exact=True)


def test_a_ruleset_in_use_outlives_the_caches():
    held = pe.ruleset("space_pirates", max_rounds=777)
    for rounds in range(1000, 1300):
        pe.ruleset("space_pirates", max_rounds=rounds)
    assert pe.Batch("space_pirates", 1, max_rounds=777).ruleset is held
