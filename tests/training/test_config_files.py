"""Configs as people save them read like clean ones, and bad ones name their file."""

import pytest

import planets_env as pe
from planets_training.config import make_config

CLEAN = """\
game = "mission_planets-v0"
steps = 5000
device = "cpu"

[rules]
max_offers = 1
found_after_spend = false

[network]
kind = "mlp"

[ppo]
n_epochs = 3

[curriculum]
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
    assert (clean.ppo.n_epochs, clean.ppo.num_envs, clean.minutes) == (3, 1024, None)
    file.write_bytes(MESSES[mess](CLEAN))
    assert make_config("mission_planets", file) == clean


def test_an_installed_agents_name_may_be_in_any_case():
    assert pe.gym_env("space_pirates", " Greedy").reset(seed=0)[1]["action_mask"].any()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[ppo]\ngama = 1", "ppo: .*Did you mean 'gamma'"),
        ("[ppo]\ngamma = 2", "ppo.gamma: "),
        ("[ppo]\ngamma = 1\nGamma = 1", "the same name"),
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
    assert (config.lookahead.enabled, config.ppo.optimizer) == (False, "adam")
    assert (config.league.past_selves, config.league.past_share) == (3, 1)
    assert (config.ppo.n_epochs, config.ppo.num_envs, config.shaping.lead) == (3, 2048, 0.12)
