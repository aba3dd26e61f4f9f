import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize
from training_tools import NAMES

import planets_env as pe
from planets_training import vec_env


def last_legal(masks):
    return masks.shape[-1] - 1 - np.argmax(masks[..., ::-1], axis=-1)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("players", [2, 4])
def test_slot_zero_plays_the_games_of_gym_env(name, players):
    settings = {"players": players, "max_rounds": 30, "reward": "points"}
    many = vec_env(name, 3, ["greedy", "random"], **settings)
    one = pe.gym_env(name, ["greedy", "random"], **settings)
    many.seed(5)
    observations, (observation, _), episodes = many.reset(), one.reset(seed=5), 0
    while episodes < 2:
        masks = get_action_masks(many)
        assert np.array_equal(observations[0], observation)
        assert np.array_equal(masks[0], one.action_masks())
        observations, rewards, dones, infos = many.step(last_legal(masks))
        observation, reward, terminated, truncated, _ = one.step(last_legal(masks[0]))
        assert (rewards[0], dones[0]) == (pytest.approx(reward), terminated or truncated)
        if dones[0]:
            assert np.array_equal(infos[0]["terminal_observation"], observation)
            assert infos[0]["TimeLimit.truncated"] is truncated
            observation, episodes = one.reset()[0], episodes + 1
        else:
            assert infos[0] == {}


def test_a_later_step_changes_nothing_that_was_returned():
    env = vec_env("space_pirates", 16, seed=0, max_rounds=2)
    env.reset()
    kept = []
    for _ in range(6):
        masks = env.action_masks()
        observations, rewards, dones, infos = env.step(last_legal(masks))
        finals = [info["terminal_observation"] for info in infos if info]
        kept += [(array, array.copy()) for array in (masks, observations, rewards, dones, *finals)]
        assert observations.dtype == rewards.dtype == np.float32
        assert [info["TimeLimit.truncated"] for info in infos if info] == [True] * dones.sum()
    assert len(kept) > 24
    assert all(np.array_equal(array, copy) for array, copy in kept)


def test_a_seed_serves_one_reset():
    env = vec_env("mission_planets", 4)
    env.seed(1)
    first, second = env.reset(), env.reset()
    env.seed(1)
    assert np.array_equal(env.reset(), first)
    assert np.array_equal(vec_env("mission_planets", 4, seed=1).reset(), first)
    assert not np.array_equal(first, second)


def test_attributes_and_methods():
    env = vec_env("space_pirates", 3, render_mode="ansi", players=[2, 3])
    env.reset()
    assert is_masking_supported(env)
    assert not env.has_attr("nothing")
    assert env.get_attr("render_mode", [0, 2]) == ["ansi", "ansi"]
    assert np.array_equal(env.env_method("action_masks", indices=1), env.action_masks()[[1]])
    assert [type(text) for text in env.render()] == [str] * 3
    with pytest.raises(AttributeError, match="jump"):
        env.env_method("jump")
    with pytest.raises(pe.InvalidInput, match="all of them"):
        env.set_attr("note", 1, indices=0)


def test_bad_steps_change_nothing():
    env = vec_env("space_pirates", 2, seed=0)
    with pytest.raises(pe.NotStarted):
        env.step(np.zeros(2, int))
    before = env.reset()
    for actions in (np.argmin(env.action_masks(), axis=1), np.zeros(3, int), np.zeros(2)):
        with pytest.raises(pe.IllegalAction):
            env.step(actions)
    assert np.array_equal(env.learner_batch.observations(), before)


def test_training_under_vec_normalize_sees_real_values():
    env = VecNormalize(VecMonitor(vec_env("space_pirates", 8, max_rounds=5)))
    model = MaskablePPO("MlpPolicy", env, n_steps=16, n_epochs=1, seed=0).learn(128)
    seen = model.rollout_buffer.observations
    assert len(np.unique(seen)) > 100
    assert seen.min() < -0.5 < 0.5 < seen.max()
    assert len(model.ep_info_buffer) >= 8
