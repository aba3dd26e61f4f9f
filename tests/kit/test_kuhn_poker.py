"""The example game is Kuhn poker, exactly."""

from fractions import Fraction
from functools import cache
from itertools import permutations

import numpy as np
import pytest
from odds import assert_odds, evenly

import planets_env as pe
from planets_agents._evaluation.matches.critic import Critic
from planets_agents._evaluation.matches.luck import measure_luck
from planets_agents._evaluation.matches.roster import Roster
from planets_agents._evaluation.matches.schedule import Schedule
from planets_agents.bots import RandomBot
from planets_agents.policies import Policy
from planets_agents.policies.files import Header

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


AGAINST_RANDOM = equilibrium(THIRD) | dict.fromkeys([(PASS,), (BET,)], (Fraction(1, 2),) * 3)


def as_policy(strategy):
    """A network with one hidden unit for each information set."""
    bets = {}
    for game in (after(dealt, *history) for dealt in deals().values() for history in strategy):
        seen = tuple(game.observe(game.to_act)[0])
        bets[seen] = float(strategy[game.history][card_of(game, game.to_act)])
    seen, bet = np.array(list(bets)), np.array(list(bets.values()))
    layers = [
        (2 * seen - 1, 1 - seen.sum(axis=1)),
        (np.log(np.array([1 - bet, bet]) + 1e-20), [0, 0]),
    ]
    tensors = {
        f"layers.{number}.{part}": np.array(values, np.float32)
        for number, layer in enumerate(layers)
        for part, values in zip(("weight", "bias"), layer, strict=True)
    }
    return Policy(Header(game=None, layout=None, network="mlp", activation="relu"), tensors)


def endings(game, odds=Fraction(1)):
    """Every way in which a game may end under `AGAINST_RANDOM`, with its probability."""
    if game.done:
        return [(game, odds)]
    bets = AGAINST_RANDOM[game.history][card_of(game, game.to_act)]
    ways = [(action, each) for action, each in ((PASS, 1 - bets), (BET, bets)) if each]
    return [end for action, each in ways for end in endings(after(game, action), odds * each)]


def first_seat_wins(game):
    return sum(odds for end, odds in endings(game) if end.rewards[0] > 0)


class Judge(RandomBot):
    """A critic with an opinion on the first seat's chance in each game."""

    def __init__(self, opinion):
        self.opinion = opinion

    def win_chances(self, games, slots):
        first = np.array([float(self.opinion(with_history(games.game(slot)))) for slot in slots])
        return np.column_stack([first, 1 - first])


def with_history(game):
    reached = (after(deals()[cards(game)], *history) for history in AGAINST_RANDOM)
    seen = game.observe(game.to_act)[0].tolist()
    return next(each for each in reached if each.observe(each.to_act)[0].tolist() == seen)


def luck_in_every_game(opinion):
    """The probability of each game that can be played, and the first seat's share and luck."""
    ends, odds = zip(*(end for game in deals().values() for end in endings(game)), strict=True)
    rules, seated = pe.ruleset("kuhn_poker"), np.tile([0, 1], (len(ends), 1))
    lineup = Roster(rules, [as_policy(AGAINST_RANDOM), "random"]).lineup((0, 1))
    schedule = Schedule(np.array([end.seed for end in ends]), seated, seated)
    luck = measure_luck(Critic(Judge(opinion), rules), lineup, schedule, [e.history for e in ends])
    return np.array(odds, float) / 6, np.array([end.rewards[0] > 0 for end in ends]), luck[:, 0]


def test_luck_has_a_mean_of_zero_under_a_wrong_critic():
    odds, _, luck = luck_in_every_game(lambda game: 0.9 - 0.4 * cards(game)[0] * game.to_act)
    assert odds @ luck == pytest.approx(0, abs=1e-12)
    assert odds @ luck**2 > 0.1


def test_the_true_critic_leaves_only_the_luck_of_the_deal():
    odds, won, luck = luck_in_every_game(first_seat_wins)
    dealt = [float(first_seat_wins(game)) for game in deals().values() for _ in endings(game)]
    assert won - luck == pytest.approx(dealt, abs=1e-12)
    variances = [odds @ (each - 19 / 36) ** 2 for each in (won, won - luck)]
    assert variances == pytest.approx([323 / 36**2, 233 / 36**2])
