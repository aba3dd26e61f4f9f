"""Runs with parts of one's own, and runs that go wrong."""

import json
import random
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors import safe_open
from stable_baselines3.common.callbacks import CallbackList, ConvertCallback
from training_tools import LEAGUE, ROLLOUT, column, command, tiny

import planets_env as pe
from planets_agents import match
from planets_agents.bots import RandomBot
from planets_env.openspiel import exploitability
from planets_training import EvaluationCallback, load_run, make_config, train
from planets_training.run.curves import draw_curve
from planets_training.run.folder import read_manifest

pytestmark = pytest.mark.usefixtures("quick_curves")

PARTS = """
calls = []
def doubled(step):
    calls.append(len(step.seats))
    return 2 * step.rewards
def points_only(observations, ruleset):
    return observations[:, ruleset.observation.slices["points"]]
"""


def test_callbacks_log_and_end_a_run_which_can_then_go_on(tmp_path):
    class Impatient(EvaluationCallback):
        def on_evaluation(self, evaluation):
            return evaluation.steps < 4 * ROLLOUT

        def _on_rollout_end(self):
            self.logger.record("mine/calls", self.n_calls)

    config = tiny(rollouts=7)
    assert train(config, tmp_path, callbacks=[CallbackList([Impatient()])]).steps == 4 * ROLLOUT
    assert column(tmp_path / "progress.csv", "mine/calls") == ["8", "16", "24", "32"]
    at_once = ConvertCallback(lambda *_: False)
    assert train(config, tmp_path, callbacks=[at_once], resume=True).steps == 4 * ROLLOUT + 8
    assert train(config, tmp_path, resume=True).steps >= 7 * ROLLOUT


def test_a_reward_an_observation_and_an_opponent_of_ones_own(tmp_path, monkeypatch):
    (tmp_path / "own_parts.py").write_text(PARTS)
    monkeypatch.syspath_prepend(tmp_path)
    parts = {"shaping": {"reward": "own_parts:doubled"}, "league": LEAGUE}
    config = tiny(network={"observation": "own_parts:points_only"}, **parts)
    out = tmp_path / "run"
    train(config, out, opponents=[RandomBot()])
    assert max(sys.modules["own_parts"].calls) > 8  # The lookahead's copies are paid by it too.
    assert "league_win_rate" in (out / "progress.csv").read_text()
    with safe_open(out / "checkpoint.safetensors", "numpy") as file:
        assert file.get_tensor("policy/mlp_extractor.policy_net.0.weight").shape == (8, 4)
    assert match("space_pirates", [load_run(out), "random"], games=2).games == 2
    with pytest.raises(pe.InvalidInput, match="other settings for opponents"):
        train(config, out, resume=True)


def test_the_defaults_learn_an_outside_game_without_bots_features_or_points(tmp_path):
    config = make_config("kuhn_poker", steps=60_000, num_envs=256, learner={"batch_size": 256})
    result = train(config, tmp_path)
    assert [row.opponent for row in result.matches] == ["random"]
    assert exploitability(load_run(tmp_path), "kuhn_poker") < 0.15  # Random play has 0.458.


def test_the_defaults_learn_a_game_without_secrets_and_its_regret_is_logged(tmp_path):
    against = {"opponents": ["perfect"], "final_opponents": ["perfect"], "regret": True}
    evaluation = against | {"games": 200, "final_games": 200}
    settings = {"num_envs": 128, "learner": {"batch_size": 256}, "evaluation": evaluation}
    result = train(make_config("pig", steps=40_000, rules={"goal": 30}, **settings), tmp_path)
    first, last = map(float, column(tmp_path / "evaluations.csv", "regret"))
    assert result.algorithm == "afterstate" and last < 0.01 < first
    assert result.to_dict()["matches"][0]["regret_high"] < 0.02
    draw_curve(tmp_path / "both.png", "pig", [result.curve, result.curve])
    with pytest.raises(pe.InvalidInput, match="has secrets"):
        train(make_config("kuhn_poker", evaluation={"regret": True}), tmp_path / "kuhn")


def test_the_callers_generators_stay_as_they_were(tmp_path):
    def draws(between):
        random.seed(1), np.random.seed(1), torch.manual_seed(1)
        between()
        return random.random(), np.random.rand(), torch.rand(()).item()

    config = tiny(rollouts=1, warm_start={"agent": "greedy", "decisions": 300})
    assert draws(lambda: train(config, tmp_path)) == draws(lambda: None)


@pytest.mark.parametrize("algorithm", ["afterstate", "lookahead", "ppo"])
def test_a_run_that_diverges_keeps_its_last_good_files(algorithm, tmp_path):
    config = tiny(checkpoint_seconds=0, learner={"final_learning_rate": 1e30}, algorithm=algorithm)
    with pytest.raises(pe.PlanetsError, match="diverged"):
        train(config, tmp_path)
    assert column(tmp_path / "progress.csv", "steps") == ["64"]
    assert max(abs(x).max() for x in load_run(tmp_path).tensors.values()) < 100


def test_a_long_history_is_thinned_and_stays_out_of_the_header(tmp_path, monkeypatch):
    monkeypatch.setattr("planets_training.run.logs.MOST_ROLLOUTS", 4)
    train(tiny(rollouts=10), tmp_path)
    assert column(tmp_path / "progress.csv", "steps") == ["64", "320", "576"]
    with safe_open(tmp_path / "checkpoint.safetensors", "numpy") as file:
        assert len(file.metadata()["planets-checkpoint"]) < 300


@pytest.mark.parametrize("name", ["tensorboard", "progress.csv"])
def test_a_failed_write_is_one_line_and_keeps_the_checkpoint(name, tmp_path, capsys):
    train(tiny(rollouts=1), tmp_path)
    (tmp_path / name).rename(tmp_path / "aside")
    (tmp_path / name).touch() if name == "tensorboard" else (tmp_path / name).mkdir()
    code, _, said = command(capsys, "space_pirates", "--out", tmp_path, "--resume", "--steps", 128)
    assert (code, said.count("Error")) == (1, 1)
    assert "cannot be written" in said.splitlines()[-1]
    assert load_run(tmp_path).header.game == "space_pirates-v0"


def test_a_name_is_no_formula_and_a_seed_survives_rounding(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train(tiny(rollouts=1), "=1+1")
    config = tiny(rollouts=1, seed=2**62 + 1, evaluation={"opponents": ["=1+1"]})
    train(config, "run")
    assert set(column(Path("run/evaluations.csv"), "opponent")) == {"'=1+1"}
    for file in map(Path, ("run/manifest.json", "run/results.json")):
        rounded = json.loads(file.read_text(), parse_int=lambda digits: int(float(digits)))
        file.write_text(json.dumps(rounded, sort_keys=True))
    assert pe.restore_json(rounded)["seed"] == read_manifest(Path("run")).config.seed == config.seed
