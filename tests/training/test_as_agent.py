"""An agent is held to the model itself, on the observations that the wrapped env really gives."""

import pickle
from copy import deepcopy

import cloudpickle
import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from gymnasium.spaces import Box, Dict
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.utils import get_action_masks
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import DQN, PPO
from stable_baselines3.common import vec_env as sb3
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import nn

import planets_env as pe
from planets_agents import load_policy, match
from planets_training import LeanMlpPolicy, ScorerPolicy, as_agent

GAME = "space_pirates"
RULESET = pe.ruleset(GAME)
HIGH = RULESET.observation.high.astype(np.int8)


def plain():
    return pe.gym_env(GAME, "random")


def vectorized(make=plain):
    return sb3.DummyVecEnv([make])


def transformed(change, space=None):
    return wrappers.TransformObservation(plain(), change, space)


def rescaled():
    return wrappers.RescaleObservation(plain(), np.float32(-1), np.float32(1))


def counted():
    return transformed(lambda x: np.rint(x * HIGH).astype(np.int8), Box(0, HIGH, dtype=np.int8))


def in_halves():
    half, cells = len(HIGH) // 2, len(HIGH)
    space = Dict(first=Box(0, 1, (half,)), second=Box(0, 1, (cells - half,)))
    return transformed(lambda x: {"first": x[:half], "second": x[half:]}, space)


def peeking():
    env = plain()
    return wrappers.TransformObservation(env, lambda x: x + env.game.to_act, None)


class Reversed(sb3.VecEnvWrapper):
    def reset(self):
        return self.venv.reset()[:, ::-1].copy()

    def step_wait(self):
        observations, *rest = self.venv.step_wait()
        return observations[:, ::-1].copy(), *rest


class Shaped(gymnasium.Wrapper):
    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        return observation, reward + self.unwrapped.game.scores[0], *rest


class Halved(gymnasium.RewardWrapper):
    def reward(self, reward):
        return reward / 2


class Inverted(gymnasium.ObservationWrapper):
    def observation(self, observation):
        return 1 - observation


class Smoothed(gymnasium.ObservationWrapper):
    mean = 0

    def observation(self, observation):
        self.mean = (self.mean + observation) / 2
        return self.mean


class Stubborn(gymnasium.ActionWrapper):
    def action(self, action):
        return self.unwrapped.action_masks().argmax()


class Noisy(FlattenExtractor):
    def forward(self, observations):
        return nn.functional.dropout(observations, training=self.training).cumsum(1) / 9


def trained(env, kind="MlpPolicy", **settings):
    size = {"n_steps": 16, "batch_size": 16, "n_epochs": 1}
    model = MaskablePPO(kind, env, **size, seed=0, policy_kwargs=settings).learn(16)
    for weights in model.policy.parameters():
        nn.init.normal_(weights, std=0.2)
    return model


def assert_plays_as(model, agent):
    env = model.env
    if model.get_vec_normalize_env():
        model.get_vec_normalize_env().training = False
    if env.env_is_wrapped(wrappers.NormalizeObservation)[0]:
        env.env_method("set_wrapper_attr", "update_running_mean", False)
    model.policy.set_training_mode(False)
    seen = env.reset()
    for _ in range(12):
        masks, (game,) = get_action_masks(env), env.get_attr("game")
        with torch.no_grad():
            found = model.policy.get_distribution(model.policy.obs_to_tensor(seen)[0], masks)
        shares = agent.preferences(game.view(game.to_act))
        expected = found.distribution.probs[0, list(shares)].tolist()
        assert list(shares.values()) == pytest.approx(expected, abs=1e-4)
        seen = env.step(found.sample().numpy())[0]


SAVED = {
    "rescaled": rescaled,
    "counts": counted,
    "roots": lambda: transformed(np.sqrt),
    "reshaped": lambda: wrappers.ReshapeObservation(plain(), (1, len(HIGH))),
    "NormalizeObservation": lambda: wrappers.NormalizeObservation(plain()),
    "VecNormalize": lambda: sb3.VecNormalize(sb3.VecMonitor(vectorized(rescaled)), clip_obs=2),
    "rewards": lambda: sb3.VecNormalize(vectorized(lambda: Halved(plain())), norm_obs=False),
    "own class": lambda: Inverted(plain()),
}


@pytest.mark.parametrize("make", SAVED.values(), ids=SAVED)
def test_wrappers_that_change_each_cell_by_itself_go_into_the_file(make, tmp_path):
    model = trained(make())
    as_agent(model).save(tmp_path / "policy")
    assert_plays_as(model, load_policy(tmp_path / "policy"))


THROUGH_TORCH = {
    "activation": lambda: trained(plain(), activation_fn=nn.Softsign),
    "extractor": lambda: trained(plain(), features_extractor_class=Noisy),
    "lean": lambda: trained(rescaled(), LeanMlpPolicy, features_extractor_class=Noisy),
    "scorer": lambda: trained(transformed(np.floor), ScorerPolicy, ruleset=RULESET),
    "mixing": lambda: trained(sb3.VecNormalize(vectorized(lambda: transformed(np.sort)))),
    "dict": lambda: trained(
        sb3.VecNormalize(vectorized(in_halves), norm_obs_keys=["first"]), "MultiInputPolicy"
    ),
}


@pytest.mark.parametrize("make", THROUGH_TORCH.values(), ids=THROUGH_TORCH)
def test_other_models_play_through_torch(make, tmp_path):
    model = make()
    agent = as_agent(model)
    assert_plays_as(model, pickle.loads(cloudpickle.dumps(deepcopy(agent))))
    assert match(GAME, [agent, "random"], games=4, max_rounds=3).games == 4
    with pytest.raises(pe.InvalidInput, match=r"model\.save"):
        agent.save(tmp_path / "policy")


def test_the_agent_is_frozen_and_leaves_the_training_alone():
    model = trained(sb3.VecNormalize(vectorized(lambda: transformed(np.sort))))
    (game,), generator = model.env.get_attr("game"), torch.get_rng_state()
    view, state = game.view(game.to_act), game.to_json()
    agent = as_agent(model)
    assert model.env.get_attr("game")[0].to_json() == state
    assert torch.equal(generator, torch.get_rng_state())
    before = agent.preferences(view)
    model.learn(16)
    assert agent.preferences(view) == before != as_agent(model).preferences(view)


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_a_model_without_masks_keeps_its_order_among_legal_actions(algorithm):
    model = algorithm("MlpPolicy", rescaled(), seed=0, policy_kwargs={"activation_fn": nn.GELU})
    game, policy = pe.Game(GAME, seed=0), model.policy
    view = game.view(game.to_act)
    seen = torch.tensor(2 * RULESET.observation.scaled(view.observation[None]) - 1)
    scores = (
        policy.q_net(seen) if algorithm is DQN else policy.get_distribution(seen).distribution.probs
    )
    shares = as_agent(model).preferences(view)
    assert max(shares, key=shares.get) == max(shares, key=lambda action: scores[0, action])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: wrappers.FrameStackObservation(plain(), 2), "FrameStack"),
        (lambda: sb3.VecFrameStack(vectorized(), 2), "VecFrameStack"),
        (lambda: wrappers.TimeAwareObservation(wrappers.TimeLimit(plain(), 99)), "TimeAware"),
        (lambda: wrappers.DelayObservation(plain(), 1), "Delay"),
        (lambda: Stubborn(plain()), "Stubborn"),
        (lambda: ActionMasker(plain(), lambda env: ~env.action_masks()), "ActionMasker"),
        (lambda: Shaped(plain()), "Shaped"),
        (lambda: Reversed(vectorized()), "Reversed"),
        (lambda: Smoothed(plain()), "Smoothed.*depends on more"),
        (peeking, "TransformObservation.*reads the env"),
    ],
)
def test_wrappers_that_an_agent_cannot_follow_are_refused(make, cause):
    with pytest.raises(pe.InvalidInput, match=f"{cause}.*model.predict"):
        as_agent(MaskablePPO("MlpPolicy", make()))


def test_preprocess_stands_for_a_wrapper_that_is_not_known():
    model = trained(Reversed(vectorized()))
    assert_plays_as(model, as_agent(model, preprocess=lambda rows: rows[:, ::-1].copy()))


def test_a_recurrent_model_is_refused():
    model = RecurrentPPO("MlpLstmPolicy", plain(), policy_kwargs={"lstm_hidden_size": 2})
    with pytest.raises(pe.InvalidInput, match="recurrent"):
        as_agent(model)


def test_a_loaded_model_needs_its_statistics(tmp_path):
    model, path, statistics = trained(SAVED["VecNormalize"]()), tmp_path / "m.zip", tmp_path / "s"
    model.save(path)
    model.env.save(statistics)
    for env in (vectorized(rescaled), sb3.VecNormalize(vectorized(rescaled))):
        with pytest.raises(pe.InvalidInput, match=r"VecNormalize\.load"):
            as_agent(MaskablePPO.load(path, env))
    env = sb3.VecNormalize.load(statistics, vectorized(rescaled))
    assert_plays_as(model, as_agent(MaskablePPO.load(path, env)))
    assert_plays_as(model, as_agent(MaskablePPO.load(path), env=env))


@pytest.mark.parametrize("wrapper", ["rescaled", "roots", "own class", "NormalizeObservation"])
def test_a_loaded_model_needs_its_wrappers(wrapper, tmp_path):
    trained(SAVED[wrapper]()).save(tmp_path / "model.zip")
    model = MaskablePPO.load(tmp_path / "model.zip")
    for given in ({"ruleset": RULESET}, {"env": plain()}):
        with pytest.raises(pe.InvalidInput, match="Pass env="):
            as_agent(model, **given)


def test_a_loaded_model_of_counts_is_known_by_its_space(tmp_path):
    model = trained(counted())
    model.save(tmp_path / "model.zip")
    assert_plays_as(model, as_agent(MaskablePPO.load(tmp_path / "model.zip"), RULESET))


def test_wrappers_in_other_processes_are_refused_unless_shown():
    env = sb3.SubprocVecEnv([rescaled], start_method="fork")
    try:
        model = MaskablePPO("MlpPolicy", env)
        with pytest.raises(pe.InvalidInput, match="RescaleObservation is in another process"):
            as_agent(model)
        assert_plays_as(model, as_agent(model, env=rescaled()))
    finally:
        env.close()
