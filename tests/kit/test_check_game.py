"""`check_game` passes sound games, and names the fault of broken ones."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from corpus import every_ruleset

import planets_env as pe
from planets_agents.bots import GreedyBot
from planets_env import kit

CAUSES = {
    "previewed_card": "leaks it (features: showdown)",
    "previewed_dice": "reads future dice (features: showdown)",
    "previewed_by_playing": "observing changes the game",
    "unwritten_previews": "go together",
    "same_names": "two actions have the same name",
    "no_action": "`allow_actions` allows nothing",
    "out_of_bounds": "the state field bet is outside",
    "endless": "a turn never ends",
    "own_dice": "another state when it is played again (state fields: draws)",
    "high_feature": "outside the declared bounds (features: first)",
    "seen_card": "leaks it (features: card)",
    "seen_dice": "reads future dice (features: first)",
    "unconcealed": "gets the secret rival_card right",
    "announced": "the first view of seat 0 gives away",
    "noted": "something hidden that no event tells it (state fields: leader)",
    "inconstant": "leader is declared constant",
    "seed_read": "leads to an unlisted position",
    "turn_die_twice": "a successor of probability 0.500 that came up in",
    "forgetful": "`perfect_recall` is declared",
    "unsampled": "samples: InvalidInput: Impossible position: a seat has no card",
    "redealt": "`sample_hidden` changes what the seat knows",
    "reshuffled": "`reshuffle` changes what seat 1 knows",
    "unfinished": "`finish` must call `end_game`",
    "generous": "do not sum to zero",
    "unbounded": "pass `max_payoff`",
    "peeking": "`heuristic` reads what the seat to act does not know",
    "unsaved": "what is not saved (state fields: shown)",
    "mute": "words: KeyError",
}


@every_ruleset
def test_our_games_pass(ruleset):
    kit.check_game(ruleset.id, choose=GreedyBot().act, **ruleset.rules)


def test_pig_passes():
    kit.check_game("pig", decisions=300, players=[2, 6], goal=20)


@pytest.fixture
def verdicts():
    command = [sys.executable, Path(__file__).with_name("broken_games.py")]
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    return json.loads(subprocess.check_output(command, env=environment))


def test_each_broken_game_fails_for_its_own_fault(verdicts):
    assert verdicts.pop("sound") is verdicts.pop("sound_previews") is None
    assert verdicts.keys() == CAUSES.keys()
    assert {name: said for name, said in verdicts.items() if CAUSES[name] not in str(said)} == {}


def test_a_failure_holds_its_position():
    with pytest.raises(kit.BrokenGame, match=r"Action 7 is outside.*\n.*seed 0, after") as caught:
        kit.check_game("kuhn_poker", choose=lambda view: 7)
    assert not caught.value.game.done


@pytest.mark.parametrize("settings", [{"decisions": 0}, {"players": 3}, {"colour": "red"}])
def test_bad_settings_are_not_blamed_on_the_game(settings):
    with pytest.raises(pe.InvalidInput, match=next(iter(settings))):
        kit.check_game("kuhn_poker", **settings)
