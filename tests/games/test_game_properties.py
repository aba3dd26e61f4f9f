"""What holds in every position of every game, whatever the options."""

import random

import numpy as np
import pytest
from corpus import (
    RULESETS,
    choose,
    every_game,
    every_ruleset,
    from_each_phase,
    kind_of,
    phase_of,
    positions,
)
from invariants import check_batch, check_states, records

import planets_env as pe

BATTLE_PHASES = {"move", "attack", "bang", "bang_after_hold", "answer_bang"}
PHASES = {
    "space_pirates": BATTLE_PHASES,
    "space_pirates_advanced": BATTLE_PHASES,
    "mission_planets": {
        "place", "act", "fuel_jump", "spend_jump", "warp", "toll", "give", "want", "answer",
        "partner", "discard",
    },
}  # fmt: skip


def rulesets_of(name):
    return [ruleset for ruleset in RULESETS if ruleset.id == f"{name}-v0"]


@every_game
def test_the_corpus_varies_every_option_and_player_count(name):
    options = [ruleset.options for ruleset in rulesets_of(name)]
    for option in type(options[0]).model_fields.keys() - {"board", "universe"}:
        assert len({getattr(each, option) for each in options}) > 1, option
    most = 6 if name == "mission_planets" else 4
    assert {each.players for each in options} == set(range(2, most + 1))


@every_game
def test_every_kind_of_action_and_every_phase_is_reached(name):
    rulesets = rulesets_of(name)
    names = rulesets[0].action_names
    finals = [game for ruleset in rulesets for game in positions(ruleset) if game.done]
    played = {kind_of(names[action]) for game in finals for action in game.history}
    assert played == set(map(kind_of, names)) - ({"bridge"} if name == "space_pirates" else set())
    reached = {phase_of(game) for ruleset in rulesets for game in from_each_phase(ruleset)}
    assert reached == PHASES[name] | {"over"}
    assert {game.truncated for game in finals} == {False, True}


@every_ruleset
def test_invariants_hold_and_scores_equal_a_recount(ruleset):
    games = positions(ruleset)
    points = check_states(ruleset, records(ruleset, [game.state_bytes for game in games]))
    for game, recount in zip(games[::5], points[::5].tolist(), strict=True):
        assert list(game.scores) == recount


@every_ruleset
def test_invariants_hold_under_random_play_in_a_batch(ruleset):
    batch = pe.Batch(ruleset.id, 128, seed=1, **ruleset.rules)
    for _ in range(150):
        batch.step(batch.random_actions())
        check_batch(batch)


@every_game
@pytest.mark.parametrize("field", ["hand", "hand_size", "known", "winners"])
def test_the_invariants_notice_damage(name, field):
    ruleset = pe.ruleset(name)
    states = records(ruleset, [pe.Game(ruleset).state_bytes])
    check_states(ruleset, states)
    states[field].flat[0] += 1
    with pytest.raises(AssertionError):
        check_states(ruleset, states)


@every_ruleset
def test_an_action_is_accepted_exactly_when_its_mask_bit_is_set(ruleset):
    for game in from_each_phase(ruleset):
        mask = game.view(max(game.to_act, 0)).action_mask
        assert np.flatnonzero(mask).tolist() == game.legal_actions()
        assert mask.any() != game.done
        trial = game.clone()
        for action, allowed in enumerate(mask):
            if allowed:
                game.clone().step(action)
            else:
                with pytest.raises(pe.IllegalAction):
                    trial.step(action)
        assert np.array_equal(trial.state_bytes, game.state_bytes)


@every_game
def test_action_ids_and_bounds_do_not_depend_on_the_options(name):
    plain = pe.ruleset(name)
    for ruleset in rulesets_of(name):
        assert ruleset.action_names == plain.action_names
        assert np.array_equal(
            ruleset.observation.high[: plain.observation.size], plain.observation.high
        )


def test_a_starting_hand_that_wins_can_be_saved_while_ships_are_placed():
    universe = pe.ruleset("mission_planets").rules["universe"] | {"starting_hand": ["hidden_base"]}
    game = pe.Game("mission_planets", universe=universe, points_to_win=1)
    starter = game.to_act
    while not game.done:
        game = pe.Game.from_json(game.to_json())
        game.step(game.legal_actions()[0])
    assert (game.winners, game.turns) == ((starter,), 1)


def dealt_and_rolled(name, seed, play_seed):
    """The deal, and the die of each turn, in a game played at random."""
    game, rng = pe.Game(name, seed, players=3, skip_forced=False), random.Random(play_seed)
    seen = game.spectate()
    deal = (seen.tiles, seen.deck, game.to_act) if name == "mission_planets" else seen.treasures
    rolls = {}
    while not game.done and game.turns < 40:
        seen = game.spectate()
        rolls[seen.turns] = seen.roll
        game.step(choose(game, rng))
    return deal, rolls, game.history


@every_game
@pytest.mark.parametrize("seed", range(2))
def test_one_seed_deals_the_same_board_and_turn_dice_whatever_is_played(name, seed):
    deal, rolls, history = dealt_and_rolled(name, seed, 0)
    same_deal, same_rolls, other_history = dealt_and_rolled(name, seed, 1)
    shared = rolls.keys() & same_rolls.keys()
    assert (history != other_history, deal, len(shared) > 20) == (True, same_deal, True)
    assert all(rolls[turn] == same_rolls[turn] for turn in shared)
    other_deal, other_rolls, _ = dealt_and_rolled(name, seed + 1, 0)
    assert other_deal != deal
    assert any(rolls[turn] != other_rolls[turn] for turn in rolls.keys() & other_rolls.keys())
