"""An added game gives the agents its `Knowledge` as ours do."""

import sys

import numpy as np
import pytest
from match_agents import save_policy

import planets_env as pe
from planets_agents import make_agent, match
from planets_agents.knowledge import knowledge_of
from planets_agents.policies.features import Featurizer, legal_pairs

GAME = "kuhn_poker"
SOURCE = """
from pathlib import Path
import numpy as np
from planets_agents.knowledge import Knowledge, ScorerFeatures
from planets_agents.knowledge.feature_writing import put_one_hot
from planets_env.kit import rule

@rule
def describe_situation(observation, components, out):
    return put_one_hot(out, 0, observation[2], 2)

@rule
def describe_choice(observation, components, action, out):
    return put_one_hot(out, 0, action, 2)

KNOWLEDGE = Knowledge(
    features=ScorerFeatures(lambda ruleset: np.zeros(1), describe_situation, describe_choice),
    folder=Path(__file__).parent,
)
ALWAYS_BARGAINS = Knowledge(bargain=lambda appraiser, state, offers: 0)
ALWAYS_HAGGLES = Knowledge(trader=object())
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    def offer(name):
        info = tmp_path / "poker_lore-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: poker_lore\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[planets_agents.knowledge]\n{GAME} = {name}\n")
        (tmp_path / "poker_lore.py").write_text(SOURCE)
        monkeypatch.syspath_prepend(tmp_path)
        knowledge_of.cache_clear()

    yield offer
    knowledge_of.cache_clear()
    sys.modules.pop("poker_lore", None)


def test_an_added_game_brings_features_and_a_baseline(install, tmp_path):
    install("poker_lore:KNOWLEDGE")
    save_policy(tmp_path / "baseline-v0" / f"{GAME}.safetensors", GAME, 0)
    assert match(GAME, ["baseline", "random"], 2).games == 2
    games = pe.Batch(GAME, 1)
    _, choices = Featurizer(games.ruleset)(games.observations, *legal_pairs(games.masks))
    assert np.array_equal(choices, np.eye(2))


@pytest.mark.parametrize(
    ("name", "cause"), [("poker_lore:np", "not a Knowledge"), ("poker_lore:LOST", "AttributeError")]
)
def test_a_broken_entry_point_is_named(install, name, cause):
    install(name)
    with pytest.raises(pe.InvalidInput, match=f"'{name}': .*{cause}"):
        make_agent("greedy", pe.ruleset(GAME))


@pytest.mark.parametrize("knowledge", ["ALWAYS_BARGAINS", "ALWAYS_HAGGLES"])
def test_a_bargain_needs_to_know_when_a_trade_is_open(install, knowledge):
    install(f"poker_lore:{knowledge}")
    with pytest.raises(pe.InvalidInput, match="needs an `is_trading`"):
        make_agent("greedy", pe.ruleset(GAME))


@pytest.mark.parametrize("name", ["mission_planets", "mission_planets-v1"])
def test_the_first_legal_closing_action_leads_to_a_deal(name):
    position = {"rolled": True, "hands": {0: ["ice"], 1: ["fuel"]}}
    game = pe.Game.from_position(name, position, skip_forced=False)
    trade = knowledge_of(game.ruleset.engine).trade_actions(game.ruleset)
    for action in "give:ice", "want:fuel":
        assert game.action_id(action) in trade.drafting
        game.step(action)
    while closing := [action for action in trade.closing if action in game.legal_actions()]:
        assert (closing[0] in trade.accepting) == (game.to_act == 1)
        game.step(closing[0])
    assert game.view(0).hand == {"fuel": 1}


def test_a_game_without_trade_has_no_such_actions():
    for rules in map(pe.ruleset, ("space_pirates", GAME)):
        assert knowledge_of(rules.engine).trade_actions(rules) is None


def test_make_agent_takes_settings_and_binds():
    assert make_agent("expert:depth=2").depth == 2
    with pytest.raises(pe.InvalidInput, match="no baseline for kuhn_poker"):
        make_agent("baseline", pe.ruleset(GAME))
