"""Configs as people save them read like clean ones, and bad ones name their file."""

import pytest

import planets_env as pe
from planets_training import make_config

CLEAN = """\
game = "mission_planets-v0"
algorithm = "lookahead"
steps = 5000
device = "cpu"

[rules]
max_offers = 1
found_after_spend = false

[network]
kind = "mlp"

[learner]
n_epochs = 3

[curriculum]
share = 0.5
rules = { hand_limit = 9 }
"""
MESSES = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16 with crlf": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "upper case": lambda text: text.upper().encode(),
    "title case": lambda text: text.title().encode(),
    "spaces for underscores": lambda text: text.replace("_", " ").encode(),
    "spaces in text": lambda text: text.replace('= "', '= " ').encode(),
    "with its version": lambda text: f"version = 2\n{text}".encode(),
}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "mine.toml"


@pytest.mark.parametrize("mess", MESSES)
def test_a_messy_file_reads_like_a_clean_one(mess, file):
    file.write_text(CLEAN)
    clean = make_config("mission_planets", file)
    assert (clean.learner["n_epochs"], clean.num_envs, clean.minutes) == (3, 1024, None)
    file.write_bytes(MESSES[mess](CLEAN))
    assert make_config("mission_planets", file) == clean


def test_an_installed_agents_name_may_be_in_any_case():
    assert pe.gym_env("space_pirates", " Greedy").reset(seed=0)[1]["action_mask"].any()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[learner]\ngama = 1", "learner: .*Did you mean 'gamma'"),
        ("[learner]\ngamma = 2", "learner: gamma: "),
        ("[learner]\ngamma = 1\nGamma = 1", "the same name"),
        ("[rules]\nplayers = 9", "players"),
        ("[network]\ntrunk = [100000]", "network.trunk.0: .*8192"),
        ("game = 'mission_planets'", "game: it is for mission_planets"),
        ("version = 3", "Upgrade planets-env"),
    ],
)
def test_an_error_names_the_file_the_field_and_the_cause(text, cause, file):
    file.write_text(text)
    with pytest.raises(pe.InvalidInput, match=f"mine.toml: .*{cause}"):
        make_config("space_pirates", file, seed=3)


def test_a_file_is_not_blamed_for_a_later_setting_which_may_also_mend_it(file):
    file.write_text("[rules]\nplayers = 9")
    assert make_config("space_pirates", file, rules={"players": 3}).rulesets[0].players == 3
    with pytest.raises(pe.InvalidInput, match=r"^config: seed"):
        make_config("space_pirates", file, rules={"players": 3}, seed=-1)


def test_a_config_of_version_1_means_the_trainer_of_its_time(file):
    file.write_text("Version = 1\n[ppo]\nn_epochs = 3")
    config = make_config("mission_planets", file)
    assert (config.algorithm, config.learner["optimizer"]) == ("ppo", "adam")
    assert (config.league.snapshots, config.league.snapshot_share) == (3, 1)
    assert (config.learner["n_epochs"], config.num_envs, config.learner["lead"]) == (3, 2048, 0.12)


@pytest.mark.parametrize(
    ("changes", "algorithm"),
    [
        ({}, "afterstate"),
        ({"device": "auto", "league": {"opponents": ["greedy"]}}, "afterstate"),
        ({"warm_start": {"agent": "baseline-v1"}}, "afterstate"),
        ({"warm_start": {"agent": "greedy"}}, "lookahead"),
        ({"device": "cuda"}, "lookahead"),
        ({"network": {"kind": "mlp"}}, "lookahead"),
        ({"network": {"head": [8]}}, "lookahead"),
        ({"rules": {"observe_graph": True}}, "lookahead"),
        ({"shaping": {"reward": "points"}}, "lookahead"),
        ({"learner": {"gamma": 0.9}}, "lookahead"),
        ({"learner": {"target_kl": 0.1}}, "ppo"),
        ({"algorithm": "PPO"}, "ppo"),
        # As release 0.1.0 spelled them:
        ({"ppo": {"n_epochs": 2, "num_envs": 8}, "league": {"past_selves": 2}}, "afterstate"),
        ({"network": {"kind": "afterstate"}}, "afterstate"),
        ({"lookahead": {"pull": 0}}, "lookahead"),
        ({"lookahead": {"enabled": False}}, "ppo"),
        ({"shaping": {"lead": 0.1}}, "ppo"),
    ],
)
def test_the_strongest_algorithm_that_suits_is_chosen(changes, algorithm):
    config = make_config("space_pirates", changes)
    assert config.algorithm == algorithm
    assert make_config("space_pirates", config.model_dump(mode="json")) == config


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"curriculum": {"rules": {"max_rounds": 2}}}, "curriculum.share is 0"),
        ({"curriculum": {"share": 0.5}}, "curriculum.rules is empty"),
        ({"league": {"snapshot_steps": 50}}, "league.snapshots asks for none"),
        ({"league": {"snapshots": 2, "snapshot_share": 0}}, "gives them no seats"),
        ({"warm_start": {"decisions": 50}}, "names nobody"),
        ({"evaluation": {"opponents": [], "games": 5}}, "evaluation.opponents is empty"),
        ({"network": {"kind": "mlp", "head": [8]}}, "only a scorer has a head"),
        (
            {"algorithm": "afterstate", "rules": {"observe_graph": True}},
            "graph would have no",
        ),
        ({"algorithm": "afterstate", "network": {"head": [8]}}, "only a scorer has a head"),
        ({"algorithm": "afterstate", "learner": {"vf_coef": 3}}, "vf_coef"),
        ({"algorithm": "ppo", "learner": {"play_temperature": 2}}, "play_temperature"),
        ({"algorithm": "ppo", "network": {"kind": "afterstate"}}, "only afterstate values"),
        ({"algorithm": "nfsp:NFSP", "warm_start": {"agent": "greedy"}}, "no warm_start"),
        ({"learner": {"lead": 1, "sharpness": 2}}, "For lookahead: .*lead.*For ppo: .*sharpness"),
        ({"ppo": {"n_epochs": 2}, "learner": {"n_epochs": 3}}, "set twice"),
    ],
)
def test_a_setting_without_effect_is_refused_with_the_reason(changes, cause):
    with pytest.raises(pe.InvalidInput, match=cause):
        make_config("space_pirates", changes)
