"""PPO with a recurrent network."""

import signal

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from stable_baselines3.common.callbacks import ConvertCallback
from torch import nn
from training_tools import LEAGUE, ROLLOUT, TINY

import planets_env as pe
from planets_agents import load_policy, match
from planets_agents.policies import RecurrentPolicy
from planets_env.core import registry
from planets_training import (
    GruNetwork,
    RecurrentNetwork,
    SelfPlayPPO,
    as_agent,
    load_run,
    make_config,
    self_play_env,
    train,
    vec_env,
)

pytestmark = pytest.mark.usefixtures("quick_curves")
GAME, RULES = "space_pirates", {"players": [2, 3], "max_rounds": 4}


class Lstm(RecurrentNetwork):
    def build(self, cells, actions, width=4):
        self.memory_size = 2 * width
        self.cell, self.heads = nn.LSTMCell(cells + 1, width), nn.Linear(width, actions + 1)

    def encode(self, scaled, history, lengths, seats):
        return torch.cat([scaled, lengths[:, None]], dim=1)

    def remember(self, features, memory):
        return torch.cat(self.cell(features, memory.chunk(2, dim=1)), dim=1)

    def decide(self, features, memory):
        outputs = self.heads(memory.chunk(2, dim=1)[0])
        return outputs[:, 1:], outputs[:, 0]


class Subclassed(GruNetwork):
    """The same network, which therefore plays through torch."""


def opinionated(env, policy="GruPolicy", **settings):
    model = SelfPlayPPO(policy, env, n_steps=5, policy_kwargs={"trunk": [8, 8]}, seed=0, **settings)
    for parameter in model.policy.parameters():
        nn.init.normal_(parameter, std=0.3)
    return model


@pytest.fixture
def recall(monkeypatch):
    monkeypatch.setitem(registry._SPECS, "recall-v0", "recall_game:SPEC")


@pytest.mark.parametrize(
    ("policy", "history", "shown", "wins"),
    [
        ("GruPolicy", 0, True, (0.75, 0.9)),
        ("GruPolicy", 4, False, (0.75, 0.9)),
        ("GruPolicy", 0, False, (0.46, 0.54)),
        ("MlpPolicy", 0, True, (0.46, 0.54)),
    ],
)
def test_only_a_memory_of_the_card_wins_the_game_of_recall(recall, policy, history, shown, wins):
    """A sure answer wins 7/8 against a guess. Rollouts end in the middle of games."""
    env = self_play_env("recall", 256, history=history, shown=shown)
    shape = {"trunk": [32, 16]} if policy == "GruPolicy" else {}
    settings = {"n_steps": 12, "batch_size": 1536, "n_epochs": 4, "learning_rate": 1e-2}
    model = SelfPlayPPO(policy, env, ent_coef=0.05, policy_kwargs=shape, seed=0, **settings)
    result = match("recall", [as_agent(model.learn(60_000)), "random"], 1000, shown=shown)
    assert wins[0] < result.agents[0].win_rate < wins[1]


def test_an_update_unrolls_the_memories_that_played():
    """With a rate of 0 the policy never changes, over deals, opponents and carried decisions."""
    env = self_play_env(GAME, 12, "random", history=8, **RULES)
    model = opinionated(env, learning_rate=0).learn(1)
    for _ in range(8):
        model.learn(1, reset_num_timesteps=False)
        for batch in model.rollout_buffer.batches(2):
            values, log_probs, _ = model.rollout_buffer.evaluate(batch)
            assert torch.allclose(log_probs, batch["log_probs"], atol=1e-5)
            assert torch.allclose(values, batch["values"], atol=1e-5)
    assert env.batch.episodes.min() > 0


def test_a_seat_remembers_its_own_decisions_of_one_game():
    def follow(seen, _):
        now, step = model.rollout_buffer.memory, seen["step"]
        moved = np.arange(3) == step.seats[:, None]
        changed = (now != before).any(dim=2).numpy()
        assert np.array_equal(changed[~seen["dones"]], moved[~seen["dones"]])
        assert not now[seen["dones"]].any()
        before.copy_(now)
        return True

    model, before = opinionated(self_play_env(GAME, 4, history=8, **RULES)), torch.zeros(4, 3, 8)
    model.learn(200, follow)
    assert model.env.batch.episodes.min() > 0


@pytest.mark.parametrize("history", [0, 8])
def test_its_file_plays_as_torch_does(history, tmp_path):
    agents = []
    for policy in (GruNetwork, Subclassed):
        agents.append(
            as_agent(opinionated(self_play_env(GAME, 4, history=history), policy).learn(1))
        )
    agents[0].save(tmp_path / "policy.safetensors")
    results = [
        match(GAME, [agent, "random"], 40, max_rounds=10).agents[0]
        for agent in (load_policy(tmp_path), agents[1])
    ]
    assert results[0].mean_score == results[1].mean_score > 0
    with pytest.raises(pe.InvalidInput, match="do not fit each other"):
        RecurrentPolicy(agents[0].header, agents[0].tensors | {"events.weight": np.zeros(3, "f")})


def test_predict_carries_a_state_unless_the_network_reads_events(tmp_path):
    model, env = opinionated(self_play_env(GAME, 4)).learn(1), vec_env(GAME, 2, "random", seed=0)
    model.policy.save(tmp_path / "policy")
    seen, masks = env.reset(), env.action_masks()
    actions, first = model.predict(seen, action_masks=masks)
    _, second = GruNetwork.load(tmp_path / "policy").predict(seen, first, np.array([True, False]))
    assert masks[[0, 1], actions].all()
    assert (first[0] == second[0]).all(axis=1).tolist() == [True, False]
    with pytest.raises(pe.InvalidInput, match="reads events"):
        opinionated(self_play_env(GAME, 4, history=8)).learn(1).predict(seen)


@pytest.mark.parametrize(
    "network", [{"kind": "gru", "trunk": [8, 8]}, {"policy": f"{__name__}:Lstm"}]
)
def test_a_run_against_its_snapshots_resumes_exactly(network, tmp_path):
    def press_ctrl_c(seen, _):
        if seen["self"].num_timesteps > 3 * ROLLOUT:
            signal.raise_signal(signal.SIGINT)
        return True

    config = make_config(GAME, TINY, steps=6 * ROLLOUT, network=network, league=LEAGUE)
    train(config, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(config, tmp_path / "broken", callbacks=[ConvertCallback(press_ctrl_c)])
    train(config, tmp_path / "broken", resume=True)
    whole, broken = (
        load_file(tmp_path / x / "checkpoint.safetensors") for x in ("whole", "broken")
    )
    assert all(np.array_equal(whole[x], broken[x]) for x in whole if x != "history")
    assert match(GAME, [load_run(tmp_path / "broken"), "random"], 2, max_rounds=3).games == 2


def test_a_recurrent_network_means_ppo_and_what_it_cannot_do_is_refused():
    assert make_config(GAME, network={"kind": "gru"}).algorithm == "ppo"
    with pytest.raises(pe.InvalidInput, match="recurrent network imitates nobody"):
        make_config(GAME, network={"kind": "gru"}, warm_start={"agent": "greedy"})
    with pytest.raises(pe.InvalidInput, match="only a recurrent network reads events"):
        make_config(GAME, network={"history": 8})
