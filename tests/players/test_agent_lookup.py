"""How names, paths, classes and instances become agents."""

import sys
import threading
from pathlib import Path

import pytest
from interface_tools import Reader

import planets_env as pe
from planets_env.players.finding import agent_names, split_settings
from planets_env.players.player import Player, instances, make_players


def made(source):
    return Player(source, pe.ruleset("space_pirates")).agent


def test_a_bare_name_means_version_0():
    assert {"random", "greedy"} <= set(agent_names())
    assert type(made("greedy")) is type(made("greedy-v0"))


def test_settings_reach_the_agent():
    assert made("greedy:powers=False").skills != made("greedy").skills


@pytest.mark.parametrize(
    ("text", "name", "settings"),
    [
        ("search:simulations=500,noise=0.5", "search", {"simulations": 500, "noise": 0.5}),
        ("runs/a:deterministic=TRUE", "runs/a", {"deterministic": True}),
        ("bots:Mine:style=bold:sizes=[1,2]", "bots:Mine", {"style": "bold", "sizes": [1, 2]}),
        (r"C:\runs\lr=3", r"C:\runs\lr=3", {}),
    ],
)
def test_settings_are_parted_from_the_name(text, name, settings):
    assert split_settings(text) == (name, settings)


def test_a_class_is_found_in_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "my_lookup_bots.py").write_text(
        "class Nth:\n"
        "    def __init__(self, n=0): self.n = n\n"
        "    def bind(self, ruleset): self.game = ruleset.name\n"
        "    def act(self, view): return view.legal_actions()[self.n]\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    monkeypatch.delitem(sys.path_importer_cache, "", raising=False)
    agent = made("my_lookup_bots:Nth:n=-1")
    assert (agent.n, agent.game) == (-1, "space_pirates")


def test_no_two_seats_share_an_instance():
    mine = Reader()
    agents = instances(make_players([mine] * 3, pe.ruleset("space_pirates")))
    assert agents[0] is mine
    assert len(set(map(id, agents))) == 3


def test_an_instance_that_cannot_be_copied_serves_one_seat_only():
    agent = Reader()
    agent.lock = threading.Lock()
    pe.gym_env("space_pirates", agent).reset(seed=0)
    with pytest.raises(pe.InvalidInput, match=r"Reader cannot be copied.*Pass its class"):
        pe.gym_env("space_pirates", agent, players=3)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("gredy", "Did you mean 'greedy'"),
        ("greedy-v7", "Unknown agent 'greedy-v7'"),
        ("", "Unknown agent ''"),
        ("runs/missing", "policy file, a run folder"),
        (Path("greedy"), "no policy file or run folder at 'greedy'"),
        ("greedy:power=false", "Did you mean 'powers'"),
        ("greedy:powers=3", "powers is true or false"),
        ("greedy:powers=true,powers=false", "set twice"),
        ("no_such_module:Bot", "Cannot import"),
        ("interface_tools:Nobody", "Cannot import"),
        ("interface_tools:NAMES", "not an agent's class"),
        ("collections:OrderedDict", "no `act` method"),
        (lambda view: 0, "cannot be made without arguments"),
        (object(), "no `act` method"),
        (None, "no `act` method"),
        ([], "empty list"),
    ],
)
def test_what_is_no_agent_is_refused_when_the_env_is_made(source, message):
    with pytest.raises(pe.InvalidInput, match=message):
        pe.gym_env("space_pirates", source)
    with pytest.raises(pe.InvalidInput, match=message):
        pe.vector_env("space_pirates", 2, source)
