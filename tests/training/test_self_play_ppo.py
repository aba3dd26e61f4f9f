"""What is particular to PPO and lookahead. What all algorithms share is in test_algorithms.py."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch
import torchgen
from corpus import midgame
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch.utils._python_dispatch import TorchDispatchMode
from training_tools import flat

import planets_env as pe
from planets_agents.policies import Policy, load_policy
from planets_training import (
    ScorerPolicy,
    SelfPlayLookahead,
    SelfPlayPPO,
    as_agent,
    self_play_env,
    vec_env,
)

GAME, SHORT = "space_pirates", {"max_rounds": 3}
BOTH_WAYS = pytest.mark.parametrize("lookahead", [False, True])


class Narrow(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 6)
        self.layer = torch.nn.Linear(space.shape[0], 6)

    def forward(self, observations):
        return self.layer(observations)


def small(policy="MlpPolicy", env=None, lookahead=False, **settings):
    shape = {"trunk": [8], "head": [8]} if policy == "ScorerPolicy" else {"net_arch": [8]}
    settings["policy_kwargs"] = shape | settings.get("policy_kwargs", {})
    env = env or self_play_env(GAME, 8, **SHORT)
    if lookahead:
        return SelfPlayLookahead(policy, env, n_steps=4, seed=0, critic_arch=[4], **settings)
    return SelfPlayPPO(policy, env, n_steps=4, seed=0, **settings)


def test_the_loss_is_maskable_ppos():
    settings = {"clip_range": 0.05, "clip_range_vf": 0.02, "ent_coef": 0.1, "vf_coef": 0.3}
    ours = small(**settings, batch_size=None, learning_rate=0.05).learn(32)
    batch = next(ours.minibatches())
    env, shape = vec_env(GAME, 2, "random"), {"net_arch": [8]}
    stock = MaskablePPO("MlpPolicy", env, n_epochs=1, policy_kwargs=shape, **settings)
    stock.policy.load_state_dict(ours.policy.state_dict())
    stock.set_logger(Logger(None, []))
    columns = (batch[name] for name in ("values", "log_probs", "advantages", "returns", "masks"))
    sample = MaskableRolloutBufferSamples(
        ours.scaled(batch["observations"]), batch["actions"], *columns
    )
    stock.rollout_buffer.get = lambda _: [sample]
    stock.rollout_buffer.returns[0] = 1
    stock.train()
    metrics = {name: x.item() for name, x in ours.loss(batch).items()}
    assert 0 < metrics["clip_fraction"] < 1
    expected = {name: stock.logger.name_to_value[f"train/{name}"] for name in metrics}
    assert metrics == pytest.approx(expected, abs=1e-5)


@BOTH_WAYS
def test_a_model_follows_the_board_and_the_rewards_of_its_new_env(lookahead, tmp_path):
    model, games = small("ScorerPolicy", lookahead=lookahead), midgame(GAME, 256, 4, board="small")
    model.save(tmp_path / "model")
    view, seen = next(iter(games.views())), games.ruleset.observation.scaled(games.observations)
    assert as_agent(model).win_chance(view) is not None
    env = self_play_env(GAME, 8, board="small", reward="points")
    model.set_env(env)
    for moved in (model, type(model).load(tmp_path / "model", env)):
        agent = as_agent(moved.learn(64))
        own = moved.predict(seen, action_masks=games.masks, deterministic=True)[0]
        assert np.array_equal(own, agent.probabilities(games.observations, games.masks).argmax(1))
        assert agent.win_chance(view) is None


@BOTH_WAYS
@pytest.mark.parametrize("policy", ["MlpPolicy", "ScorerPolicy"])
def test_each_operator_has_a_kernel_for_mps(policy, lookahead):
    used = set()

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            used.add(operator.name().removeprefix("aten::"))
            return operator(*args, **kwargs or {})

    model = small(policy, lookahead=lookahead)
    with Recorder():
        model.learn(64)
    file = Path(torchgen.__file__).with_name("packaged") / "ATen/native/native_functions.yaml"
    entries = {entry.partition("(")[0]: entry for entry in file.read_text().split("\n- func: ")}
    by_device = [name for name in used if re.search(r"\n +CPU[,:]", entries.get(name, ""))]
    assert "index_select" in by_device
    assert [name for name in by_device if not re.search(r"MPS|Composite", entries[name])] == []


@BOTH_WAYS
@pytest.mark.parametrize("policy", ["MlpPolicy", MaskableActorCriticPolicy])
def test_an_extractor_of_ones_own_is_trained(policy, lookahead):
    model = small(policy, lookahead=lookahead, policy_kwargs={"features_extractor_class": Narrow})
    before = flat(model.policy.features_extractor)
    assert not torch.equal(flat(model.learn(64).policy.features_extractor), before)


def test_target_kl_ends_an_update_early():
    def updates(target_kl):
        model = small(n_epochs=5, learning_rate=0.1, target_kl=target_kl).learn(1)
        return int(next(iter(model.policy.optimizer.state.values()))["step"])

    assert (updates(None), updates(1e-6)) == (5, 1)


@BOTH_WAYS
def test_an_opponents_decisions_are_its_own_and_are_not_counted(lookahead):
    class Last:
        def act(self, view):
            return view.legal_actions()[-1]

    def follow(seen, _):
        theirs = ~seen["learning"]
        assert (seen["step"].actions[theirs] == last[-1][theirs]).all()
        own.append(seen["learning"].sum())
        return True

    env, own, last = self_play_env(GAME, 8, Last(), opponent_share=1, **SHORT), [], []
    play = env.play
    ids = np.arange(env.ruleset.action_count)
    env.play = lambda actions: (last.append((env.batch.masks * ids).argmax(1)), play(actions))[1]
    model = small(env=env, lookahead=lookahead).learn(60, follow)
    assert model.num_timesteps == sum(own) < 0.7 * 8 * len(own)


@pytest.mark.parametrize("policy", ["MlpPolicy", "ScorerPolicy"])
def test_a_policy_file_gives_the_models_chance_to_win(policy, tmp_path):
    model = small(policy, self_play_env(GAME, 8, players=3), lookahead=True).learn(64)
    as_agent(model).save(tmp_path / "policy.safetensors")
    agent, game = load_policy(tmp_path / "policy.safetensors"), midgame(GAME, players=3).game(0)
    view = game.view(game.to_act)
    seen = torch.tensor(view.ruleset.observation.scaled(view.observation))[None]
    value = model.policy.predict_values(seen).item()
    assert agent.win_chance(view) == pytest.approx(np.clip((2 * value + 1) / 3, 0, 1), abs=1e-5)
    assert agent.win_chance(game.view((game.to_act + 1) % 3)) is None
    assert as_agent(small(policy, gamma=0.9)).win_chance(view) is None
    with pytest.raises(pe.InvalidInput, match="value head does not fit"):
        Policy(
            agent.header, agent.tensors | {"value.0.weight": agent.tensors["value.0.weight"][:, 1:]}
        )


def test_a_lower_temperature_sharpens_the_agent_alone():
    model, games = small("ScorerPolicy", lookahead=True, ent_coef=0.1).learn(64), midgame(GAME)
    weights = flat(model.policy)
    warm = as_agent(model).probabilities(games.observations, games.masks)
    model.play_temperature = 0.05
    model.set_progress(1)
    cool = as_agent(model).probabilities(games.observations, games.masks)
    assert cool == pytest.approx(warm**2 / (warm**2).sum(axis=1, keepdims=True), abs=1e-4)
    assert torch.equal(flat(model.policy), weights)


def test_a_scorer_refuses_what_it_would_ignore():
    policy = small("ScorerPolicy").policy
    with pytest.raises(pe.InvalidInput, match="trunk and head"):
        small("ScorerPolicy", policy_kwargs={"net_arch": [4]})
    env = VecNormalize(vec_env(GAME, 8, "random"))
    model = MaskablePPO(ScorerPolicy, env, n_steps=8, policy_kwargs={"ruleset": policy.ruleset})
    with pytest.raises(pe.InvalidInput, match="no wrapper"):
        model.learn(1)


def test_trainers_and_envs_that_do_not_fit_are_refused():
    with pytest.raises(pe.InvalidInput, match="several seats"):
        MaskablePPO("MlpPolicy", self_play_env(GAME, 8), n_steps=8).learn(1)
    with pytest.raises(pe.InvalidInput, match="up to 2 players"):
        small(lookahead=True).set_env(self_play_env(GAME, 8, players=3))
    with pytest.raises(pe.InvalidInput, match="reward function"):
        small(env=self_play_env(GAME, 8, reward=lambda step: step.rewards[:, 0])).learn(1)


@pytest.mark.parametrize("name", ["opponent_share", "decision_cost"])
@pytest.mark.parametrize("value", ["0.5", None, np.nan, np.inf])
def test_a_self_play_env_refuses_what_is_no_number(name, value):
    with pytest.raises(pe.InvalidInput, match=f"{name} must"):
        self_play_env(GAME, 2, "random", **{name: value})
