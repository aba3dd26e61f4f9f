"""Space Pirates: the components, a turn, rope bridges and the end."""

from collections import Counter

import pytest
from tabletop import happened, legal, pirates, play, table, targets

import planets_env as pe

PLANETS = {f"p{number}" for number in range(1, 21)}
POWERS = ["fuel", "spaceship", "asteroid"]
AROUND_P6 = {"p1", "p2", "p11", "p12"}


def only(*stocked):
    return sorted(PLANETS - set(stocked))


def test_the_default_board_has_twenty_planets_five_colors_and_ten_bridges():
    board = table(pe.Game("space_pirates")).board
    assert set(board.places) == PLANETS | {"harbor"}
    assert board.die == ("red", "yellow", "green", "blue", "purple", "asteroid")
    assert (len(board.paths), len(board.bridges)) == (40, 10)


def test_two_to_four_play_and_two_by_default():
    assert pe.Game("space_pirates").players == 2
    assert pe.Game("space_pirates", players=4).players == 4
    for players in (1, 5):
        with pytest.raises(pe.InvalidInput, match="players"):
            pe.Game("space_pirates", players=players)


def test_one_treasure_is_dealt_at_random_to_each_planet():
    first, second = (table(pe.Game("space_pirates", seed)).treasures for seed in (0, 1))
    assert set(first) == PLANETS
    assert Counter(first.values()) == {
        "plain": 8,
        "spaceship": 3,
        "fuel": 3,
        "asteroid": 3,
        "bang": 3,
    }
    assert first != second


def test_ships_start_in_the_harbor_and_turns_go_by_rising_seat_from_seat_0():
    game = pe.Game("space_pirates", players=3)
    assert (table(game).ships, game.to_act) == (("harbor",) * 3, 0)
    game = pirates(*["asteroid"] * 4, players=3)
    assert [play(game, "wait").to_act for _ in range(3)] == [1, 2, 0]


def test_ships_may_fly_back_to_the_harbor_which_has_no_treasure_and_no_battles():
    game = play(pirates("red", ships={0: "p1"}), "fly:harbor")
    assert table(game).ships == ("harbor", "harbor")
    assert (game.scores, game.to_act, table(game).battle) == ((0, 0), 1, None)


def test_a_ship_flies_along_a_path_of_the_rolled_color():
    game = pirates("green")
    assert legal(game) == {"fly:p3"}
    assert table(play(game, "fly:p3")).ships == ("p3", "harbor")


def test_several_paths_of_one_color_may_leave_a_place():
    assert legal(pirates("red", ships={0: "p6"})) == {"fly:p11", "fly:p12"}


def test_a_turn_is_one_roll_and_exactly_one_action():
    game = play(pirates("green", "blue"), "fly:p3")
    assert (game.to_act, game.turns, table(game).roll) == (1, 2, "blue")


@pytest.mark.parametrize("roll", ["asteroid", "yellow"])
def test_a_player_waits_on_an_asteroid_or_without_a_path_of_the_color(roll):
    game = pirates(roll, ships={0: "p6"})
    assert legal(game) == {"wait"}
    play(game, "wait")
    assert (table(game).ships[0], game.scores, game.to_act) == ("p6", (0, 0), 1)


def test_a_player_who_can_fly_may_wait_only_under_may_stay():
    assert legal(pirates("red", empty=["p1"])) == {"fly:p1"}
    assert legal(pirates("red", may_stay=True)) == {"fly:p1", "wait"}


def test_fuel_takes_a_stuck_ship_along_any_path():
    game = pirates("yellow", ships={0: "p6"}, hands={0: ["fuel"]}, treasures={"p11": "plain"})
    assert legal(game) == {"wait"} | {f"refuel:{place}" for place in AROUND_P6}
    seen = table(play(game, "refuel:p11"))
    assert (seen.ships[0], seen.hands[0], seen.used[0]) == ("p11", {"plain": 1}, {"fuel": 1})


def test_a_spaceship_takes_a_stuck_ship_to_any_other_planet():
    game = pirates("yellow", ships={0: "p6"}, hands={0: ["spaceship"]})
    assert targets(game, "warp") == PLANETS - {"p6"}
    seen = table(play(game, "warp:p17"))
    assert (seen.ships[0], seen.used[0]) == ("p17", {"spaceship": 1})


def test_an_asteroid_treasure_dodges_an_asteroid_along_any_path():
    game = pirates("asteroid", ships={0: "p6"}, hands={0: ["asteroid"]})
    assert targets(game, "dodge") == AROUND_P6
    seen = table(play(game, "dodge:p2"))
    assert (seen.ships[0], seen.used[0]) == ("p2", {"asteroid": 1})


@pytest.mark.parametrize(
    ("roll", "empty", "kinds"),
    [
        ("asteroid", [], {"wait", "dodge"}),
        ("yellow", [], {"wait", "refuel", "warp"}),
        ("red", ["p11", "p12"], {"fly", "refuel", "warp"}),
        ("red", ["p11"], {"fly"}),
        ("red", [], {"fly"}),
    ],
)
def test_powers_are_for_a_player_whom_no_flight_takes_to_a_treasure(roll, empty, kinds):
    game = pirates(roll, ships={0: "p6"}, hands={0: POWERS}, empty=empty)
    assert {name.partition(":")[0] for name in legal(game)} == kinds


def test_a_power_may_lead_to_an_empty_place():
    game = pirates("purple", ships={0: "p1"}, hands={0: POWERS}, empty=["p2"])
    assert {"refuel:p2", "refuel:harbor", "warp:p2"} <= legal(game)


def test_whoever_arrives_takes_the_treasure_and_keeps_it_face_down():
    seen = table(play(pirates("red", treasures={"p1": "bang"}), "fly:p1"))
    assert (seen.hands[0], seen.used[0], seen.scores) == ({"bang": 1}, {}, (1, 0))
    assert "p1" not in seen.treasures


def test_each_power_works_once():
    game = pirates(*["asteroid"] * 3, hands={0: ["asteroid"]}, empty=["p1"])
    assert legal(play(game, "dodge:p1", "wait")) == {"wait"}


@pytest.mark.parametrize(("advanced", "score"), [(False, 1), (True, 0)])
def test_a_used_treasure_scores_in_the_simple_mode_only(advanced, score):
    game = pirates("asteroid", hands={0: ["asteroid"]}, empty=["p1"], advanced=advanced)
    assert game.scores == (1, 0)
    assert play(game, "dodge:p1").scores == (score, 0)


def test_only_the_advanced_mode_has_bridges():
    assert targets(pirates("yellow", ships={0: "p6"}), "bridge") == set()
    game = pirates("yellow", ships={0: "p6"}, advanced=True)
    assert targets(game, "bridge") == {"p7", "p10", "p13"}


def test_a_bridge_is_for_a_stuck_player():
    assert not targets(pirates("red", ships={0: "p6"}, advanced=True), "bridge")
    assert targets(pirates("red", ships={0: "p6"}, empty=["p11", "p12"], advanced=True), "bridge")


@pytest.mark.parametrize("option", [True, False])
def test_bridges_are_open_on_an_asteroid_roll_unless_switched_off(option):
    keys = {"ships": {0: "p6"}, "advanced": True} | (
        {} if option else {"bridge_in_asteroids": False}
    )
    assert bool(targets(pirates("asteroid", **keys), "bridge")) == option
    assert targets(pirates("yellow", **keys), "bridge")


def test_a_pirate_crosses_on_foot_and_takes_the_treasure_while_the_ship_stays():
    seen = table(play(pirates("yellow", ships={0: "p6"}, advanced=True), "bridge:p7"))
    assert (seen.ships[0], seen.pirates[0], seen.scores) == ("p6", "p7", (1, 0))


def test_a_bridge_may_lead_to_an_empty_planet():
    game = pirates("yellow", ships={0: "p6"}, empty=["p7"], advanced=True)
    assert table(play(game, "bridge:p7")).pirates[0] == "p7"


def test_walking_back_takes_the_next_turn_with_no_roll_no_choice_and_no_battle():
    game = pirates("yellow", "blue", "red", ships={0: "p6", 1: "p1"}, advanced=True)
    play(game, "bridge:p7", "fly:p6")
    assert [event.kind for event in game.events] == ["fly", "walk_back", "roll"]
    seen = table(game)
    assert (seen.ships, seen.pirates, seen.battle) == (("p6", "p6"), (None, None), None)
    assert (game.turns, game.to_act, seen.roll) == (4, 1, "red")


def test_the_game_ends_with_the_last_treasure_and_the_most_points_win():
    game = pirates("red", empty=only("p1"), hands={1: ["plain"]}, used={1: ["fuel"]})
    assert not game.done
    play(game, "fly:p1")
    assert (game.done, game.truncated, game.scores, game.winners) == (True, False, (1, 2), (1,))
    assert not happened(game, "roll")
    assert game.rewards == (-1, 1)


def test_tied_leaders_share_the_win():
    game = play(pirates("red", empty=only("p1"), hands={2: ["plain"]}, players=3), "fly:p1")
    assert (game.winners, game.rewards) == ((0, 2), (0.25, -0.5, 0.25))


def test_after_max_rounds_the_game_is_truncated_with_no_winner():
    assert pe.ruleset("space_pirates").options.max_rounds == 500
    game = pirates(*["asteroid"] * 4, hands={0: ["plain"]}, max_rounds=2)
    assert not play(game, "wait", "wait", "wait").done
    play(game, "wait")
    assert (game.truncated, game.winners, game.rewards, game.turns) == (True, (), (0, 0), 4)


def test_walking_back_can_be_the_last_turn_of_the_last_round():
    game = pirates("asteroid", ships={1: "p6"}, pirates={1: "p7"}, advanced=True, max_rounds=1)
    assert play(game, "wait").truncated


def test_the_last_treasure_wins_in_the_very_last_turn():
    game = play(pirates("red", turn=1, empty=only("p1"), max_rounds=1), "fly:p1")
    assert (game.truncated, game.winners) == (False, (1,))


def test_forced_decisions_are_skipped_except_each_seats_first():
    game = pirates("asteroid", "asteroid", "asteroid", "red", ships={1: "p6"}, skip_forced=True)
    assert (play(game, "wait").turns, legal(game)) == (2, {"wait"})
    assert (play(game, "wait").turns, legal(game)) == (4, {"fly:p11", "fly:p12"})
