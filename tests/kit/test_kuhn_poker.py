"""The example game is Kuhn poker, exactly."""

from fractions import Fraction
from functools import cache
from itertools import permutations

import pytest
from odds import assert_odds, evenly

import planets_env as pe

PASS, BET = 0, 1
THIRD = Fraction(1, 3)


def equilibrium(bluff):
    """The chance of a bet with each card, by the actions so far. `bluff` lies from 0 to 1/3."""
    return {
        (): (bluff, 0, 3 * bluff),
        (PASS,): (THIRD, 0, 1),
        (BET,): (0, THIRD, 1),
        (PASS, BET): (0, bluff + THIRD, 1),
    }


def card_of(game, seat):
    return int(game.observe(seat)[0][game.observation_layout["card"]].argmax())


def cards(game):
    return card_of(game, 0), card_of(game, 1)


@cache
def deals():
    return {cards(game): game for game in (pe.Game("kuhn_poker", seed) for seed in range(100))}


def after(game, *actions):
    game = game.clone()
    for action in actions:
        game.step(action)
    return game


def value(game, strategy):
    if game.done:
        return Fraction(game.rewards[0])
    bets = strategy[game.history][card_of(game, game.to_act)]
    return sum(
        odds * value(after(game, action), strategy)
        for action, odds in ((PASS, 1 - bets), (BET, bets))
    )


def test_the_six_deals_are_equally_likely():
    dealt = (cards(pe.Game("kuhn_poker", seed)) for seed in range(1500))
    assert_odds(dealt, evenly(permutations(range(3), 2)))


@pytest.mark.parametrize("bluff", [0, Fraction(1, 7), THIRD])
def test_the_first_player_loses_an_eighteenth_of_a_chip(bluff):
    assert len(deals()) == 6
    assert sum(value(game, equilibrium(bluff)) for game in deals().values()) / 6 == Fraction(-1, 18)


def test_the_observations_tell_the_twelve_information_sets_apart_and_no_more():
    seen = {}
    for game in deals().values():
        for history in equilibrium(0):
            reached = after(game, *history)
            known = history, card_of(reached, reached.to_act)
            assert seen.setdefault(reached.observe(reached.to_act)[0].tobytes(), known) == known
    assert len(seen) == len(set(seen.values())) == 12


@pytest.mark.parametrize(
    ("actions", "chips", "shown"),
    [
        ("pass pass", -1, True),
        ("pass bet pass", -1, False),
        ("pass bet bet", -2, True),
        ("bet pass", 1, False),
        ("bet bet", -2, True),
    ],
)
def test_a_jack_against_a_king(actions, chips, shown):
    game = after(deals()[0, 2], *actions.split())
    assert (game.done, game.rewards) == (True, (chips, -chips))
    rivals = {card_of(game.view(0).sample(seed), 1) for seed in range(20)}
    assert rivals == ({2} if shown else {1, 2})
