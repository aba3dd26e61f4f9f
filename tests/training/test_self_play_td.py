"""Learning afterstate values."""

import json
import threading

import numpy as np
import pytest
import torch
from corpus import midgame
from training_tools import command, tiny, weights

import planets_env as pe
from planets_agents import load_policy, make_agent, match
from planets_agents.policies import BaselineV1
from planets_agents.policies.action_values import ActionValues
from planets_env.utils.threads import on_threads
from planets_training import SelfPlayTD, as_agent, load_run, make_config, self_play_env, train
from planets_training.run.threads import working_threads
from planets_training.selfplay.afterstate_rollout import AfterstateRollout
from planets_training.selfplay.workers import Workers

pytestmark = pytest.mark.usefixtures("quick_curves")


@pytest.mark.parametrize(("turn_lambda", "in_a_row"), [(None, 0.7), (0, 0), (0.2, 0.2)])
def test_the_targets_equal_a_plain_computation(turn_lambda, in_a_row):
    draw, steps, size, players = np.random.default_rng(0), 12, 5, 3
    seats = draw.integers(players, size=(steps, size))
    best, played, results = draw.random((3, steps, size, players), np.float32)
    results *= draw.random((steps, size, 1)) < 0.15
    last = draw.random((size, players), np.float32)
    rollout = AfterstateRollout(steps, 0.7, turn_lambda)
    for step in range(steps):
        answers = ActionValues.blank(pe.ruleset("space_pirates"), size, players, described=True)
        answers = answers._replace(best=best[step], played=played[step])
        rollout.add(np.arange(size), answers, seats[step], np.full(size, players), results[step])
    rollout.finish(last)

    def target(step, game):
        for later in range(step + 1, steps + 1):
            if results[later - 1, game].any():
                return results[later - 1, game]
            if later < steps and seats[later, game] == seats[step, game]:
                share = in_a_row if later == step + 1 else 0.7
                return best[later, game] + share * (target(later, game) - played[later, game])
        return last[game]

    plain = [[target(step, game) for game in range(size)] for step in range(steps)]
    assert np.allclose(rollout.columns["targets"], plain, atol=1e-6)


def test_torch_and_the_kernel_agree_on_the_chances():
    games, baseline = midgame("space_pirates", 30, players=[2, 3, 4]), BaselineV1()
    baseline.bind(games.ruleset)
    model = SelfPlayTD("SeatNetwork", self_play_env("space_pirates", 2))
    model.policy.take_weights(baseline)
    rows = np.arange(30)
    answers = as_agent(model).assess(
        games.ruleset, games.state_bytes, rows, players=4, described=True
    )
    rows = rows[answers.features[:, 0, 0] > 0]
    chances = model.policy(answers.features, rows, games.players[rows]).exp().T
    assert len(rows) > 20 and np.allclose(chances.detach(), answers.played[rows], atol=1e-4)


def plain_log_chances(network, features, players):
    counts = torch.zeros(*features.shape[:2], len(network.embedding))
    for place, row in zip(np.ndindex(features.shape[:2]), np.concatenate(features), strict=True):
        counts[place] = torch.tensor(np.bincount(row[1 : 1 + row[0]], minlength=counts.shape[2]))
    embedded = counts @ network.embedding + network.embedding_bias
    own, told = network.code(network.hidden(embedded.relu()).relu()).chunk(2, dim=2)
    seated = torch.arange(features.shape[1]) < players[:, None]
    heard = (told * seated[..., None]).sum(dim=1, keepdim=True) - told
    strengths = (own + heard / (players[:, None, None] - 1)).relu() @ network.strength
    return strengths.masked_fill(~seated, -1e4).T.log_softmax(dim=0)


def test_the_kernels_give_the_gradient_of_torchs_layers():
    draw, size, env = np.random.default_rng(0), 600, self_play_env("space_pirates", 2)
    model = SelfPlayTD("SeatNetwork", env, policy_kwargs={"widths": (128, 64, 128)}, seed=0)
    features = draw.integers(1, 8, (size, 4, 128), np.int16)
    rows, players = draw.permutation(size), draw.integers(2, 5, size)
    targets = torch.rand(4, size) * (torch.arange(4)[:, None] < torch.tensor(players))
    own = model.policy(features, rows, players)
    plain = plain_log_chances(model.policy, features[rows], torch.tensor(players))
    assert torch.allclose(own, plain, atol=1e-5)
    layers = list(model.policy.parameters())
    gradients = (torch.autograd.grad((x * targets).sum(), layers) for x in (own, plain))
    for ours, torchs in zip(*gradients, strict=True):
        assert (ours - torchs).norm() < 1e-4 * torchs.norm()


def test_it_learns_and_survives_save_and_load(tmp_path):
    name, rules = "space_pirates_advanced", {"board": "small"}
    env = self_play_env(name, 64, **rules)
    widths = {"widths": (64, 64, 64)}
    model = SelfPlayTD("SeatNetwork", env, n_steps=8, batch_size=256, policy_kwargs=widths, seed=0)
    model.learn(25_000).save(tmp_path / "model.zip")
    agent = as_agent(SelfPlayTD.load(tmp_path / "model.zip"))
    assert np.array_equal(agent.tensors["hidden"], as_agent(model).tensors["hidden"])
    assert match(name, [agent, "random"], 200, **rules).agents[0].low > 0.65


def test_a_warm_start_on_another_world_plays_as_its_agent_did(tmp_path):
    start = {"warm_start": {"agent": "baseline-v1"}, "network": {"trunk": [192, 64, 64]}}
    still = {"learning_rate": 0, "final_learning_rate": 0}
    config = tiny(
        rollouts=1, algorithm="afterstate", rules={"board": "small"}, learner=still, **start
    )
    train(config, tmp_path)
    for board in ("small", "default"):
        games = midgame("space_pirates", board=board)
        expected = make_agent("baseline-v1", games.ruleset).odds(games)
        for trained in (load_policy(tmp_path), load_run(tmp_path)):
            assert np.array_equal(trained.odds(games), expected)


def test_a_warm_start_brings_its_widths():
    config = make_config("space_pirates", warm_start={"agent": "baseline-v1"})
    assert (config.algorithm, config.network.trunk) == ("afterstate", (192, 64, 64))


def test_the_weights_do_not_depend_on_the_threads(tmp_path):
    sizes = {"num_envs": 160, "learner": {"batch_size": 1280}, "steps": 2560}
    for threads in (1, 3):
        train(tiny(algorithm="afterstate", threads=threads, **sizes), tmp_path / str(threads))
    assert weights(tmp_path / "1") == weights(tmp_path / "3")


@pytest.mark.parametrize(
    ("algorithm", "threads", "workers", "limit", "in_kernels", "in_torch"),
    [
        ("afterstate", None, 1, "", 4, 1),
        ("afterstate", None, 1, "2", 2, 1),
        ("afterstate", None, 2, "", 1, 1),
        ("afterstate", 3, 2, "1", 3, 1),
        ("ppo", None, 1, "", 1, 1),
        ("ppo", 3, 1, "", 1, 3),
    ],
)
def test_who_gets_the_cores(monkeypatch, algorithm, threads, workers, limit, in_kernels, in_torch):
    monkeypatch.setattr("planets_env.utils.threads._cores", lambda: 4)
    monkeypatch.setenv("OMP_NUM_THREADS", limit)
    together, came = threading.Barrier(in_kernels, timeout=60), []
    with working_threads(tiny(algorithm=algorithm, threads=threads), Workers(count=workers)):
        on_threads(lambda: came.append(together.wait()))
        assert (len(came), torch.get_num_threads()) == (in_kernels, in_torch)


def test_predict_takes_views_and_refuses_bare_observations():
    model, games = (
        SelfPlayTD("SeatNetwork", self_play_env("space_pirates", 2)),
        midgame("space_pirates"),
    )
    expected = as_agent(model).act_views(games.views(), np.arange(len(games)))
    assert np.array_equal(model.predict(games.views())[0], expected)
    assert model.predict(next(iter(games.views())))[0] == expected[0]
    with pytest.raises(pe.InvalidInput, match="reads views"):
        model.predict(games.ruleset.observation.scaled(games.observations))


def test_it_stays_on_the_cpu_of_a_machine_with_a_gpu(tmp_path, monkeypatch):
    def on_a_gpu_machine(device):
        return torch.device("cuda" if device == "auto" else device)

    monkeypatch.setattr("stable_baselines3.common.base_class.get_device", on_a_gpu_machine)
    env = self_play_env("space_pirates", 2)
    SelfPlayTD("SeatNetwork", env).save(tmp_path / "model")
    assert SelfPlayTD.load(tmp_path / "model").device.type == "cpu"
    with pytest.raises(pe.InvalidInput, match="on the CPU, not on cuda"):
        SelfPlayTD("SeatNetwork", env, device="cuda")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"shaping": {"reward": "points"}}, "reward for a win"),
        ({"network": {"trunk": [64, 32]}}, "multiples of 64"),
        ({"warm_start": {"agent": "greedy"}}, "imitates nobody"),
        ({"warm_start": {"agent": "baseline-v1"}}, r"trunk = \[192, 64, 64\]"),
    ],
)
def test_what_it_cannot_do_is_refused(changes, cause):
    with pytest.raises(pe.InvalidInput, match=cause):
        tiny(algorithm="afterstate", **changes)


def test_exploit_goes_on_from_the_baseline(tmp_path, capsys):
    brief = "--steps 1 --set evaluation.games=2 --set evaluation.final_games=60"
    words = f"exploit random --game space_pirates {brief}".split()
    assert command(capsys, *words, "--out", tmp_path)[0] == 0
    assert load_policy(tmp_path).header.network == "afterstate"
    assert json.loads((tmp_path / "results.json").read_text())["matches"][0]["low"] > 0.6
