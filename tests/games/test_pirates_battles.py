"""Space Pirates: battles, and who knows what."""

import pytest
from tabletop import counted, happened, legal, pirates, play, secrets_seen, table

ARMED = {0: ["bang"], 1: ["bang"]}


def battle(*dice, hands=None, **keys):
    """Seat 0 has flown to p1, where seat 1 lies."""
    hands = {0: ["plain"], 1: ["fuel"]} if hands is None else hands
    return play(pirates("red", ships={1: "p1"}, dice=dice, hands=hands, **keys), "fly:p1")


def winner(game):
    won, drawn = happened(game, "battle_won"), happened(game, "battle_drawn")
    assert len(won) + len(drawn) == 1
    assert (table(game).battle, game.turns) == (None, 2)
    return won[0].seat if won else None


def test_arriving_at_a_crewed_ship_starts_a_battle_and_the_attacker_rolls_first():
    assert table(battle(5, 2)).battle == (0, 1, 5, 2)


@pytest.mark.parametrize(
    ("roll", "power", "action"),
    [("asteroid", "asteroid", "dodge"), ("red", "fuel", "refuel"), ("red", "spaceship", "warp")],
)
def test_arriving_by_a_power_starts_a_battle_too(roll, power, action):
    game = pirates(roll, ships={1: "p2"}, empty=["p1"], hands={0: [power]})
    assert table(play(game, f"{action}:p2")).battle.defender == 1


def test_waiting_beside_an_opponent_starts_no_battle():
    assert not table(play(pirates("asteroid", ships={0: "p1", 1: "p1"}), "wait")).battle


@pytest.mark.parametrize(
    ("action", "ship", "pirate", "fights"),
    [
        ("fly:p2", "p2", None, True),
        ("bridge:p7", "p7", None, True),
        ("bridge:p7", "p8", "p7", True),
        ("bridge:p7", "p7", "p8", False),
    ],
)
def test_a_pirate_on_foot_fights_pirates_and_crewed_ships(action, ship, pirate, fights):
    on_foot = {1: pirate} if pirate else {}
    game = pirates("green", ships={0: "p6", 1: ship}, pirates=on_foot, empty=["p2"], advanced=True)
    assert bool(happened(play(game, action), "battle")) == fights


@pytest.mark.parametrize(("ship", "pirate"), [("p6", "p7"), ("p7", "p6")])
def test_a_ship_fights_neither_a_ship_without_crew_nor_a_pirate_on_foot(ship, pirate):
    game = pirates("blue", ships={0: "p1", 1: ship}, pirates={1: pirate}, advanced=True)
    assert not happened(play(game, "fly:p6"), "battle")


def test_with_several_opponents_the_arriving_player_must_pick_one_for_one_battle():
    game = pirates("red", turn=2, ships={1: "p1", 3: "p1"}, dice=[6, 1], players=4)
    assert legal(play(game, "fly:p1")) == {"attack:+1", "attack:+3"}
    assert table(play(game, "attack:+3")).battle == (2, 1, 6, 1)
    assert (winner(play(game, "hold")), table(game).turn_seat) == (2, 3)


@pytest.mark.parametrize(("dice", "behind"), [((5, 2), 1), ((2, 5), 0)])
def test_the_player_behind_chooses_and_after_a_hold_the_dice_decide(dice, behind):
    game = battle(*dice, hands=ARMED)
    assert (game.to_act, legal(game)) == (behind, {"bang", "hold"})
    assert winner(play(game, "hold")) == 1 - behind


def test_on_equal_rolls_the_attacker_chooses_then_the_defender_and_two_holds_draw():
    game = battle(3, 3)
    assert game.to_act == 0
    assert play(game, "hold").to_act == 1
    assert winner(play(game, "hold")) is None
    assert table(game).hands == ({"plain": 1}, {"fuel": 1})


def test_without_a_face_down_bang_hold_is_forced():
    assert legal(battle(1, 6, used={0: ["bang"]})) == {"hold"}
    assert winner(battle(1, 6, skip_forced=True)) == 1


@pytest.mark.parametrize(
    ("dice", "before", "shooter"),
    [((1, 6), [], 0), ((6, 1), [], 1), ((3, 3), [], 0), ((3, 3), ["hold"], 1)],
)
def test_a_bang_wins_unless_it_is_answered_and_then_it_is_a_draw(dice, before, shooter):
    game = play(battle(*dice, hands=ARMED), *before, "bang")
    assert (game.to_act, legal(game)) == (1 - shooter, {"bang", "hold"})
    assert winner(play(game.clone(), "hold")) == shooter
    assert winner(play(game, "bang")) is None
    assert table(game).used == ({"bang": 1}, {"bang": 1})


def test_each_player_uses_at_most_one_bang_in_a_battle():
    game = play(battle(1, 6, hands={0: ["bang", "bang"], 1: ["bang"]}), "bang", "bang")
    assert (winner(game), table(game).hands) == (None, ({"bang": 1}, {}))


def test_the_winner_takes_one_face_down_treasure():
    game = play(battle(1, 6, hands={0: ["plain", "plain"]}), "hold")
    assert (table(game).hands, game.scores) == (({"plain": 1}, {"plain": 1}), (1, 1))


def test_a_face_up_treasure_cannot_be_stolen():
    game = play(battle(6, 1, hands={}, used={1: ["fuel"]}), "hold")
    assert (winner(game), game.scores, happened(game, "steal")) == (0, (0, 1), [])


def test_everybody_sees_positions_rolls_stocked_planets_and_hand_sizes():
    game = battle(5, 2, players=3)
    outsider, truth = game.view(2), table(game)
    for fact in ("ships", "pirates", "roll", "battle", "hand_sizes", "used", "scores"):
        assert getattr(outsider, fact) == getattr(truth, fact)
    assert outsider.treasures == dict.fromkeys(truth.treasures)


def test_a_found_treasure_is_known_to_its_holder_alone():
    game = play(pirates("red", treasures={"p1": "bang"}), "fly:p1")
    assert (counted(game, 0, 0), counted(game, 1, 0)) == ({"bang": 1}, {})
    assert secrets_seen(game, 0, "find") == [{"treasure": "bang"}]
    assert secrets_seen(game, 1, "find") == [{}]


@pytest.mark.parametrize("advanced", [False, True])
def test_using_a_treasure_shows_it_to_everybody(advanced):
    game = play(pirates("asteroid", hands={0: ["asteroid"]}, advanced=advanced), "dodge:p1")
    assert game.view(1).used[0] == {"asteroid": 1}


def test_only_the_two_fighters_learn_what_was_stolen():
    game = play(battle(6, 1, players=3), "hold")
    assert [secrets_seen(game, seat, "steal") for seat in range(3)] == [
        [{"treasure": "fuel"}],
        [{"treasure": "fuel"}],
        [{}],
    ]
    assert (counted(game, 1, 0), counted(game, 2, 0)) == ({"fuel": 1}, {})


def robbed(own, *rolls, dice=()):
    """Seat 0, on p1, has stolen seat 1's `asteroid`. Seat 1 is to move, and seat 2 in port."""
    hands = {0: own, 1: ["asteroid"]}
    game = pirates("red", *rolls, ships={1: "p1"}, dice=[6, 1, *dice], hands=hands, players=3)
    return play(game, "fly:p1", "hold")


def test_the_loser_knows_of_the_treasure_until_the_winner_uses_that_kind():
    game = play(robbed(["asteroid"], *["asteroid"] * 3), "wait", "wait")
    assert counted(game, 1, 0) == {"asteroid": 1}
    play(game, "dodge:harbor")
    assert (counted(game, 1, 0), table(game).hands[0]) == ({}, {"asteroid": 1})


def test_using_another_kind_leaves_that_knowledge():
    game = robbed(["fuel"], "asteroid", "asteroid", "purple")
    assert counted(play(game, "wait", "wait", "refuel:harbor"), 1, 0) == {"asteroid": 1}


def test_an_unseen_steal_may_have_moved_it():
    game = play(robbed(["plain"], "asteroid", "red", dice=[6, 1]), "wait", "fly:p1")
    play(game, "attack:+1", "hold")
    assert (counted(game, 1, 0), counted(game, 1, 2)) == ({}, {})


def test_a_steal_from_a_hand_known_to_be_of_one_kind_needs_no_look():
    game = play(robbed([], "asteroid", "red", dice=[6, 1]), "wait", "fly:p1", "attack:+1", "hold")
    assert (counted(game, 1, 0), counted(game, 1, 2)) == ({}, {"asteroid": 1})
