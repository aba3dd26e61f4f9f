"""Nothing that a seat is given changes when only things hidden from it change.

Each game runs beside a twin whose unseen cards or treasures lie otherwise. While the two show a
seat the same events, they must give it the same of everything. No part of this trusts the engine's
own idea of what is hidden.
"""

import random
from collections import Counter

import numpy as np
from corpus import choose, editable, every_ruleset, from_each_phase, kind_of, positions
from invariants import CARDS, records
from tabletop import mission, pirates, play

import planets_env as pe
from planets_agents.bots import GreedyBot

STEPS = 900


def assert_alike(game, twin, seat):
    view, other = game.view(seat), twin.view(seat)
    assert view._bytes.tobytes() == other._bytes.tobytes()
    assert all(map(np.array_equal, game.observe(seat), twin.observe(seat)))
    if seat == game.to_act:
        assert GreedyBot().act(view) == GreedyBot().act(other)


def assert_alike_in_depth(game, twin, seat):
    assert_alike(game, twin, seat)
    view, other = game.view(seat), twin.view(seat)
    assert (view.events, view.text(), view.svg()) == (other.events, other.text(), other.svg())
    assert np.array_equal(view.sample(3).state_bytes, other.sample(3).state_bytes)


def with_two_unseen_swapped(game, rng):
    """Swap two treasures on planets, or a card near the deck's top with one that nobody saw."""
    twin, state = editable(game)
    if game.ruleset.name == "mission_planets":
        cells = state.deck
        unseen = [index for index in range(state.deck_size) if not state.deck_seen_by[index]]
        pair = [rng.choice(unseen[:2]), rng.choice(unseen)] if unseen else []
    else:
        cells = state.treasure
        unseen = [planet for planet in range(30) if state.stocked >> planet & 1]
        pair = rng.choices(unseen, k=2)
    if pair:
        cells[pair[0]], cells[pair[1]] = cells[pair[1]], cells[pair[0]]
    return twin


def looks_the_same(game, action, seat, rng):
    """A legal action that a seat might not tell from `action`, if there is one."""
    name = game.action_names[action]
    kind, _, card = name.partition(":")
    candidates = [action]
    if seat != game.to_act and kind in ("pay", "discard"):
        cards = CARDS if kind == "pay" else CARDS[6:] if card in CARDS[6:] else [card]
        candidates = [game.action_id(f"{kind}:{other}") for other in cards]
    legal = [each for each in candidates if each in game.legal_actions()]
    return rng.choice(legal) if legal else None


def witnessed(game, seat):
    return game.done, [event.seen_by(seat) for event in game.events]


def hands(game):
    return records(game.ruleset, [game.state_bytes])["hand"].tobytes()


@every_ruleset
def test_twins_that_show_a_seat_the_same_events_give_it_the_same_view(ruleset):
    ruleset = pe.ruleset(
        ruleset.id, **ruleset.rules | {"skip_forced": False, "observe_previews": True}
    )
    rng, game, twin, telling = random.Random(0), None, None, Counter()
    for step in range(STEPS):
        if game is None or game.done:
            game, twin = pe.Game(ruleset, step), None
        if twin is None:
            twin, seat = game.clone(), rng.randrange(game.players)
        if rng.random() < 0.3:
            twin = with_two_unseen_swapped(twin, rng)
        action = choose(game, rng)
        echo = looks_the_same(twin, action, seat, rng)
        game.step(action)
        # The end shows secret points, which no event tells.
        if echo is None or game.done or witnessed(game, seat) != witnessed(play(twin, echo), seat):
            twin = None
            continue
        assert_alike(game, twin, seat)
        if hands(game) != hands(twin):
            kind = kind_of(game.action_names[action])
            telling[kind] += 1
            if telling[kind] == 1:
                assert_alike_in_depth(game, twin, seat)
    assert telling.total() > 25, "too few twins had different hands to prove anything"


def test_a_view_does_not_tell_whether_a_hold_was_forced():
    def after_battle(treasure, *choice):
        keys = {"ships": {0: "p6", 1: "p11"}, "hands": {0: ["fuel"], 1: [treasure]}, "dice": [3, 3]}
        rules = {"board": "default", "may_stay": True, "skip_forced": True}
        game = pirates("asteroid", "red", "red", turn=1, **keys, **rules)
        return play(game, "wait", "fly:p11", *choice)

    forced, chosen = after_battle("plain"), after_battle("bang", "hold")
    assert len(chosen.history) == len(forced.history) + 1
    assert_alike_in_depth(forced, chosen, 0)


def test_a_view_does_not_tell_whether_a_decline_was_forced():
    def after_two_offers(card, *choice):
        offer = ["give:ice", "want:fuel", "propose"]
        game = mission("ice", hands={1: [card]}, max_offers=3, skip_forced=True)
        return play(game, *offer, "decline", *offer, *choice)

    forced, chosen = after_two_offers("meteorite"), after_two_offers("fuel", "decline")
    assert len(chosen.history) == len(forced.history) + 1
    assert_alike_in_depth(forced, chosen, 0)


def test_two_players_never_lose_count_of_a_planet_card():
    ruleset = pe.ruleset("mission_planets")
    states = records(ruleset, [game.state_bytes for game in positions(ruleset)])
    for seat in range(2):
        assert np.array_equal(states["known"][:, seat, :2, :6], states["hand"][:, :2, :6])


@every_ruleset
def test_what_a_view_shows_of_hands_and_deck_is_never_wrong(ruleset):
    for game in from_each_phase(ruleset):
        truth = game.spectate()
        for view in map(game.view, range(game.players)):
            assert view.hand == truth.hands[view.seat]
            for counted, hand in zip(view.hands, truth.hands, strict=True):
                assert Counter(counted) <= Counter(hand)
            if ruleset.name == "mission_planets":
                assert all(c in (None, real) for c, real in zip(view.deck, truth.deck, strict=True))
