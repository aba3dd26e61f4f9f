"""`view.sample` deals whole games that fit what a seat knows.

That twins give the same samples is tested with the rest of the hidden information.
"""

import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from corpus import choose, every_ruleset, from_each_phase
from invariants import check_states, records
from odds import assert_odds, evenly
from tabletop import mission, pirates, play, table

import planets_env as pe

SAMPLES = 1500
FEW_TREASURES = {
    "die": ["red"],
    "paths": [["harbor", planet, "red"] for planet in "abcd"],
    "treasures": {"plain": 2, "fuel": 1, "bang": 1},
    "places": {"harbor": [0, 0], "a": [1, 0], "b": [0, 1], "c": [-1, 0], "d": [0, -1]},
}


def few_cards(**space_cards):
    universe = pe.ruleset("mission_planets").rules["universe"]
    return universe | {"starting_hand": [], "space_cards": space_cards}


def worlds(view):
    return (table(view.sample(seed)) for seed in range(SAMPLES))


@every_ruleset
def test_in_every_phase_a_sample_keeps_the_invariants_and_the_counted_cards(ruleset):
    samples = []
    for index, game in enumerate(from_each_phase(ruleset)):
        for view in map(game.view, range(game.players)):
            sample = view.sample(index)
            for known, hand in zip(view.hands, table(sample).hands, strict=True):
                assert Counter(known) <= Counter(hand)
            samples.append(sample)
        if game.done:
            assert (sample.scores, sample.winners) == (game.scores, game.winners)
    check_states(ruleset, records(ruleset, [sample.state_bytes for sample in samples]))


@every_ruleset
def test_a_sample_plays_on_by_the_rules_and_leaves_its_game_alone(ruleset):
    rng, states = random.Random(0), []
    for game in from_each_phase(ruleset):
        before = game.state_bytes
        sample = game.view(rng.randrange(game.players)).sample(1)
        while not sample.done and len(sample.history) < 15:
            states.append(play(sample, choose(sample, rng)).state_bytes)
        assert np.array_equal(game.state_bytes, before)
    check_states(ruleset, records(ruleset, states))


@pytest.mark.parametrize("name", ["space_pirates", "mission_planets"])
def test_the_seed_alone_decides_a_sample(name):
    view = pe.Game(name).view(0)
    first, again, *others = (view.sample(seed).to_json() for seed in (1, 1, 2, None, None))
    assert first == again
    assert len({first, *others}) == 4
    with pytest.raises(pe.InvalidInput, match="spectator"):
        pe.Game(name).spectate().sample(0)


def test_unseen_treasures_are_equally_likely_in_every_arrangement():
    game = pirates("red", board=FEW_TREASURES, hands={0: ["plain"], 1: ["bang"]}, empty=["a", "b"])
    dealt = ((*seen.hands[1], *seen.treasures.values()) for seen in worlds(game.view(0)))
    assert_odds(dealt, evenly(permutations(["plain", "fuel", "bang"])))


def test_a_stolen_treasure_stays_with_the_thief_in_the_losers_samples_only():
    keys = {"hands": {1: ["bang"]}, "ships": {1: "a"}, "dice": [6, 1], "players": 3}
    game = play(pirates("red", board=FEW_TREASURES, **keys), "fly:a", "hold")
    assert {min(seen.hands[0]) for seen in worlds(game.view(1))} == {"bang"}
    loot = (min(seen.hands[0]) for seen in worlds(game.view(2)))
    assert_odds(loot, {"plain": 2, "fuel": 1, "bang": 1})


def test_unseen_cards_are_equally_likely_in_every_order_and_played_ones_stay_put():
    universe = few_cards(fuel=1, black_hole=1, meteorite=1, extra_planet=1)
    game = play(mission("extra_planet", hands={1: ["fuel"]}, universe=universe), "extra:ice")
    dealt = ((*seen.hands[1], *seen.deck) for seen in worlds(game.view(0)))
    orders = permutations(["fuel", "black_hole", "meteorite"])
    assert_odds(dealt, evenly((*order, "extra_planet") for order in orders))


def toll_cards(*spare):
    """What an onlooker's samples say that the owner drew from a founder's hand."""
    keys = {"ships": {0: "gas"}, "bases": {1: ["gas"]}, "dice": [1, 6], "players": 3}
    game = play(mission("gas", "gas", *spare, universe=few_cards(fuel=1), **keys), "found", "fight")
    return [min(seen.hands[1]) for seen in worlds(game.view(2))]


def test_an_unseen_toll_card_is_any_of_the_founders():
    assert_odds(toll_cards("ice", "fire", "sand"), evenly(["ice", "fire", "sand"]))
    assert set(toll_cards("ice", "ice", "fire", "fuel")) == {"ice", "fire", "fuel"}


@pytest.mark.parametrize("founds", [False, True])
def test_no_sample_gives_the_player_in_turn_a_card_that_would_have_won(founds):
    keys = {"ships": {0: "gas"}, "bases": {0: ["ice_1"], 1: ["gas"]}, "points_to_win": 2}
    universe = few_cards(fuel=1, meteorite=1, hidden_base=2)
    game = mission("gas", "gas", "fuel", universe=universe, **keys)
    view = play(game, *["found"] * founds).view(1)
    held = (min(seen.hands[0].keys() - {"gas"}) for seen in worlds(view))
    assert_odds(held, evenly(["fuel", "meteorite"]))


@pytest.mark.parametrize("ended", [False, True])
def test_a_sample_fits_even_where_hardly_any_random_deal_does(ended):
    universe = few_cards(fuel=16, hidden_base=16, terraforming=16)
    hands = {1: ["terraforming"] * 12, 2: ["fuel"] * 15 + ["ice"]}
    keys = {"hands": hands, "bases": {2: ["sand_1"]}, "turn": 2, "points_to_win": 2, "players": 3}
    game = mission(universe=universe, **keys)
    if ended:
        game.forfeit()
    sample = game.view(0).sample(0)
    assert (sample.view(0), sample.scores[2]) == (game.view(0), 1)
    assert not ended or sample.scores == game.scores
    check_states(game.ruleset, records(game.ruleset, [sample.state_bytes]))


def test_samples_roll_fresh_dice_even_where_the_game_has_chosen_ones():
    view = mission("black_hole", turn_dice=[6], dice=[6]).view(0)
    for action, kind in (("end_turn", "roll"), ("play:black_hole", "black_hole")):
        events = (play(view.sample(seed), action).events for seed in range(SAMPLES))
        rolls = (event.details["die"] for each in events for event in each if event.kind == kind)
        assert_odds(rolls, evenly(range(1, 7)))
