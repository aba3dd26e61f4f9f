"""Mission Planets: who knows what, and what each seat has counted."""

import pytest
from tabletop import counted, mission, play, secrets_seen, table

import planets_env as pe

PUBLIC = ("tiles", "ships", "astronauts", "bases", "bank", "roll", "hand_sizes", "offer", "jumps")


def founding(*spare, **keys):
    """Seat 0 owes seat 1 a toll, and seat 2 looks on."""
    game = mission("gas", "gas", *spare, ships={0: "gas"}, bases={1: ["gas"]}, players=3, **keys)
    return play(game, "found")


def space_cards_counted(game, observer):
    cells = game.view(observer).observation[game.observation_layout["space_cards"]]
    return [cells[(seat - observer) % game.players] for seat in range(game.players)]


def test_everybody_sees_the_table():
    game = mission("fuel", rolled=False, turn_dice=[5], astronauts={0: 16}, bases={0: ["gas"]})
    play(game, "give:fuel", "want:ice")
    for fact in PUBLIC:
        assert getattr(game.view(1), fact) == getattr(table(game), fact)
    assert len(game.view(1).deck) == len(table(game).deck)


def test_starting_hands_are_known_to_all():
    game = pe.Game("mission_planets", players=3)
    assert game.view(1).hands == table(game).hands


def test_planet_cards_are_seen_when_drawn_taken_spent_and_discarded():
    hand = ["ice", "ice", "ice", "extra_planet"]
    game = mission(*hand, rolled=False, turn_dice=[1, 1], hand_limit=1)
    assert counted(game, 1, 0) == {"ice": 3, "fire": 1}
    assert counted(play(game, "extra:gas"), 1, 0) == {"ice": 3, "fire": 1, "gas": 1}
    assert counted(play(game, "spend:ice", "jump:ice_3"), 1, 0) == {"fire": 1, "gas": 1}
    assert counted(play(game, "end_turn", "discard:fire"), 1, 0) == {"gas": 1}


def test_a_drawn_space_card_is_seen_by_its_holder_alone():
    game = mission(rolled=False, turn_dice=[3], deck=["meteorite"])
    assert (counted(game, 0, 0), counted(game, 1, 0)) == ({"meteorite": 1}, {})
    assert secrets_seen(game, 0, "draw") == [{"card": "meteorite"}]
    assert secrets_seen(game, 1, "draw") == [{}]
    assert space_cards_counted(game, 1) == [1, 0]


def test_a_played_card_is_seen_to_go_under_and_a_discarded_one_is_not():
    game = mission("extra_planet", "meteorite", "fuel", hand_limit=2, turn_dice=[1])
    play(game, "extra:ice", "end_turn", "discard:meteorite")
    assert game.view(0).deck[-3:] == (None, "extra_planet", "meteorite")
    assert game.view(1).deck[-3:] == (None, "extra_planet", None)
    assert secrets_seen(game, 1, "discard_unseen") == [{}]


def test_whoever_saw_a_card_go_under_knows_who_draws_it():
    rest = table(mission("meteorite", "extra_planet")).deck
    keys = {
        "hands": {3: rest},
        "astronauts": {1: 6},
        "turn_dice": [1],
        "hand_limit": 1,
        "players": 4,
    }
    game = play(mission("meteorite", "extra_planet", **keys), "extra:ice", "end_turn")
    play(game, "discard:meteorite")
    assert counted(game, 0, 1) == {"extra_planet": 1, "meteorite": 1}
    assert counted(game, 2, 1) == {"extra_planet": 1}


@pytest.mark.parametrize(
    ("other", "left", "under"), [("meteorite", {}, None), ("ice", None, "fuel")]
)
def test_an_unseen_discard_may_be_any_space_card_unless_only_one_is_held(other, left, under):
    game = mission("fuel", other, hand_limit=1, turn_dice=[1])
    play(game, "give:fuel", "want:gas", "propose", "decline", "decline", "end_turn", "discard:fuel")
    assert counted(game, 1, 0) == ({other: 1} if left is None else left)
    assert game.view(1).deck[-1] == under


@pytest.mark.parametrize(("action", "event"), [("pay:meteorite", "pay"), ("fight", "seize")])
def test_a_toll_card_is_seen_by_its_two_parties_alone(action, event):
    game = play(founding("meteorite", dice=[1, 6]), action)
    seen = [secrets_seen(game, seat, event) for seat in range(3)]
    assert seen == [[{"card": "meteorite"}], [{"card": "meteorite"}], [{}]]
    assert (counted(game, 0, 1), counted(game, 2, 1)) == ({"meteorite": 1}, {})
    assert space_cards_counted(game, 2) == [0, 1, 0]


def test_after_a_toll_an_onlooker_doubts_one_of_each_kind_and_the_owner_nothing():
    game = play(founding("ice", "ice", "ice", "fire", "fuel"), "pay:fire")
    assert (counted(game, 1, 0), counted(game, 2, 0)) == ({"ice": 3}, {"ice": 2})
    assert counted(game, 2, 1) == {}


def test_a_toll_from_a_hand_known_to_be_of_one_kind_needs_no_look():
    game = play(founding("ice", "ice"), "pay:ice")
    assert (counted(game, 2, 0), counted(game, 2, 1)) == ({"ice": 1}, {"ice": 1})


def test_an_offer_shows_the_cards_it_gives_and_an_accept_those_it_wants():
    hands = {1: ["meteorite", "black_hole"], 2: ["black_hole"]}
    game = play(mission("fuel", "fuel", "fuel", hands=hands, players=3), "give:fuel", "give:fuel")
    assert counted(game, 2, 0) == {"fuel": 2}
    play(game, "want:black_hole", "propose", "accept", "decline")
    assert (counted(game, 0, 1), counted(game, 0, 2)) == ({"black_hole": 1}, {})
    assert counted(play(game.clone(), "decline"), 2, 1) == {"black_hole": 1}
    play(game, "partner:+1")
    assert (counted(game, 2, 0), counted(game, 2, 1)) == ({"black_hole": 1}, {"fuel": 2})


def test_showing_the_same_card_twice_counts_it_once():
    offer = ["give:fuel", "want:gas", "propose", "decline", "decline"]
    assert counted(play(mission("fuel", "fuel"), *offer, *offer), 1, 0) == {"fuel": 1}


def test_playing_a_card_takes_it_off_the_count():
    game = play(mission("fuel", "fuel"), "give:fuel", "give:fuel", "want:gas", "propose")
    assert counted(play(game, "decline", "decline", "play:fuel"), 1, 0) == {"fuel": 1}


def test_secret_points_are_shown_when_the_game_ends_and_no_other_card():
    keys = {"bases": {1: ["sand_1"]}, "hands": {1: ["hidden_base", "terraforming", "meteorite"]}}
    game = mission("terraforming", turn_dice=[1], max_rounds=1, **keys)
    assert (game.scores, game.view(0).scores, game.view(1).scores) == ((0, 3), (0, 1), (0, 3))
    play(game, "end_turn", "end_turn")
    assert game.view(0).scores == (0, 3)
    assert counted(game, 0, 1) == {"fire": 1, "hidden_base": 1, "terraforming": 1}
    assert counted(game, 1, 0) == {}
