"""Win rates with the luck taken out. tests/kit/test_kuhn_poker.py has the exact case."""

from itertools import product

import numpy as np
import pytest
from match_agents import Faulty, FaultyInBatches, GreedyInBatches, OneByOne, same_games

import planets_env as pe
from planets_agents import BenchmarkResult, benchmark, match, tournament
from planets_agents._evaluation.benchmark import suite
from planets_agents._evaluation.matches import rerolls, roster
from planets_agents._evaluation.matches.statistics import AdjustedRate, without_luck
from planets_agents._evaluation.tournaments import ratings
from planets_agents._evaluation.tournaments.ledger import Ledger
from planets_agents.bots import GreedyBot, RandomBot

PIRATES = "space_pirates_advanced"
RIVALS = ["greedy", "greedy:bridges=false"]


@pytest.fixture(autouse=True)
def few_rerolls(monkeypatch):
    monkeypatch.setattr(rerolls, "REROLLS", 8)


class Leader(RandomBot):
    """A critic that goes by the points."""

    name = "Leader"

    def win_chances(self, games, slots):
        weights = np.exp(0.7 * games.scores[slots])
        return weights / weights.sum(axis=1, keepdims=True)


class Whimsical(RandomBot):
    """A critic that is swayed by every byte of the state, the order of the piles included."""

    def win_chances(self, games, slots):
        states, players = games.state_bytes[slots], games.ruleset.players
        mixed = states @ np.random.default_rng(0).normal(size=(states.shape[1], players))
        return (1 + np.sin(mixed / 20)) / 2


class Impostor(RandomBot):
    """Does not choose by the odds of its base class."""

    def act_views(self, views, seeds):
        return GreedyBot().act_views(views, seeds)


def without(key, data):
    if isinstance(data, dict):
        return {k: without(key, value) for k, value in data.items() if k != key}
    return [without(key, each) for each in data] if isinstance(data, list) else data


@pytest.mark.parametrize("games", [240, pytest.param(6_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("game", "agents", "critic", "rules"),
    [
        (PIRATES, [FaultyInBatches, "random", "greedy"], Whimsical, {"max_rounds": 8}),
        (PIRATES, [Impostor, "random"], Leader, {"max_rounds": 8}),
        ("mission_planets", ["greedy", "baseline"], Whimsical, {"max_rounds": 4, "max_offers": 0}),
    ],
)
def test_luck_has_a_mean_of_zero_under_any_critic(game, agents, critic, rules, games):
    result = match(game, agents, games, adjust_luck=critic, on_error="forfeit", **rules)
    by_seat = result.luck.reshape(result.deals, len(agents), -1).mean(axis=1)
    luck = np.hstack([by_seat, result.outcomes.deal_means(result.luck)])
    assert (luck.std(axis=0) > 0.05).all()
    assert (abs(luck.mean(axis=0)) < 3 * luck.std(axis=0) / result.deals**0.5).all()


def test_the_games_stay_the_same_and_the_interval_shrinks():
    plain, both = (match(PIRATES, RIVALS, 100, adjust_luck=critic) for critic in (False, Leader))
    assert same_games(plain, both)
    assert without("critic", without("adjusted", both.to_dict())) == plain.to_dict()
    agent = both.agents[0]
    assert agent.adjusted.high - agent.adjusted.low < agent.high - agent.low
    assert both.to_dict()["agents"][0]["adjusted"] == dict(agent.adjusted)
    assert both.figures()[0]["adjusted_low"] == agent.adjusted.low


@pytest.mark.parametrize(
    ("batched", "single"), [(GreedyInBatches, OneByOne(bot=GreedyBot)), (FaultyInBatches, Faulty)]
)
def test_luck_does_not_depend_on_how_the_games_are_played(batched, single):
    options = {"adjust_luck": Whimsical, "on_error": "forfeit", "max_rounds": 12}
    first, second = (match(PIRATES, [each, "random"], 10, **options) for each in (batched, single))
    assert first.luck.any()
    assert first.luck == pytest.approx(second.luck)


def test_the_fitted_weight_brings_no_bias():
    """Over all matches of four deals, each of which is one of three kinds."""
    kinds = np.array([[1, 0.5], [0.5, -0.4], [0, -0.1]])
    matches = np.array(list(product(kinds, repeat=4))).T
    adjusted = without_luck(*matches)
    assert not np.allclose(adjusted, matches[0])
    assert adjusted.mean() == pytest.approx(0.5, abs=1e-12)


@pytest.mark.parametrize("deals", [1, 5, 20, 200])
@pytest.mark.parametrize("upsets", [0.01, 0.1])
def test_coverage_when_the_critic_is_seldom_but_badly_surprised(deals, upsets):
    random, size = np.random.default_rng(0), (deals, 1000)
    expected = random.uniform(0.5, 1, size)
    luck = (won := random.random(size) < expected) - expected
    shares = won * (random.random(size) > upsets)
    rates = map(AdjustedRate.of, without_luck(shares, luck).T)
    assert np.mean([rate.low <= 0.75 * (1 - upsets) <= rate.high for rate in rates]) > 0.92


def test_a_critic_that_is_of_no_use_does_no_harm():
    random = np.random.default_rng(0)
    shares, luck = random.random((500, 1)) < 0.99, random.normal(size=(500, 1))
    assert without_luck(1.0 * shares, luck).var() < 1.02 * shares.var()


def test_precision_goes_by_the_adjusted_interval():
    agent = match(PIRATES, RIVALS, precision=0.07, adjust_luck=Leader).agents[0]
    assert agent.adjusted.high - agent.adjusted.low <= 0.14 < agent.high - agent.low


def test_a_tournament_resumes_with_its_luck(tmp_path, monkeypatch):
    def play(**options):
        return tournament(PIRATES, [*RIVALS, "random"], 8, **options)

    def add_once(ledger, *games):
        monkeypatch.setattr(Ledger, "add", lambda *_: 1 / 0)
        add(ledger, *games)

    monkeypatch.setattr(ratings, "RESAMPLES", 2)
    monkeypatch.setattr("planets_agents.TournamentResult.plot", lambda *_: None)
    whole, add = play(adjust_luck=Leader), Ledger.add
    assert whole.agents[0].adjusted_against["greedy:bridges=false"] == (
        match(PIRATES, [whole.agents[0].name, "greedy:bridges=false"], 8, adjust_luck=Leader)
        .agents[0]
        .adjusted
    )
    monkeypatch.setattr(Ledger, "add", add_once)
    with pytest.raises(ZeroDivisionError):
        play(adjust_luck=Leader, out=tmp_path)
    monkeypatch.setattr(Ledger, "add", add)
    with pytest.raises(pe.InvalidInput, match="differs in its adjustment for luck"):
        play(out=tmp_path)
    assert play(adjust_luck=Leader, out=tmp_path, resume=True) == whole
    assert "Adjusted win rate against each rival" in (tmp_path / "tournament.md").read_text()
    assert without("critic", without("adjusted", whole.to_dict())) == play().to_dict()


def test_the_benchmark_keeps_its_adjusted_rates(planets, monkeypatch):
    monkeypatch.setitem(suite.SUITES, "v0", [suite.Section("space_pirates-v0", 2, "random-v0", 8)])
    code, out, _ = planets(f"benchmark greedy --critic {__name__}:Leader --out a.json")
    assert (code, "Adjusted" in out) == (0, True)
    result = BenchmarkResult.load("a.json")
    assert result.sections == benchmark("greedy", adjust_luck=Leader()).sections
    assert result.figures()[0]["adjusted_high"] == result.sections[0].adjusted.high
    assert without("critic", without("adjusted", result.to_dict())) == benchmark("greedy").to_dict()


class Confused(RandomBot):
    def __init__(self, answer):
        self.win_chances = lambda games, slots: answer


@pytest.mark.parametrize(
    ("game", "critic", "message"),
    [
        ("kuhn_poker", True, "needs a critic for kuhn_poker-v0"),
        (PIRATES, "greedy", "greedy has none"),
        (PIRATES, "baseline", "baseline has none"),
        (PIRATES, "nobody", "nobody"),
        (PIRATES, Confused([0.5, 0.5]), "a row for each slot"),
        (PIRATES, Confused(np.full((2, 2), np.nan)), "from 0 to 1"),
    ],
)
def test_a_missing_critic_is_refused_before_any_game(game, critic, message, monkeypatch):
    monkeypatch.delattr(roster.Roster, "__call__")
    with pytest.raises(pe.InvalidInput, match=message):
        match(game, ["random", "random"], adjust_luck=critic)
