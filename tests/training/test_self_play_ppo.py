"""SelfPlayPPO as users of Stable-Baselines3 meet it."""

import csv

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import StopTrainingOnMaxEpisodes
from stable_baselines3.common.logger import configure
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize
from training_tools import midgame

import planets_env as pe
from planets_agents.policies import Policy, load_policy
from planets_training import ScorerPolicy, SelfPlayPPO, as_agent, self_play_env, vec_env

GAME, SHORT = "space_pirates", {"max_rounds": 3}
BOTH_WAYS = pytest.mark.parametrize("lookahead", [False, True])


class Narrow(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 6)
        self.layer = torch.nn.Linear(space.shape[0], 6)

    def forward(self, observations):
        return self.layer(observations)


def small(policy="MlpPolicy", env=None, **settings):
    shape = {"trunk": [8], "head": [8]} if policy == "ScorerPolicy" else {"net_arch": [8]}
    settings["policy_kwargs"] = shape | settings.get("policy_kwargs", {})
    env = env or self_play_env(GAME, 8, **SHORT)
    return SelfPlayPPO(policy, env, n_steps=4, seed=0, critic_arch=[4], **settings)


def flat(module):
    return torch.nn.utils.parameters_to_vector(module.parameters()).detach()


@BOTH_WAYS
@pytest.mark.parametrize("policy", ["MlpPolicy", "ScorerPolicy"])
def test_a_saved_model_plays_and_goes_on_as_it_was(policy, lookahead, tmp_path):
    model = small(policy, lookahead=lookahead).learn(64)
    assert isinstance(model, MaskablePPO)
    model.save(tmp_path / "model")
    games, loaded = midgame(GAME), SelfPlayPPO.load(tmp_path / "model")
    seen = games.ruleset.observation.scaled(games.observations)
    odds = as_agent(loaded).probabilities(games.observations, games.masks)
    assert (
        model.predict(seen, deterministic=True, action_masks=games.masks)[0] == odds.argmax(1)
    ).all()

    loaded = SelfPlayPPO.load(tmp_path / "model", self_play_env(GAME, 4))
    assert not lookahead or torch.equal(flat(loaded.critic), flat(model.critic))
    assert loaded.learn(32, reset_num_timesteps=False).num_timesteps == 96
    assert not torch.equal(flat(loaded.policy), flat(model.policy))


@BOTH_WAYS
@pytest.mark.parametrize("policy", ["MlpPolicy", MaskableActorCriticPolicy])
def test_an_extractor_of_ones_own_is_trained(policy, lookahead):
    model = small(policy, lookahead=lookahead, policy_kwargs={"features_extractor_class": Narrow})
    before = flat(model.policy.features_extractor)
    assert not torch.equal(flat(model.learn(64).policy.features_extractor), before)


@pytest.mark.filterwarnings("ignore:Training and eval env")
def test_stock_callbacks_and_loggers_work(tmp_path):
    model = small(learning_rate=lambda left: left / 100, clip_range_vf=0.5)
    model.set_logger(configure(str(tmp_path), ["csv"]))
    judge = MaskableEvalCallback(vec_env(GAME, 2, "random", **SHORT), eval_freq=4, warn=False)
    model.learn(10_000, [judge, StopTrainingOnMaxEpisodes(4)])
    assert 64 < model.num_timesteps < 1000
    assert np.isfinite(judge.last_mean_reward)
    with (tmp_path / "progress.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {"rollout/ep_len_mean", "time/fps", "train/approx_kl"} <= rows[0].keys()
    assert any(0.009 < float(row["train/learning_rate"] or 0) < 0.01 for row in rows)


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


def test_a_lower_temperature_sharpens_the_policy_for_a_while():
    model, games = small("ScorerPolicy", lookahead=True, ent_coef=0.1).learn(64), midgame(GAME)
    weights, warm = (
        flat(model.policy),
        as_agent(model).probabilities(games.observations, games.masks),
    )
    with model.at_temperature(0.05):
        cool = as_agent(model).probabilities(games.observations, games.masks)
    assert cool == pytest.approx(warm**2 / (warm**2).sum(axis=1, keepdims=True), abs=1e-4)
    assert torch.equal(flat(model.policy), weights)


def test_a_scorer_saves_itself_and_refuses_what_it_would_ignore(tmp_path):
    policy = small("ScorerPolicy").policy
    policy.save(tmp_path / "policy")
    assert torch.equal(flat(ScorerPolicy.load(tmp_path / "policy")), flat(policy))
    with pytest.raises(pe.InvalidInput, match="trunk and head"):
        small("ScorerPolicy", policy_kwargs={"net_arch": [4]})
    env = VecNormalize(vec_env(GAME, 8, "random"))
    model = MaskablePPO(ScorerPolicy, env, n_steps=8, policy_kwargs={"ruleset": policy.ruleset})
    with pytest.raises(pe.InvalidInput, match="no wrapper"):
        model.learn(1)


def test_trainers_and_envs_that_do_not_fit_are_refused():
    with pytest.raises(pe.InvalidInput, match="several seats"):
        MaskablePPO("MlpPolicy", self_play_env(GAME, 8), n_steps=8).learn(1)
    for env in (vec_env(GAME, 2), VecMonitor(self_play_env(GAME, 2))):
        with pytest.raises(pe.InvalidInput, match="needs a self_play_env"):
            SelfPlayPPO("MlpPolicy", env)
    with pytest.raises(pe.InvalidInput, match="reward function"):
        small(env=self_play_env(GAME, 8, reward=lambda step: step.rewards[:, 0])).learn(1)
