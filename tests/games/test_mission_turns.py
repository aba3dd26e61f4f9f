"""Mission Planets: the components, the set-up, the roulette, moving and discarding."""

from collections import Counter

import pytest
from tabletop import MAP, happened, legal, mission, play, table, targets

import planets_env as pe

PLANET_CARDS = ["fire", "ice", "water", "sand", "gas", "new_earth"]
SPACE_TILES = {f"space_{number}" for number in range(1, 7)}
AROUND_SPACE_1 = {"fire_3", "ice_3", "space_3"}
ROULETTE = [
    "start", "fire", "ice", "+1", "water", "sand", "fire", "+2", "gas",
    "ice", "+1", "water", "sand", "fire", "+1", "ice", "new_earth", "+1",
]  # fmt: skip


def spin(pips, *hand, cell=0, **keys):
    return mission(*hand, rolled=False, turn_dice=[pips], astronauts={0: cell}, **keys)


def test_two_to_six_play_and_two_by_default():
    assert pe.Game("mission_planets").players == 2
    assert pe.Game("mission_planets", players=6).players == 6
    for players in (1, 7):
        with pytest.raises(pe.InvalidInput, match="players"):
            pe.Game("mission_planets", players=players)


def test_the_nineteen_tiles_are_shuffled_anew_each_game():
    first, second = (table(pe.Game("mission_planets", seed)).tiles for seed in (0, 1))
    assert sorted(first) == sorted(second) == sorted(MAP)
    assert first != second


def test_tiles_touch_as_hexagons_in_rows_of_3_4_5_4_3():
    neighbors = table(mission()).neighbors
    assert set(neighbors["fire_1"]) == {"fire_2", "ice_1", "ice_2"}
    assert set(neighbors["water_1"]) == {"ice_1", "water_2", "sand_1"}
    assert set(neighbors["sand_2"]) == {
        "water_2", "space_2", "sand_1", "space_4", "gas", "new_earth"
    }  # fmt: skip
    assert sum(map(len, neighbors.values())) == 2 * (42 - 6)


def test_the_alien_tile_is_never_entered_or_crossed():
    game = mission(ships={0: "space_2"}, jumps=2)
    assert targets(game, "jump") == {"ice_2", "ice_3", "water_2", "sand_2", "space_4"}
    distance = game.view(0).observation[game.observation_layout["distance"]]
    assert distance[table(game).universe.tile_numbers["space_3"]] == 3


def test_starting_hands_come_out_of_the_bank_and_the_deck():
    seen = table(pe.Game("mission_planets", players=3))
    assert seen.hands == ({"ice": 1, "fire": 1, "sand": 1, "water": 1, "fuel": 1},) * 3
    assert seen.astronauts == (0, 0, 0)
    assert seen.bank == {"fire": 9, "ice": 9, "water": 9, "sand": 9, "gas": 12, "new_earth": 12}
    assert Counter(seen.deck) == {
        "fuel": 7, "extra_planet": 4, "black_hole": 3, "hidden_base": 2, "terraforming": 2,
        "alien_invasion": 2, "meteorite": 1,
    }  # fmt: skip


def test_the_deck_is_shuffled_and_face_down():
    first, second = (pe.Game("mission_planets", seed) for seed in (0, 1))
    assert table(first).deck != table(second).deck
    assert first.view(0).deck == (None,) * 22


@pytest.mark.parametrize("seed", range(4))
def test_from_the_highest_roll_onward_ships_go_on_free_space_tiles_then_turns_begin(seed):
    game = pe.Game("mission_planets", seed, players=3, skip_forced=False, max_rounds=1)
    starter, free = happened(game, "roll_off")[0].seat, set(SPACE_TILES)
    order = [(starter + steps) % 3 for steps in range(3)]
    for seat in order:
        assert (game.to_act, game.turns, legal(game)) == (seat, 0, {f"place:{t}" for t in free})
        play(game, f"place:{min(free)}")
        free.remove(table(game).ships[seat])
    for seat in order:  # The round counts from the starter, and so ends with the third turn.
        assert game.to_act == seat
        play(game, "end_turn")
    assert game.truncated


def test_later_ships_share_tiles_freely():
    game = play(mission(ships={1: "space_3"}, jumps=1), "jump:space_3")
    assert table(game).ships == ("space_3", "space_3")


@pytest.mark.parametrize(("cell", "gift"), list(enumerate(ROULETTE)))
def test_each_cell_of_the_roulette_gives_its_cards(cell, gift):
    seen = table(spin(4, cell=(cell - 4) % 18, deck=["meteorite", "fuel"]))
    drawn = {"start": {}, "+1": {"meteorite": 1}, "+2": {"meteorite": 1, "fuel": 1}}
    assert (seen.astronauts[0], seen.hands[0]) == (cell, drawn.get(gift, {gift: 1}))


@pytest.mark.parametrize(("cell", "pips", "jumps"), [(15, 2, 0), (15, 3, 1), (15, 4, 1), (0, 6, 0)])
def test_passing_start_or_landing_on_it_gives_one_free_jump(cell, pips, jumps):
    assert table(spin(pips, cell=cell)).jumps == jumps


def test_an_empty_pile_gives_nothing():
    assert table(spin(1, hands={1: ["fire"] * 12})).hands[0] == {}


@pytest.mark.parametrize("left", [0, 1])
def test_an_empty_deck_gives_nothing(left):
    everything = table(mission()).deck
    assert table(spin(6, cell=1, hands={1: everything[left:]})).hand_sizes[0] == left


def test_actions_come_in_any_order_and_number_until_end_turn():
    game = mission("fuel", "fuel", "fire", "extra_planet", jumps=1)
    play(game, "play:fuel", "jump:ice_3", "extra:fire", "jump:fire_2", "found")
    play(game, "play:fuel", "jump:fire_1")
    assert (game.to_act, game.turns, legal(game)) == (0, 1, {"end_turn"})
    assert (play(game, "end_turn").to_act, game.turns) == (1, 2)


def test_a_jump_goes_to_a_touching_tile_and_uses_one_available_jump():
    assert not targets(mission(), "jump")
    game = mission(jumps=1)
    assert targets(game, "jump") == AROUND_SPACE_1
    assert table(play(game, "jump:ice_3")).ships[0] == "ice_3"
    assert not targets(game, "jump")


def test_unused_jumps_lapse_with_the_turn():
    game = mission(jumps=2, turn_dice=[1, 1])
    assert not targets(play(game, "end_turn"), "jump")
    assert not targets(play(game, "end_turn"), "jump")


def test_passing_over_or_stopping_on_a_planet_costs_no_toll():
    game = play(mission("gas", jumps=2, bases={1: ["ice_3", "ice_2"]}), "jump:ice_3", "jump:ice_2")
    assert (table(game).phase, table(game).hands[0]) == ("act", {"gas": 1})


def test_fuel_is_one_jump_to_be_made_at_once():
    game = play(mission("fuel", "fuel", jumps=1), "play:fuel")
    assert legal(game) == {f"jump:{tile}" for tile in AROUND_SPACE_1}
    assert table(play(game, "jump:ice_3")).jumps == 1


@pytest.mark.parametrize(("owner", "spare"), [(0, 2), (1, 0)])
def test_with_a_base_on_gas_each_fuel_leaves_a_second_jump_for_later(owner, spare):
    game = mission("fuel", "fuel", bases={owner: ["gas"]})
    play(game, "play:fuel", "jump:ice_3", "play:fuel", "jump:ice_2")
    assert table(game).jumps == spare
    assert "end_turn" in legal(game)


def test_played_cards_go_to_the_bottom_of_the_deck():
    game = play(mission("fuel", "extra_planet"), "extra:gas", "play:fuel")
    assert table(game).deck[-2:] == ("extra_planet", "fuel")


def test_three_equal_planet_cards_buy_one_jump_to_be_made_at_once():
    game = mission(*["ice"] * 3, *["fire"] * 2, *["fuel"] * 3, bases={0: ["gas"]})
    assert targets(game, "spend") == {"ice"}
    assert legal(play(game, "spend:ice")) == {f"jump:{tile}" for tile in AROUND_SPACE_1}
    seen = table(play(game, "jump:ice_3"))
    assert (seen.bank["ice"], seen.jumps, seen.bases[0]) == (12, 0, ("gas",))
    assert "found" not in legal(game)


def test_after_spending_a_base_may_be_founded_with_two_more_cards():
    game = play(mission(*["ice"] * 5), "spend:ice", "jump:ice_3", "found")
    assert (table(game).bases[0], table(game).hands[0]) == (("ice_3",), {})


@pytest.mark.parametrize(
    ("actions", "may_found"),
    [
        ([], False),
        (["spend:gas", "jump:ice_2"], False),
        (["jump:ice_2"], True),
        (["play:fuel", "jump:ice_2"], True),
        (["play:black_hole", "warp:ice_1"], True),
        (["end_turn", "end_turn"], True),
    ],
)
def test_without_found_after_spend_it_takes_another_move_or_turn(actions, may_found):
    hand = ["ice"] * 5 + ["gas"] * 3 + ["fuel", "black_hole"]
    game = mission(*hand, jumps=1, dice=[2], turn_dice=[1, 1], found_after_spend=False)
    assert ("found" in legal(play(game, "spend:ice", "jump:ice_3", *actions))) == may_found


def test_a_black_hole_that_leads_to_the_same_planet_does_not_lift_that_bar():
    hand = ["gas"] * 5 + ["black_hole"]
    game = mission(*hand, ships={0: "sand_1"}, dice=[5], found_after_spend=False)
    assert "found" not in legal(play(game, "spend:gas", "jump:gas", "play:black_hole", "warp:gas"))


@pytest.mark.parametrize(("pips", "kind"), list(enumerate(PLANET_CARDS, 1)))
def test_the_black_holes_die_names_a_kind_and_the_player_picks_the_planet(pips, kind):
    game = play(mission("black_hole", dice=[pips]), "play:black_hole")
    planets = [tile for tile in MAP if tile.startswith(kind)]
    assert legal(game) == {f"warp:{planet}" for planet in planets}
    assert table(play(game, f"warp:{planets[-1]}")).ships[0] == planets[-1]


@pytest.mark.parametrize(
    ("here", "pips", "choices"), [("fire_2", 1, {"fire_1", "fire_3"}), ("gas", 5, {"gas"})]
)
def test_the_black_hole_leads_to_another_planet_unless_there_is_none(here, pips, choices):
    game = play(mission("black_hole", ships={0: here}, dice=[pips]), "play:black_hole")
    assert targets(game, "warp") == choices


def test_extra_planet_takes_any_one_card_that_the_bank_has():
    game = mission("extra_planet", hands={1: ["gas"] * 12})
    assert targets(game, "extra") == set(PLANET_CARDS) - {"gas"}
    seen = table(play(game, "extra:new_earth"))
    assert (seen.hands[0], seen.bank["new_earth"]) == ({"new_earth": 1}, 11)


def test_above_seven_cards_a_player_discards_one_at_a_time_after_end_turn():
    game = mission(*["ice"] * 8, "meteorite", turn_dice=[1])
    assert not targets(game, "discard")
    assert legal(play(game, "end_turn")) == {"discard:ice", "discard:meteorite"}
    assert play(game, "discard:meteorite").to_act == 0
    seen = table(play(game, "discard:ice"))
    assert (seen.to_act, seen.hands[0]) == (1, {"ice": 7})
    assert (seen.bank["ice"], seen.deck[-1]) == (5, "meteorite")


@pytest.mark.parametrize(("limit", "to_act"), [(2, 1), (1, 0)])
def test_the_hand_limit_is_an_option(limit, to_act):
    assert play(mission("ice", "gas", hand_limit=limit), "end_turn").to_act == to_act


def test_the_limit_applies_only_at_the_end_of_ones_own_turn():
    seen = table(play(mission(hands={1: ["ice"] * 9}, turn_dice=[1]), "end_turn"))
    assert (seen.to_act, seen.phase, seen.hand_sizes[1]) == (1, "act", 10)
