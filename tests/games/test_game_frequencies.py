"""Every die, duel, shuffle and blind pick has the odds that the rules give it."""

from itertools import product

import pytest
from corpus import editable
from odds import assert_odds, evenly
from tabletop import MAP, happened, mission, pirates, play, table

import planets_env as pe

TRIALS = 2000
PIPS = range(1, 7)
FACES = ("red", "yellow", "green", "blue", "purple", "asteroid")


def trials(game, *actions):
    """The same actions from the same position, with other dice each time."""
    for seed in range(TRIALS):
        twin, state = editable(game)
        state.seed = seed
        yield play(twin, *actions)


def deals(name, **rules):
    ruleset = pe.ruleset(name, **rules)
    return (table(pe.Game(ruleset, seed)) for seed in range(TRIALS))


def test_the_odds_check_notices_a_die_that_is_a_little_off():
    with pytest.raises(AssertionError):
        assert_odds([6] * 100 + [*PIPS] * 320, evenly(PIPS))


def test_the_color_die_follows_its_faces():
    board = pe.ruleset("space_pirates").rules["board"] | {"die": [*FACES, "red", "red"]}
    assert_odds((seen.roll for seen in deals("space_pirates")), evenly(FACES))
    rolls = (seen.roll for seen in deals("space_pirates", board=board))
    assert_odds(rolls, evenly(FACES) | {"red": 3})


def test_within_a_game_turn_dice_are_fair_and_independent_across_seats_and_rounds():
    game = pe.Game("space_pirates", may_stay=True, skip_forced=False, max_rounds=TRIALS)
    rolls = [table(play(game, "wait")).roll for _ in range(2 * TRIALS - 1)]
    for gap in (1, 2):
        assert_odds(zip(rolls, rolls[gap:], strict=False), evenly(product(FACES, FACES)))


def test_any_treasure_may_lie_on_the_first_and_the_last_planet():
    dealt = [seen.treasures for seen in deals("space_pirates")]
    for planet in ("p1", "p20"):
        mix = {"plain": 8, "spaceship": 3, "fuel": 3, "asteroid": 3, "bang": 3}
        assert_odds((treasures[planet] for treasures in dealt), mix)


def test_battle_dice_are_fair_and_independent():
    battles = trials(pirates("red", ships={1: "p1"}), "fly:p1")
    assert_odds((table(game).battle[2:] for game in battles), evenly(product(PIPS, PIPS)))


def test_a_steal_picks_uniformly_among_the_face_down_treasures():
    hands = {1: ["plain", "plain", "fuel", "bang"]}
    steals = trials(pirates("red", ships={1: "p1"}, dice=[6, 1], hands=hands), "fly:p1", "hold")
    assert_odds((min(table(game).hands[0]) for game in steals), {"plain": 2, "fuel": 1, "bang": 1})


def test_the_starter_the_map_and_the_deck_are_dealt_fairly():
    dealt = [(seen.to_act, seen.tiles, seen.deck) for seen in deals("mission_planets", players=5)]
    assert_odds((starter for starter, _, _ in dealt), evenly(range(5)))
    space_cards = pe.ruleset("mission_planets").options.universe.space_cards | {"fuel": 5}
    for end in (0, -1):
        assert_odds((tiles[end] for _, tiles, _ in dealt), evenly(MAP))
        assert_odds((deck[end] for _, _, deck in dealt), space_cards)


def test_the_roulettes_die_is_fair():
    assert_odds((table(game).roll for game in trials(mission(), "end_turn")), evenly(PIPS))


def test_the_black_holes_die_is_fair():
    games = trials(mission("black_hole"), "play:black_hole")
    assert_odds((happened(game, "black_hole")[0].details["die"] for game in games), evenly(PIPS))


def test_each_owner_is_as_likely_to_receive_the_toll():
    bases = {seat: ["gas"] for seat in (1, 2, 4)}
    games = trials(mission("gas", "gas", ships={0: "gas"}, bases=bases, players=5), "found")
    assert_odds((table(game).toll_owner for game in games), evenly(bases))


def test_a_duel_is_even_and_the_lost_card_is_drawn_uniformly():
    game = mission("gas", "gas", "ice", "ice", "meteorite", ships={0: "gas"}, bases={1: ["gas"]})
    lost = (tuple(table(game).hands[1]) for game in trials(game, "found", "fight"))
    assert_odds(lost, {(): 3, ("ice",): 2, ("meteorite",): 1})


def test_an_invasion_succeeds_three_times_in_eight():
    games = trials(mission("alien_invasion", bases={1: ["gas"]}), "invade:gas")
    assert_odds((table(game).bases[1] for game in games), {(): 3, ("gas",): 5})
