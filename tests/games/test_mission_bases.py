"""Mission Planets: founding, tolls, attacks, points and the end."""

import pytest
from tabletop import happened, legal, mission, play, table, targets

import planets_env as pe

WIN, LOSE, TIE = [6, 1], [1, 6], [3, 3]
SEVEN_POINTS = ["new_earth", "water_1", "water_2"]
EIGHT_BASES = ["fire_1", "fire_2", "fire_3", "ice_1", "ice_2", "ice_3", "water_1", "sand_1"]


def toll(*spare, **keys):
    """Seat 0 has founded on `gas`, beside seat 1 unless told."""
    keys = {"ships": {0: "gas"}, "bases": {1: ["gas"]}} | keys
    return play(mission("gas", "gas", *spare, **keys), "found")


def test_a_base_costs_two_cards_of_the_planet():
    assert "found" not in legal(mission("ice", "fire", "fire", ships={0: "ice_1"}))
    seen = table(play(mission(*["ice"] * 3, ships={0: "ice_1"}), "found"))
    assert (seen.bases[0], seen.hands[0], seen.bank["ice"]) == (("ice_1",), {"ice": 1}, 11)
    assert seen.phase == "act"


def test_there_is_no_base_in_space_and_no_second_one_on_a_planet():
    cards = ["fire", "ice", "water", "sand", "gas", "new_earth"] * 2
    assert "found" not in legal(mission(*cards))
    assert "found" not in legal(mission(*cards, ships={0: "ice_1"}, bases={0: ["ice_1"]}))


def test_a_player_has_eight_bases_and_a_removed_one_may_be_founded_again():
    keys = {"ships": {0: "gas"}, "bases": {0: EIGHT_BASES}, "points_to_win": 20}
    game = mission("gas", "gas", "meteorite", **keys)
    assert "found" not in legal(game)
    assert "gas" in table(play(game, "meteorite:ice_1", "found")).bases[0]


def test_founding_beside_another_base_costs_a_toll_after_the_two_cards():
    game = toll("ice", "fuel")
    assert legal(game) == {"pay:ice", "pay:fuel", "fight"}
    seen = table(play(game, "pay:fuel"))
    assert (seen.hands, seen.bases) == (({"ice": 1}, {"fuel": 1}), (("gas",), ("gas",)))
    assert (seen.phase, seen.to_act) == ("act", 0)


@pytest.mark.parametrize(
    ("dice", "owner"), [([5, 2, 1], 1), ([2, 1, 5], 3), ([1, 4, 4, 2, 2, 6, 3], 2)]
)
def test_several_owners_roll_for_the_one_toll_before_the_choice_and_ties_roll_again(dice, owner):
    game = toll("ice", "ice", bases={seat: ["gas"] for seat in (1, 2, 3)}, dice=dice, players=4)
    assert table(game).toll_owner == owner
    seen = table(play(game, "pay:ice"))
    assert (seen.hands[0], seen.hands[owner], seen.phase) == ({"ice": 1}, {"ice": 1}, "act")


@pytest.mark.parametrize(("dice", "sizes"), [(WIN, (2, 0)), (LOSE, (1, 1))])
def test_a_fight_costs_nothing_on_a_win_and_a_card_on_a_loss_and_the_base_stands(dice, sizes):
    seen = table(play(toll("ice", "fuel", dice=dice), "fight"))
    assert (seen.hand_sizes, seen.bases[0], seen.phase) == (sizes, ("gas",), "act")


def test_in_a_duel_the_challenger_rolls_first_and_ties_roll_again():
    (duel,) = happened(play(toll(dice=[*TIE, *TIE, 2, 5]), "fight"), "duel")
    assert (duel.seat, duel.details) == (0, {"opponent": 1, "die": 2, "opponent_die": 5})


def test_a_founder_with_an_empty_hand_must_fight_with_nothing_to_lose():
    game = toll(dice=LOSE)
    assert legal(game) == {"fight"}
    seen = table(play(game, "fight"))
    assert (seen.hand_sizes, seen.bases[0]) == ((0, 0), ("gas",))


def test_a_meteorite_removes_every_base_on_any_planet_with_one():
    game = mission("meteorite", bases={0: ["gas", "ice_1"], 1: ["gas", "sand_1"]})
    assert targets(game, "meteorite") == {"gas", "ice_1", "sand_1"}
    seen = table(play(game, "meteorite:gas"))
    assert (seen.bases, seen.hands[0]) == ((("ice_1",), ("sand_1",)), {})


def test_attacks_need_their_card_and_an_invasion_an_opponents_base():
    bases = {0: ["gas", "ice_1"], 1: ["gas", "sand_1"]}
    assert legal(mission(bases=bases)) == {"end_turn"}
    assert targets(mission("alien_invasion", bases=bases), "invade") == {"gas", "sand_1"}


@pytest.mark.parametrize(("owners", "defender"), [((0, 1, 2, 3), 3), ((0, 1), 0), ((1, 2), 1)])
def test_the_first_owner_from_the_attacker_onward_defends_for_all(owners, defender):
    bases = {seat: ["gas"] for seat in owners}
    game = mission(turn=2, hands={2: ["alien_invasion"]}, bases=bases, players=4)
    duels = happened(play(game, "invade:gas"), "duel")
    assert {(duel.seat, duel.details["opponent"]) for duel in duels} == {(2, defender)}


@pytest.mark.parametrize(
    ("duels", "taken"),
    [([LOSE], False), ([WIN, WIN], True), ([WIN, LOSE, WIN], True), ([WIN, LOSE, LOSE], False)],
)
def test_the_first_alien_must_win_and_then_the_second_or_a_deciding_duel(duels, taken):
    dice = [pips for duel in duels for pips in duel]
    game = mission("alien_invasion", bases={s: ["gas"] for s in range(3)}, dice=dice, players=3)
    seen = table(play(game, "invade:gas"))
    assert len(happened(game, "duel")) == len(duels)
    assert seen.bases == (() if taken else ("gas",),) * 3
    assert (seen.to_act, seen.phase, seen.deck[-1]) == (0, "act", "alien_invasion")


@pytest.mark.parametrize(
    ("bases", "hand", "points"),
    [
        (["fire_1", "fire_2"], [], 2),
        (["fire_1", "fire_2", "fire_3"], [], 4),
        (["ice_1", "ice_2", "ice_3"], [], 4),
        (["water_1", "sand_2", "ice_3"], [], 3),
        (["water_1", "water_2"], [], 4),
        (["sand_1", "sand_2"], [], 4),
        (["gas"], [], 2),
        (["new_earth"], [], 3),
        ([], ["hidden_base", "hidden_base"], 2),
        (["ice_1"], ["terraforming"], 1),
        (["sand_1"], ["terraforming"], 2),
        (["sand_1", "sand_2"], ["terraforming"], 6),
        (["sand_1", "sand_2"], ["terraforming", "terraforming"], 8),
    ],
)
def test_points_are_bases_set_bonuses_and_secret_points(bases, hand, points):
    assert mission(bases={1: bases}, hands={1: hand}).scores == (0, points)


def test_a_lost_base_takes_its_point_and_its_bonus_with_it():
    game = mission("meteorite", bases={1: ["sand_1", "sand_2"]}, hands={1: ["terraforming"]})
    assert play(game, "meteorite:sand_1").scores == (0, 2)


@pytest.mark.parametrize("card", ["hidden_base", "terraforming"])
def test_scoring_cards_are_never_played_and_leave_a_hand_like_any_card(card):
    game = mission(card, bases={0: ["sand_1"]}, hand_limit=0)
    assert (legal(game), game.scores) == ({"end_turn", f"give:{card}"}, (2, 0))
    assert play(game, "end_turn", f"discard:{card}").view(0).scores[0] == 1
    for ending in (f"pay:{card}", "fight"):
        assert table(play(toll(card, dice=LOSE), ending)).hands == ({}, {card: 1})


def test_eight_points_in_ones_own_turn_win_at_once():
    game = mission("ice", "ice", ships={0: "ice_1"}, bases={0: SEVEN_POINTS}, players=3)
    assert not game.done
    assert (play(game, "found").winners, game.rewards) == ((0,), (1, -0.5, -0.5))


def test_more_than_enough_points_win_and_the_goal_is_an_option():
    assert toll(bases={}, points_to_win=1).winners == (0,)


def test_points_gained_out_of_turn_win_only_when_the_turn_comes_and_before_the_roll():
    game = toll("hidden_base", bases={1: ["gas", "new_earth", "ice_1", "fire_1"]})
    assert (play(game, "pay:hidden_base").scores[1], game.done) == (8, False)
    assert (play(game, "end_turn").winners, happened(game, "roll")) == ((1,), [])


def test_there_is_no_tie_however_many_points_the_others_have():
    game = toll(bases={1: [*SEVEN_POINTS, "ice_1"]}, points_to_win=2)
    assert (game.scores, game.winners) == ((2, 8), (0,))


def test_the_draw_can_win():
    game = mission(rolled=False, turn_dice=[3], deck=["hidden_base"], bases={0: SEVEN_POINTS})
    assert game.winners == (0,)


def test_a_trade_can_win():
    game = mission("ice", hands={1: ["hidden_base"]}, bases={0: SEVEN_POINTS})
    assert not play(game, "give:ice", "want:hidden_base", "propose", "accept").done
    assert play(game, "partner:+1").winners == (0,)


@pytest.mark.parametrize(("card", "won"), [("ice", True), ("hidden_base", False)])
def test_a_founding_counts_once_its_toll_is_settled(card, won):
    game = toll("ice", "hidden_base", bases={0: ["new_earth", "ice_1", "fire_1"], 1: ["gas"]})
    assert (game.scores[0], game.done) == (8, False)
    assert play(game, f"pay:{card}").done == won


def test_after_max_rounds_the_game_is_truncated_with_no_winner():
    assert pe.ruleset("mission_planets").options.max_rounds == 500
    game = mission(bases={0: SEVEN_POINTS}, turn_dice=[1, 1, 1], max_rounds=2)
    assert not play(game, *["end_turn"] * 3).done
    play(game, "end_turn")
    assert (game.truncated, game.winners, game.rewards) == (True, (), (0, 0))
