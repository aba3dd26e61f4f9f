"""How `greedy-v1` trades."""

import zlib

import numpy as np
import pytest
from tabletop import mission, play, table

import planets_env as pe
from planets_agents.bots import GreedyBot, GreedyV1

NEAR_THE_WIN = ["water_1", "water_2", "gas"]


def chosen(game, bot=GreedyV1):
    return game.action_names[bot().act(game.view(game.to_act))]


def until_the_trade_is_over(game):
    names = []
    while not names or table(game).phase != "act":
        names.append(chosen(game))
        game.step(names[-1])
    return names


def test_it_keeps_a_card_that_greedy_v0_sells_too_cheaply():
    game = play(mission("fuel", "fuel", hands={1: ["meteorite"]}), "give:fuel", "give:fuel")
    play(game, "want:meteorite", "propose")
    assert (chosen(game, GreedyBot), chosen(game)) == ("accept", "decline")


@pytest.mark.parametrize(("players", "answer"), [(2, "decline"), (4, "accept")])
def test_the_other_sides_gain_counts_for_less_with_more_seats(players, answer):
    keys = {"hands": {1: ["gas"]}, "ships": {0: "gas"}, "bases": {1: ["gas"]}}
    game = mission("fuel", "gas", players=players, **keys)
    assert chosen(play(game, "give:fuel", "want:gas", "propose")) == answer


@pytest.mark.parametrize(("bases", "answer"), [([], "accept"), (NEAR_THE_WIN, "decline")])
def test_it_gives_nothing_to_a_seat_that_is_near_the_win(bases, answer):
    game = mission("extra_planet", hands={1: ["ice"]}, bases={0: bases}, version=1)
    assert chosen(play(game.clone(), "give:extra_planet", "want:ice", "propose")) == answer
    assert chosen(play(game.clone(), "give:extra_planet", "propose")) == "accept"
    assert chosen(play(game, "want:ice", "propose")) != "accept"


def test_it_counters_a_poor_offer_and_takes_a_good_counter_offer():
    hands = {1: ["new_earth", "gas"]}
    bases = {0: ["new_earth"], 1: ["gas"], 2: ["new_earth"], 3: ["new_earth"]}
    keys = {"hands": hands, "ships": {0: "gas", 1: "new_earth"}, "bases": bases}
    game = mission("gas", "new_earth", "ice", players=4, version=1, **keys)
    play(game, "give:ice", "want:new_earth", "propose:+1")
    names = until_the_trade_is_over(game)
    assert (names[0], names[-2:]) == ("counter", ["propose", "partner:+1"])
    assert (table(game).hands[0]["gas"], table(game).hands[1]["new_earth"]) == (2, 2)


@pytest.mark.parametrize(
    ("name", "rules", "digest"),
    [
        ("space_pirates_advanced", {}, 716098197),
        ("mission_planets", {"players": [2, 3, 6], "skip_forced": False}, 3901737912),
        ("mission_planets", {"players": 4, "max_trade_cards": 1, "max_offers": 5}, 2898485873),
        ("mission_planets-v1", {"players": [2, 3, 6], "skip_forced": False}, 3531089015),
        ("mission_planets-v1", {"players": 4, "max_trade_cards": 7, "counters": False}, 1725143),
    ],
)
def test_its_choices_are_legal_from_any_position_and_are_frozen(name, rules, digest):
    batch, slots, choices = pe.Batch(name, 120, seed=0, **rules), np.arange(120), 0
    for step in range(400):
        views = batch.views()
        actions = GreedyV1().act_views(views, slots)
        assert batch.masks[slots, actions].all()
        assert batch.masks[slots, GreedyBot().act_views(views, slots)].all()
        choices = zlib.crc32(actions.astype(np.uint8), choices)
        batch.step(np.where(step % (2 + slots) == 0, batch.random_actions(), actions))
    assert choices == digest


def test_without_trade_it_is_greedy_v0():
    batch, slots = pe.Batch("mission_planets", 60, seed=0, max_offers=0), np.arange(60)
    for _ in range(200):
        actions = GreedyV1().act_views(batch.views(), slots)
        assert np.array_equal(actions, GreedyBot().act_views(batch.views(), slots))
        batch.step(actions)
