import json

import numpy as np
from training_tools import SAMPLES

import planets_env as pe
from planets_agents.dataset import FORMAT, Dataset, write_dataset
from planets_agents.policies.files import read_tensors
from planets_env.core.engine.streams import episode_seed
from planets_env.core.seeds import Domain, domain_seed


def test_the_rows_replay_as_whole_games(tmp_path):
    agents = ["greedy", "random", "greedy"]
    rows = write_dataset(tmp_path / "games.npz", "mission_planets", agents, 6, 7, max_rounds=18)
    assert 0 < rows.truncated.mean() < 1
    for number in range(6):
        seed = episode_seed(domain_seed(Domain.TRAINING, 7), number, 1)
        game, own = pe.Game("mission_planets", seed, players=3, max_rounds=18), rows.games == number
        for row in np.flatnonzero(own):
            view = game.view(game.to_act)
            assert view.seat == rows.seats[row]
            assert np.array_equal(view.observation, rows.observations[row])
            assert np.array_equal(view.action_mask, rows.masks[row])
            game.step(rows.actions[row])
        assert game.done
        assert np.array_equal(rows.returns[own], np.array(game.rewards)[rows.seats[own]])
        assert (rows.truncated[own] == game.truncated).all()


def test_both_formats_hold_the_frozen_sample(tmp_path):
    with np.load(SAMPLES / "dataset-v1.npz") as sample:
        expected = dict(sample)
    header = json.loads(str(expected.pop("header")))
    for name in ("new.npz", "new.safetensors"):
        write_dataset(tmp_path / name, "space_pirates", ["greedy"], 1, max_rounds=4)
    saved, tensors = read_tensors(tmp_path / "new.safetensors", FORMAT)
    assert saved.keys() | {"format"} == header.keys() | {"exact"}
    with np.load(tmp_path / "new.npz") as arrays:
        for name in Dataset._fields:
            assert np.array_equal(arrays[name], expected[name])
            assert np.array_equal(tensors[name], expected[name])


def test_the_command_replaces_a_file_only_when_asked(tmp_path, planets):
    def run(*words):
        code, _, complaint = planets(["dataset", "space_pirates", "greedy", "--games", 2, *words])
        return code, complaint

    path = tmp_path / "games.npz"
    assert run("--out", path)[0] == 0
    assert "exists already" in run("--out", path)[1]
    assert run("--out", path, "--overwrite")[0] == 0
    assert ".npz or .safetensors" in run("--out", tmp_path / "games.csv")[1]
    assert "3 players" in run("random", "--rule", "players=3", "--out", tmp_path / "b.npz")[1]
