import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor, VecNormalize
from training_tools import NAMES

import planets_env as pe
from planets_training import as_agent, vec_env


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
    env.set_attr("note", 1)
    env.set_attr("note", 2)
    assert env.get_attr("note") == [2] * 3
    for name in ("ruleset", "num_envs"):
        with pytest.raises(pe.InvalidInput, match="cannot be changed"):
            env.set_attr(name, None)
    with pytest.raises(pe.InvalidInput, match="render_mode"):
        env.set_attr("render_mode", "oil")
    env.set_attr("render_mode", "rgb_array")
    assert env.env_method("render", indices=0)[0].ndim == 3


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


@pytest.mark.filterwarnings("ignore:.*forfeit")
@pytest.mark.parametrize("ending", ["win", "truncation", "forfeit"])
def test_it_answers_as_a_dummy_vec_env_does(ending):
    settings = {"render_mode": "ansi", "on_illegal": "forfeit", "players": 3}
    settings |= {"max_rounds": 2} if ending == "truncation" else {}
    stock = DummyVecEnv([lambda: pe.gym_env("space_pirates", "greedy", **settings)])
    answers = []
    for env in (stock, vec_env("space_pirates", 1, "greedy", **settings)):
        answer = [env.metadata, env.seed(3), env.reset(), env.reset_infos[0]]
        while len(answer) < 16:
            masks = get_action_masks(env)
            *step, infos = env.step(masks.argmin(1) if ending == "forfeit" else last_legal(masks))
            if step[2][0]:
                seats = env.get_attr("seat") + env.env_method("get_wrapper_attr", "seat")
                answer += [step, infos[0], env.reset_infos[0], seats]
        assert type(env.env_method("render")[0]) is str
        with pytest.warns(UserWarning, match="render mode"):
            assert env.get_images() == [None]
        with pytest.raises(IndexError):
            env.get_attr("render_mode", 1)
        answers.append(answer)
    for expected, found in zip(*answers, strict=True):
        assert data_equivalence(expected, found), (expected, found)


def test_a_new_process_finds_the_game_by_the_long_id():
    long_id, fresh = "planets_env:planets/space_pirates-v0", {"start_method": "spawn"}
    env = make_vec_env(long_id, vec_env_cls=SubprocVecEnv, vec_env_kwargs=fresh)
    try:
        model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=8, n_epochs=1).learn(8)
        assert as_agent(model).header.game == "space_pirates-v0"
    finally:
        env.close()
