"""A run loses no work, reports the agents that it names, and opens from anywhere."""

import shutil
import signal
import sys
import zlib
from pathlib import Path

import pytest
from safetensors.numpy import load_file
from stable_baselines3.common.callbacks import ConvertCallback
from training_tools import ROLLOUT, SAMPLES, column, tiny, weights

import planets_env as pe
from planets_agents import make_agent
from planets_training import EvaluationCallback, load_run, train, train_seeds
from planets_training.run.learner import Learner

pytestmark = pytest.mark.usefixtures("quick_curves")
FIRST_LEGAL = "class Bot:\n    def act(self, view):\n        return view.legal_actions()[{}]\n"


def raising(error, steps):
    def check(seen, _):
        if seen["self"].num_timesteps > steps:
            raise error
        return True

    return [ConvertCallback(check)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_overwritten_run_stays_until_its_replacement_has_finished(tmp_path):
    train(tiny(rollouts=1), tmp_path)
    before, first, other = contents(tmp_path), weights(tmp_path), tiny(seed=1)
    with pytest.raises(ZeroDivisionError):
        train(other, tmp_path, overwrite=True, callbacks=raising(ZeroDivisionError, 0))
    assert contents(tmp_path) == before

    with pytest.raises(KeyboardInterrupt):
        train(other, tmp_path, overwrite=True, callbacks=raising(KeyboardInterrupt, ROLLOUT))
    assert weights(tmp_path / "overwritten-run") == first != weights(tmp_path)
    assert column(tmp_path / "progress.csv", "steps") == ["64"]
    attempt = contents(tmp_path)
    with pytest.raises(ZeroDivisionError):
        train(other, tmp_path, overwrite=True, callbacks=raising(ZeroDivisionError, 0))
    assert contents(tmp_path) == attempt
    with pytest.raises(KeyboardInterrupt):
        train(other, tmp_path, overwrite=True, callbacks=raising(KeyboardInterrupt, ROLLOUT))
    assert weights(tmp_path / "overwritten-run") == first
    train(other, tmp_path, resume=True)
    assert not list(tmp_path.glob("overwritten-run*"))


def test_a_folder_that_holds_no_run_is_not_overwritten(tmp_path):
    for name in ("results.json", "manifest.json"):
        (tmp_path / name).write_text("{}")
        with pytest.raises(pe.InvalidInput, match="holds no run"):
            train(tiny(rollouts=1), tmp_path, overwrite=True)
    assert (tmp_path / "results.json").read_text() == "{}"


def test_seeds_with_a_larger_budget_leave_no_summary_of_the_smaller(tmp_path, monkeypatch):
    train_seeds(tiny(rollouts=1), tmp_path, 2)
    monkeypatch.setattr(Learner, "improve", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train_seeds(tiny(rollouts=2), tmp_path, 2, resume=True)
    assert not (tmp_path / "results.json").exists()


def test_a_resume_compares_what_the_settings_mean(tmp_path):
    train(tiny(rollouts=1), tmp_path)
    train(tiny(rollouts=1, network={"kind": "scorer"}), tmp_path, resume=True)
    with pytest.raises(pe.InvalidInput, match=r"other settings for learner\.n_epochs\."):
        train(tiny(rollouts=1, learner={"n_epochs": 3}), tmp_path, resume=True)


@pytest.mark.parametrize("seeds", [None, 2])
def test_a_run_may_overwrite_its_own_warm_start_and_opponent(seeds, tmp_path):
    train(tiny(rollouts=1), tmp_path)
    first, name = weights(tmp_path), str(tmp_path)
    config = tiny(warm_start={"agent": name, "decisions": 100}, league={"opponents": [name]})
    if seeds:
        train_seeds(config, tmp_path, seeds, overwrite=True)
    else:
        train(config, tmp_path, overwrite=True)
    assert weights(tmp_path / "seed-1" if seeds else tmp_path) != first
    assert [file.read_bytes() for file in tmp_path.glob("agents/*")] == [first]


def test_a_policy_file_is_read_once_also_across_a_resume(tmp_path, monkeypatch):
    class Meanwhile(EvaluationCallback):
        def on_evaluation(self, evaluation):
            make_agent("baseline-v1", pe.ruleset("space_pirates")).save("target")
            if evaluation.steps:
                signal.raise_signal(signal.SIGINT)

    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "mlp-v1.safetensors", "target")
    name = "target:deterministic=true"
    judged = {"opponents": [name], "final_opponents": [name], "final_games": 60}
    config = tiny(rollouts=6, league={"opponents": [name]}, evaluation=judged)
    untouched = train(config, "untouched").matches[0]
    with pytest.raises(KeyboardInterrupt):
        train(config, "run", callbacks=[Meanwhile()])
    monkeypatch.chdir("untouched")
    resumed = train(config, tmp_path / "run", resume=True).matches[0]
    assert (resumed.opponent, resumed.win_rate) == (name, untouched.win_rate)
    assert weights(tmp_path / "run") == weights(tmp_path / "untouched")


def test_a_resume_refuses_an_agent_whose_code_has_changed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "changing.py").write_text(FIRST_LEGAL.format(0))
    config = tiny(rollouts=1, league={"opponents": ["changing:Bot"]})
    train(config, tmp_path / "run")
    train(config, tmp_path / "run", resume=True)
    (tmp_path / "changing.py").write_text(FIRST_LEGAL.format(-1))
    del sys.modules["changing"]
    with pytest.raises(pe.InvalidInput, match="'changing:Bot' has changed"):
        train(config, tmp_path / "run", resume=True)


def test_a_run_holds_the_boards_that_it_read_from_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.toml").write_text("planets = 9\n")
    other = {"rules": {"board": ["small", "own.toml"]}}
    config = tiny(
        algorithm="afterstate",
        rules={"board": "own.toml"},
        evaluation=other,
        curriculum={"share": 0.5, **other},
    )
    train(config, "run")
    Path("own.toml").unlink()
    assert load_run("run").header.game == "space_pirates-v0"
    assert train(config.model_copy(update={"steps": 300}), "run", resume=True).steps >= 300


def test_no_running_game_repeats_the_boards(tmp_path):
    boards = [pe.ruleset("space_pirates").rules["board"]] * 20
    sizes = []
    for name, board in (("one", "default"), ("many", boards)):
        train(tiny(rollouts=1, algorithm="afterstate", rules={"board": board}), tmp_path / name)
        games = load_file(tmp_path / name / "checkpoint.safetensors")["worker.0/games"]
        sizes.append(len(zlib.decompress(games.tobytes())))
    assert sizes[1] < 1.1 * sizes[0]


def test_the_results_of_a_shorter_budget_go_when_the_weights_move_on(tmp_path):
    train(tiny(rollouts=1), tmp_path)
    with pytest.raises(KeyboardInterrupt):
        train(tiny(), tmp_path, resume=True, callbacks=raising(KeyboardInterrupt, 2 * ROLLOUT))
    assert not (tmp_path / "results.json").exists()


def test_ctrl_c_saves_the_seed_that_is_running_and_begins_no_other(tmp_path, monkeypatch):
    improve = Learner.improve

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return improve(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Learner, "improve", interrupted)
        train_seeds(tiny(), tmp_path, 2)
    assert column(tmp_path / "seed-0" / "progress.csv", "steps") == ["64"]
    assert not (tmp_path / "seed-1").exists()
    assert [run.steps for run in train_seeds(tiny(), tmp_path, 2, resume=True).runs] == [192] * 2
