import json
import signal
import subprocess
import sys

import pytest
from filelock import FileLock
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from training_tools import LEAGUE, ROLLOUT, SAMPLES, TINY, column, command, tiny, weights

import planets_env as pe
from planets_agents import match
from planets_agents.dataset import play_games
from planets_env.players.player import Player
from planets_training import make_config, train, train_seeds
from planets_training.run.agents import Agents
from planets_training.run.folder import read_manifest
from planets_training.run.learner import Learner
from planets_training.run.seeds import _train_away
from planets_training.run.training import Job

WARM_START = {"agent": "greedy", "decisions": 300}


@pytest.fixture
def config_file(tmp_path):
    path = tmp_path / "tiny.json"
    path.write_text(json.dumps({**TINY, "steps": 2 * ROLLOUT}))
    return path


def test_a_run_leaves_its_policy_logs_and_results(tmp_path, config_file, capsys):
    out = tmp_path / "run"
    code, printed, said = command(
        capsys, "space_pirates", "--config", config_file, "--out", out, "--seed", 4, "--json",
        "--rule", "players=[2,3]", "--set", "learner.n_epochs=2",
        "--set", "evaluation.rules={\"players\":4}",
    )  # fmt: skip
    results, manifest = json.loads(printed), json.loads((out / "manifest.json").read_text())
    assert code == 0
    assert results == json.loads((out / "results.json").read_text())
    played = [(each["opponent"], each["players"]) for each in results["matches"]]
    assert played[:4] == [("random", 2), ("random", 3), ("greedy", 2), ("greedy", 3)]
    assert played[4:] == [("random", 4), ("greedy", 4)]
    assert column(out / "evaluations.csv", "held_out") == ["False", "True"] * 2
    assert (manifest["config"]["seed"], manifest["config"]["learner"]["n_epochs"]) == (4, 2)
    assert "Algorithm: afterstate" in said
    assert manifest["config"]["algorithm"] == results["algorithm"] == "afterstate"
    assert "torch" in manifest["versions"]
    assert column(out / "progress.csv", "steps") == ["64", "128"]
    assert column(out / "evaluations.csv", "steps") == ["0", "0", "128", "128"]
    assert (out / "curve.png").read_bytes().startswith(b"\x89PNG")
    board = EventAccumulator(str(out / "tensorboard")).Reload()
    assert [event.step for event in board.Scalars("train/value_loss")] == [64, 128]
    assert match("space_pirates", [out, f"{out}:deterministic=true"], games=2).games == 2


def test_self_play_learns(tmp_path, quick_curves):
    evaluation = {"opponents": ["random"], "final_opponents": ["random"], "final_games": 400}
    sizes = {"algorithm": "lookahead", "num_envs": 256, "learner": {"batch_size": 256}}
    config = make_config("space_pirates_advanced", sizes, steps=40_000, evaluation=evaluation)
    result = train(config, tmp_path)
    assert result.curve[0].low < 0.6 < 0.75 < result.matches[0].low


def test_a_warm_start_learns_the_agents_choices():
    def agreement():
        policy = learner.agent()
        shares = policy.probabilities(games.observations, games.masks)
        return (shares.argmax(axis=1) == games.actions).mean()

    changes = {"warm_start": {"agent": "greedy", "decisions": 50_000}, "league": {"snapshots": 1}}
    learner = Learner(make_config("mission_planets", changes))
    games = play_games(
        learner.env.ruleset, [Player("greedy", learner.env.ruleset)] * 2, 9, range(9)
    )
    before = agreement()
    assert sum(learner.warm_start("greedy")) >= 50_000
    assert before < 0.45 < 0.6 < agreement()
    assert (learner.league.snapshots[0].agent.tensors["head.0.bias"] != 0).any()


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        (
            "space_pirates",
            {"network": {"kind": "mlp"}, "averaging": 0.5, "warm_start": WARM_START},
        ),
        ("mission_planets", {"rules": {"players": [2, 4]}, "league": LEAGUE}),
    ],
)
def test_a_resumed_run_ends_as_an_unbroken_one(name, changes, tmp_path, monkeypatch, quick_curves):
    config = tiny(name, 8, **changes)
    train(config, tmp_path / "whole")
    improve, stops = Learner.improve, [1, 3, 7]

    def breaking(learner, *arguments):
        going_on = improve(learner, *arguments)
        if stops and learner.steps >= stops[0] * ROLLOUT:
            stops.pop(0)
            signal.raise_signal(signal.SIGINT)
        return going_on

    monkeypatch.setattr(Learner, "improve", breaking)
    for resume in (False, True, True):
        with pytest.raises(KeyboardInterrupt):
            train(config, tmp_path / "broken", resume=resume)
    train(config, tmp_path / "broken", resume=True)
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")
    for log, name in (("progress.csv", "value_loss"), ("evaluations.csv", "win_rate")):
        assert column(tmp_path / "broken" / log, name) == column(tmp_path / "whole" / log, name)


def test_a_run_survives_kill_9(tmp_path, capsys, quick_curves):
    config = tiny(rollouts=4, checkpoint_seconds=0)
    script = f"""
import os, pathlib, sys
from planets_training import Config, train
replace, checkpoints = pathlib.Path.replace, []
def dying(draft, target):
    checkpoints.extend([target] * (target.stem == "checkpoint"))
    if len(checkpoints) == 2:
        os.kill(os.getpid(), 9)
    replace(draft, target)
pathlib.Path.replace = dying
train(Config.model_validate_json({config.model_dump_json()!r}), sys.argv[1])
"""
    killed = tmp_path / "killed"
    assert subprocess.run([sys.executable, "-c", script, killed]).returncode == -signal.SIGKILL
    assert command(capsys, "space_pirates", "--out", killed, "--resume")[0] == 0
    train(config, tmp_path / "whole")
    assert weights(killed) == weights(tmp_path / "whole")
    assert not list(killed.glob(".*.part.*"))


def test_a_larger_budget_extends_a_finished_run(tmp_path, quick_curves):
    train(tiny(rollouts=2), tmp_path)
    assert train(tiny(rollouts=4), tmp_path, resume=True).steps == 4 * ROLLOUT
    assert column(tmp_path / "progress.csv", "steps") == ["64", "128", "192", "256"]
    assert read_manifest(tmp_path).config.steps == 4 * ROLLOUT
    with pytest.raises(pe.InvalidInput, match="can only grow"):
        train(tiny(rollouts=3), tmp_path, resume=True)


def test_a_time_budget_ends_the_run(tmp_path, quick_curves):
    assert train(tiny(minutes=1e-9), tmp_path).steps == ROLLOUT


def test_a_used_folder_is_never_overwritten_unasked(tmp_path, quick_curves):
    train(tiny(rollouts=1), tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    first, other = weights(tmp_path), tiny(rollouts=1, seed=1)
    with pytest.raises(pe.InvalidInput, match="not empty"):
        train(other, tmp_path)
    with pytest.raises(pe.InvalidInput, match="other settings for seed"):
        train(other, tmp_path, resume=True)
    with pytest.raises(pe.InvalidInput, match="Unknown agent"):
        train(tiny(evaluation={"final_opponents": ["gredy"]}), tmp_path, overwrite=True)
    with FileLock(tmp_path / ".lock"), pytest.raises(pe.InvalidInput, match="in use"):
        train(other, tmp_path, overwrite=True)
    assert weights(tmp_path) == first
    train(other, tmp_path, overwrite=True)
    assert weights(tmp_path) != first
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_several_seeds_are_the_runs_that_each_would_give(tmp_path, quick_curves):
    result = train_seeds(tiny(rollouts=2, seed=3), tmp_path / "all", 2)
    _, files = _train_away((Job(config := tiny(rollouts=2, seed=4), None, Agents(config)), {}))
    assert files["policy.safetensors"] == weights(tmp_path / "all" / "seed-4")
    assert files["policy.safetensors"] != weights(tmp_path / "all" / "seed-3")
    assert "Seed 4" in str(result)
    assert (tmp_path / "all" / "curve.png").exists()


def test_exploit_trains_against_the_agent_alone(tmp_path, config_file, capsys, quick_curves):
    agent = SAMPLES / "mlp-v1.safetensors"
    code, printed, _ = command(
        capsys, "exploit", agent, "--config", config_file, "--out", tmp_path / "run"
    )
    league = json.loads((tmp_path / "run" / "manifest.json").read_text())["config"]["league"]
    assert (code, league["opponents"], league["snapshots"]) == (0, [str(agent)], 0)
    assert "lower bound" in printed


@pytest.mark.parametrize(
    ("words", "warm_start"),
    [("--device CPU", "baseline-v2"), ("--device cuda", None), ("--set device=cuda", None)],
)
def test_exploit_goes_on_from_the_baseline_only_on_the_cpu(words, warm_start, capsys, monkeypatch):
    def refuse(config, *arguments, **options):
        raise pe.InvalidInput(f"from {config.warm_start.agent}.")

    monkeypatch.setattr("planets_training.run.training.train", refuse)
    _, _, complaint = command(capsys, *f"exploit greedy --game space_pirates {words}".split())
    assert f"from {warm_start}." in complaint


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("space_pirate", "Did you mean 'space_pirates'"),
        ("space_pirates --steps 5 --minutes 1", "not both"),
        ("space_pirates --steps 0", "steps"),
        ("space_pirates --minutes nan", "minutes"),
        ("space_pirates --seed -1", "seed"),
        ("space_pirates --set learner.gama=1", "Did you mean 'gamma'"),
        ("space_pirates --set ppo=1", "ppo"),
        ("space_pirates --set network.policy=json:loads", "not a subclass"),
        ("space_pirates --set shaping.reward=nowhere:reward", "nowhere"),
        ("space_pirates --set evaluation.rules.observe_graph=true", "evaluation.rules"),
        ("space_pirates --set game=mission_planets", "is for mission_planets"),
        ("space_pirates --rule players=[2,9]", "players"),
        ("space_pirates --config missing.toml", "cannot be read"),
        ("space_pirates --warm-start gredy", "Did you mean 'greedy'"),
        ("space_pirates --device abacus", "'abacus' cannot be used"),
        ("space_pirates --seeds 2 --device abacus", "'abacus' cannot be used"),
        ("space_pirates --set learner.n_steps=1000000000", "memory"),
        ("space_pirates --algorithm pop", "Did you mean 'ppo'"),
        ("space_pirates --algorithm json:JSONDecoder", "not a subclass of SelfPlayAlgorithm"),
        ("space_pirates --algorithm planets_training:SelfPlayAlgorithm", "has no collect"),
        ("space_pirates --set league.opponent_share=0.2", "no effect: nobody is named"),
        ("space_pirates --set league.snapshots=0", "no effect: nobody is named"),
        ("space_pirates --resume", "no run to resume"),
        ("space_pirates --ray auto", "--seeds"),
        ("space_pirates --seeds 0", "seeds"),
        ("exploit greedy", "--game"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(words, cause, tmp_path, capsys):
    code, _, complaint = command(capsys, *words.split(), "--out", tmp_path / "run")
    assert code == 1
    assert cause in complaint
    assert not (tmp_path / "run").exists()
