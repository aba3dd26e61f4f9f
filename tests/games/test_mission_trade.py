"""Mission Planets: trade."""

import pytest
from tabletop import legal, mission, play, table, targets

import planets_env as pe

CARDS = {
    "fire", "ice", "water", "sand", "gas", "new_earth", "fuel", "extra_planet", "black_hole",
    "hidden_base", "terraforming", "alien_invasion", "meteorite",
}  # fmt: skip
ICE_FOR_GAS = ["give:ice", "want:gas", "propose"]


def test_an_offer_gives_held_cards_then_wants_any_others_and_cannot_be_dropped():
    game = mission("ice", "ice", "fuel")
    assert (targets(game, "give"), targets(game, "want")) == ({"ice", "fuel"}, set())
    play(game, "give:fuel")
    assert legal(game) == {"give:ice"} | {f"want:{card}" for card in CARDS - {"fuel"}}
    play(game, "want:gas")
    assert legal(game) == {"propose"} | {f"want:{card}" for card in CARDS - {"fuel"}}


@pytest.mark.parametrize("most", [1, 2, 7])
def test_each_side_has_at_most_max_trade_cards_with_repeats(most):
    rules = {} if most == 2 else {"max_trade_cards": most}
    game = play(mission(*["ice"] * 8, hands={1: ["gas"] * 7}, **rules), *["give:ice"] * most)
    assert not targets(game, "give")
    assert legal(play(game, *["want:gas"] * most)) == {"propose"}
    play(game, "propose", "accept", "partner:+1")
    assert (table(game).hands[0]["gas"], table(game).hands[1]["ice"]) == (most, most)
    assert len(game.events) == 1 + 2 * most


@pytest.mark.parametrize("most", [0, 8])
def test_max_trade_cards_goes_from_1_to_7(most):
    with pytest.raises(pe.InvalidInput, match="max_trade_cards"):
        pe.Game("mission_planets", max_trade_cards=most)


@pytest.mark.parametrize("most", [0, 2, 3])
def test_there_are_at_most_max_offers_a_turn(most):
    game = mission("ice", turn_dice=[1], **({} if most == 2 else {"max_offers": most}))
    play(game, *[*ICE_FOR_GAS, "decline", "decline"] * most)
    assert legal(game) == {"end_turn"}
    assert bool(targets(play(game, "end_turn"), "give")) == bool(most)


def test_the_offer_is_public():
    game = play(mission("fuel", players=3), "give:fuel", "want:gas", "want:gas", "propose")
    assert game.view(2).offer == (0, {"fuel": 1}, {"gas": 2}, ())


def test_opponents_answer_from_the_next_seat_onward_and_accept_only_with_the_cards():
    hands = {2: ["ice"], 3: ["gas"], 0: ["gas", "gas"]}
    game = play(mission(turn=2, hands=hands, players=4), "give:ice", "want:gas", "want:gas")
    play(game, "propose")
    for seat, answers in ((3, {"decline"}), (0, {"accept", "decline"}), (1, {"decline"})):
        assert (game.to_act, table(game).turn_seat, legal(game)) == (seat, 2, answers)
        play(game, "decline")
    assert (game.to_act, legal(game)) == (2, {"decline"})


def test_the_proposer_closes_with_one_who_accepted_or_with_nobody():
    hands = {2: ["ice"], 3: ["gas"], 0: ["gas"], 1: ["gas"]}
    game = mission(turn=2, hands=hands, players=4)
    before = table(game).hands
    play(game, *ICE_FOR_GAS, "accept", "decline", "accept")
    assert legal(game) == {"partner:+1", "partner:+3", "decline"}
    assert table(play(game.clone(), "decline")).hands == before
    seen = table(play(game, "partner:+3"))
    assert seen.hands == ({"gas": 1}, {"ice": 1}, {"gas": 1}, {"gas": 1})
    assert (seen.to_act, seen.phase, seen.offer) == (2, "act", None)
