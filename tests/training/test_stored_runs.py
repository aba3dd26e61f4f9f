"""What earlier releases stored opens whole, and goes on."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file
from sb3_contrib import MaskablePPO
from training_tools import SAMPLES, column, command

import planets_env as pe
from planets_agents import load_policy
from planets_training import SelfPlayLookahead, SelfPlayPPO, as_agent, make_config, self_play_env
from planets_training.run.checkpoint import load_checkpoint, save_checkpoint
from planets_training.run.folder import read_manifest
from planets_training.run.learner import Learner


def restored(run):
    config = read_manifest(run).config
    learner = Learner(config, opponents=config.league.opponents)
    return learner, load_checkpoint(run / "checkpoint.safetensors", learner)


def test_a_run_of_the_first_release_goes_on_as_it_began(tmp_path, capsys, quick_curves):
    run = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    saved = load_file(run / "checkpoint.safetensors")
    learner, history = restored(run)
    policy, env = learner.model.policy, learner.env
    assert (learner.config.algorithm, env.seat_probabilities[0]) == ("ppo", 0)
    assert all((saved[f"network.{k}"] == x.numpy()).all() for k, x in policy.state_dict().items())
    moments = policy.optimizer.state[policy.trunk[0].weight]
    assert (moments["exp_avg"].numpy() == saved["optimizer.0.exp_avg"]).all()
    assert (env.seating.seated == saved["seated"]).all()
    assert (env.batch.to_act == saved["seats"]).all()

    assert command(capsys, "space_pirates", "--out", run, "--resume")[0] == 0
    steps = list(map(int, column(run / "progress.csv", "steps")))
    assert steps[: len(history.rollouts)] == [row["steps"] for row in history.rollouts] != steps
    assert steps[-1] >= 192
    assert command(capsys, "space_pirates", "--out", run, "--resume", "--steps", 300)[0] == 0
    assert read_manifest(run).config.learner["optimizer"] == "adam"


def test_the_frozen_run_of_version_2_plays_and_goes_on(tmp_path, capsys, quick_curves):
    run = shutil.copytree(SAMPLES / "run-v2", tmp_path / "run")
    game = pe.Game("space_pirates", 0)
    assert 0 < load_policy(run).win_chance(game.view(game.to_act)) < 1
    assert command(capsys, "space_pirates", "--out", run, "--resume", "--steps", 192)[0] == 0
    assert column(run / "progress.csv", "steps") == ["64", "128", "192"]


@pytest.mark.parametrize(
    ("sample", "algorithm"),
    [("run-v2", "lookahead"), ("run-v2-ppo", "ppo"), ("run-v2-afterstate", "afterstate")],
)
def test_a_checkpoint_keeps_every_array_and_its_config_every_value(sample, algorithm, tmp_path):
    def contents(file):
        arrays = load_file(file)
        return {
            x.tobytes() for name, x in arrays.items() if not name.endswith(("history", "games"))
        }

    learner, history = restored(SAMPLES / sample)
    save_checkpoint(tmp_path / "again", learner, history)
    assert contents(SAMPLES / sample / "checkpoint.safetensors") <= contents(tmp_path / "again")
    assert learner.improve(0.5)

    stored = json.loads((SAMPLES / sample / "manifest.json").read_text())["config"]
    config = make_config(stored["game"], stored)
    assert (config.algorithm, config.num_envs) == (algorithm, stored["ppo"]["num_envs"])
    assert config.learner == learner.config.learner
    shared = config.learner.keys() & stored["ppo"].keys()
    assert len(shared) >= 10 and all(config.learner[key] == stored["ppo"][key] for key in shared)


def test_a_stored_config_keeps_its_one_lambda_where_two_are_tuned():
    stored = json.loads((SAMPLES / "run-v2-afterstate/manifest.json").read_text())["config"]
    config = make_config("mission_planets", stored | {"game": "mission_planets", "rules": {}})
    assert config.learner["turn_lambda"] is None
    assert make_config("mission_planets").learner["turn_lambda"] == 0


def test_the_frozen_run_of_version_3_keeps_every_array_and_goes_on(tmp_path):
    learner, history = restored(SAMPLES / "run-v3")
    save_checkpoint(tmp_path / "again", learner, history)
    stored, again = map(load_file, (SAMPLES / "run-v3/checkpoint.safetensors", tmp_path / "again"))
    arrays = [name for name in stored if not name.endswith(("history", "games"))]
    assert all(np.array_equal(stored[name], again[name]) for name in arrays)
    assert learner.improve(0.5)


def test_saved_models_open_and_go_on():
    stock = MaskablePPO.load(SAMPLES / "model-v2-lean.zip")
    assert stock.predict(np.zeros(6, np.float32), action_masks=np.array([False, True]))[0] == 1
    assert load_policy(SAMPLES / "model-v2-lean.zip").header.network == "mlp"
    plain = SelfPlayPPO.load(SAMPLES / "model-v2-ppo.zip", self_play_env("kuhn_poker", 2))
    assert plain.learn(8, reset_num_timesteps=False).num_timesteps == 16
    assert not as_agent(SelfPlayPPO.load(SAMPLES / "model-v2-ppo.zip")).has_critic

    file = SAMPLES / "model-v2-lookahead.zip"
    model = SelfPlayLookahead.load(file, self_play_env("space_pirates", 2))
    assert (model.settings.kl_coef, model.temperature) == (0.5, 0.03)
    assert as_agent(model.learn(8, reset_num_timesteps=False)).has_critic
    model.set_parameters(file)
    assert SelfPlayLookahead.load(file, kl_coef=0).ema_policy is None
    with pytest.raises(pe.InvalidInput, match="SelfPlayLookahead"):
        SelfPlayPPO.load(file)
