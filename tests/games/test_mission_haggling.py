"""Mission Planets, version 1: offers, counter-offers, and the secrecy of drafts."""

import json
import random
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from corpus import HAGGLING, choose, kind_of, phase_of, positions
from invariants import CARDS
from tabletop import counted, legal, mission, play, table, targets

import planets_env as pe
from planets_agents.bots import GreedyBot
from planets_agents.policies import Baseline
from planets_agents.policies.features import Featurizer, legal_pairs

V0, V1 = "mission_planets-v0", "mission_planets-v1"
ICE_FOR_GAS = ["give:ice", "want:gas", "propose"]

haggle = partial(mission, version=1)


def told(game):
    return [(event.kind, event.seat, *event.details.values()) for event in game.events]


def test_terms_are_built_in_any_order_with_no_kind_on_both_sides():
    game = haggle("ice", "ice", "fuel", players=3)
    assert (targets(game, "give"), targets(game, "want")) == ({"ice", "fuel"}, set(CARDS))
    assert not {"propose", "cancel", "counter"} & legal(game)
    play(game, "want:fuel", "give:ice")
    wants = {f"want:{card}" for card in CARDS if card != "ice"}
    assert legal(game) == wants | {"give:ice", "propose", "propose:+1", "propose:+2", "cancel"}
    assert game.view(0).offer == (0, {"ice": 1}, {"fuel": 1}, ())
    assert not targets(play(game, "give:ice"), "give")


@pytest.mark.parametrize("most", [1, 3, 7])
def test_each_side_has_at_most_max_trade_cards_and_each_card_is_told(most):
    rules = {} if most == 3 else {"max_trade_cards": most}
    game = haggle(*["ice"] * 8, hands={1: ["gas"] * 8}, **rules)
    play(game, *["give:ice", "want:gas"] * most)
    assert legal(game) == {"propose", "propose:+1", "cancel"}
    terms = [("give", 0, "ice")] * most + [("want", 0, "gas")] * most
    assert told(play(game, "propose")) == [*terms, ("propose", 0)]
    play(game, "counter", *["give:gas", "want:ice"] * most)
    assert legal(game) == {"propose", "cancel"}
    assert told(play(game, "propose"))[2 * most :] == [("counter", 1, 0)]
    assert table(play(game, "partner:+1")).hands[0] == {"ice": 8 - most, "gas": most}


@pytest.mark.parametrize(
    ("terms", "hands"),
    [("give:ice", ({}, {"ice": 1, "gas": 1})), ("want:gas", ({"ice": 1, "gas": 1}, {}))],
)
def test_one_side_may_be_empty(terms, hands):
    game = play(haggle("ice", hands={1: ["gas"]}), terms, "propose", "accept", "partner:+1")
    assert table(game).hands == hands


@pytest.mark.parametrize("most", [0, 2, 3])
def test_cancelled_offers_count_toward_the_limit(most):
    game = haggle("ice", turn_dice=[1], **({} if most == 2 else {"max_offers": most}))
    for made in range(most):
        assert play(game, "give:ice").view(0).offers_left == most - made - 1
        play(game, *(["propose", "decline", "decline"] if made else ["cancel"]))
    assert legal(game) == {"end_turn"}
    assert bool(targets(play(game, "end_turn"), "want")) == bool(most)


def test_an_offer_to_one_seat_is_heard_by_all_and_answered_by_that_seat_alone():
    game = play(haggle(turn=2, hands={2: ["fuel"]}, players=4), "give:fuel", "propose:+2")
    seen = game.view(1)
    assert (seen.offer, seen.addressed, seen.hands[2]) == (
        (2, {"fuel": 1}, {}, ()),
        (0,),
        {"fuel": 1},
    )
    assert (game.to_act, told(game)[-1]) == (0, ("propose_to", 2, 0))
    assert (play(game, "accept").to_act, legal(game)) == (2, {"partner:+2", "decline"})


def answered(*proposers_cards):
    """Seat 3 has accepted, seat 0 has countered, and seat 1 has begun to and dropped it."""
    hands = {2: ["ice", *proposers_cards], 3: ["gas"], 0: ["fuel", "fuel"], 1: ["meteorite"]}
    game = play(haggle(turn=2, hands=hands, players=4), *ICE_FOR_GAS, "accept")
    assert legal(game) == {"decline", "counter"}
    assert "propose" not in legal(play(game, "counter"))
    play(game, "give:fuel", "want:black_hole", "propose", "counter", "give:meteorite", "cancel")
    assert told(game) == [("decline", 1)]
    return game


def test_the_proposer_closes_on_an_acceptance_or_on_a_counter_offer_that_it_can_pay():
    assert legal(answered()) == {"partner:+1", "decline"}
    game = answered("black_hole")
    assert legal(game) == {"partner:+1", "partner:+2", "decline"}
    assert table(play(game.clone(), "decline")).hands == table(game).hands
    assert table(play(game.clone(), "partner:+1")).hands[2] == {"gas": 1, "black_hole": 1}
    seen = table(play(game, "partner:+2"))
    assert seen.hands[::2] == ({"fuel": 1, "black_hole": 1}, {"ice": 1, "fuel": 1})
    assert (seen.phase, seen.offer, seen.addressed, seen.counters) == ("act", None, (), {})


def test_a_counter_offer_shows_the_cards_that_it_gives_and_a_dropped_one_nothing():
    game = answered("black_hole")
    view = game.view(3)
    assert view.counters == {0: ({"fuel": 1}, {"black_hole": 1})}
    assert view.hands[:3] == ({"fuel": 1}, {}, {"ice": 1})
    assert all("fuel" in table(view.sample(seed)).hands[0] for seed in range(30))
    seen = game.ruleset.observation.split(view.observation)
    assert seen["addressed"].tolist() == [1, 1, 1, 0, 0, 0]
    assert seen["countered"].tolist() == [0, 1, 0, 0, 0, 0]
    assert np.argwhere(seen["counter_give"]).tolist() == [[1, CARDS.index("fuel")]]
    assert np.argwhere(seen["counter_want"]).tolist() == [[1, CARDS.index("black_hole")]]


def test_counters_can_be_turned_off():
    game = play(haggle("ice", hands={1: ["gas"]}, counters=False), *ICE_FOR_GAS)
    assert legal(game) == {"accept", "decline"}


def test_a_card_from_a_trade_wins_at_once_only_for_the_player_in_turn():
    keys = {"hands": {1: ["hidden_base"]}, "bases": {0: ["ice_1"]}, "points_to_win": 2}
    game = play(haggle("ice", **keys), *ICE_FOR_GAS, "counter", "give:hidden_base", "propose")
    assert play(game, "partner:+1").winners == (0,)
    game = haggle("hidden_base", bases={1: ["ice_1"]}, points_to_win=2)
    assert not play(game, "give:hidden_base", "propose", "accept", "partner:+1").done
    assert play(game, "end_turn").winners == (1,)


@pytest.mark.parametrize("ruleset", HAGGLING)
def test_no_step_of_a_draft_changes_anything_that_another_seat_is_given(ruleset):
    steps = [
        pair for pair in pairwise(positions(ruleset)) if phase_of(pair[1]) in ("offer", "counter")
    ]
    assert {phase_of(after) for _, after in steps} == {"offer", "counter"}
    for before, after in steps:
        for seat in set(range(ruleset.players)) - {after.to_act}:
            assert after.view(seat) == before.view(seat)
            assert np.array_equal(after.observe(seat)[0], before.observe(seat)[0])


def test_a_dropped_draft_leaves_no_trace_of_its_cards_or_of_their_number():
    start = haggle("ice", "fuel", hands={1: ["meteorite"]})
    short = play(start.clone(), "want:gas", "cancel")
    long = play(start.clone(), "give:fuel", "give:ice", "want:sand", "cancel")
    assert (told(long), long.view(1)) == ([("cancel", 0)], short.view(1))
    play(short, *ICE_FOR_GAS, "decline")
    play(long, *ICE_FOR_GAS, "counter", "give:meteorite", "cancel")
    assert long.view(0) == short.view(0)
    play(start, "give:fuel").forfeit()
    assert (start.view(1).offer, counted(start, 1, 0)) == (None, {"ice": 1})


def test_the_builder_observes_its_own_draft():
    game = play(haggle("ice", hands={1: ["gas"]}), "give:ice")
    split = game.ruleset.observation.split
    assert split(game.observe(0)[0])["give"][CARDS.index("ice")] == 1
    play(game, "propose", "counter", "give:gas", "want:fuel")
    seen = split(game.observe(1)[0])
    assert np.argwhere(seen["counter_give"]).tolist() == [[0, CARDS.index("gas")]]
    assert np.argwhere(seen["counter_want"]).tolist() == [[0, CARDS.index("fuel")]]
    assert game.view(1).counters == {1: ({"gas": 1}, {"fuel": 1})}


def test_the_corpus_reaches_every_kind_of_action_and_has_words_for_each():
    explained = set()
    for game in positions(HAGGLING[0]):
        kinds = {kind_of(name) for name in legal(game)}
        if not kinds <= explained:
            assert all(name in game.view(game.to_act).text() for name in legal(game))
            explained |= kinds
    assert explained == set(map(kind_of, HAGGLING[0].action_names))


def test_the_text_of_a_trade():
    view = answered("black_hole").view(2)
    assert view.question(["Ann", "Bo", "you", "Di"]) == (
        "You offered 1 ice for 1 gas: Di accepted; Ann offers 1 fuel for your 1 black_hole. "
        "With whom do you trade?"
    )
    assert "player_0 put that to player_2 as a counter-offer." in view.text()
    assert "partner:+2 (Take the counter-offer of player_0)" in view.text()
    assert "counters with other terms" in view.rules_text()


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"addressed": 0b1001}, "one opponent or to all"),
        ({"accepted": 0b1001}, "accepted without the cards"),
        ({"countered": 0b0011}, "a counter-offer has some card"),
        ({"countered": 0b1001}, "answered twice"),
        ({"counter_give": [[0] * 6 + [2] + [0] * 6] + [[0] * 13] * 5}, "not held"),
        ({"draft_want": [1] + [0] * 12}, "nobody is building"),
        ({"phase": 6}, "no offer to accept"),
        ({"phase": 8, "to_act": 0}, "out of order"),
    ],
)
def test_an_impossible_trade_is_not_loaded(fields, problem):
    saved = json.loads(answered().to_json())
    saved["state"] |= fields
    with pytest.raises(pe.InvalidInput, match=problem):
        pe.Game.from_json(json.dumps(saved))


@pytest.mark.parametrize("players", [2, 5])
def test_without_trade_the_versions_are_one_game(players):
    old, new = (pe.Game(name, players, players=players, max_offers=0) for name in (V0, V1))
    rng, cells = random.Random(0), old.ruleset.observation.size
    while not old.done:
        assert (legal(new), new.events) == (legal(old), old.events)
        assert np.array_equal(new.observe(0)[0][:cells], old.observe(0)[0])
        action = old.action_names[choose(old, rng)]
        old.step(action), new.step(action)
    assert (new.winners, new.scores) == (old.winners, old.scores)


def test_greedy_v0_makes_the_same_trades_in_both_versions():
    games = [pe.Game(name, 1, players=3, skip_forced=False) for name in (V0, V1)]
    for game in games:
        while not game.done:
            game.step(GreedyBot().act(game.view(game.to_act)))
    assert games[0].history == games[1].history
    assert games[0].action_id("partner:+1") in games[0].history


def test_the_scorer_is_told_the_terms_that_each_partner_would_settle():
    game = answered("black_hole")
    observation, mask = game.observe(game.to_act)
    _, choices = Featurizer(game.ruleset)(observation[None], *legal_pairs(mask[None]))
    flows = choices[:, -len(CARDS) - 2 : -2]
    assert [{CARDS[card]: row[card] for card in np.flatnonzero(row)} for row in flows] == [
        {},
        {"gas": 1, "ice": -1},
        {"fuel": 1, "black_hole": -1},
    ]


def test_the_baseline_of_version_0_is_refused():
    with pytest.raises(pe.InvalidInput, match="no baseline for mission_planets-v1"):
        Baseline().bind(pe.ruleset(V1))
