from collections import Counter

import numpy as np
import pytest
from match_agents import Dicey, GreedyInBatches, Network, OneByOne, same_games

import planets_env as pe
from planets_agents import match
from planets_agents._evaluation.matches import natively, roster
from planets_agents._evaluation.matches.schedule import Deals
from planets_agents.bots import GreedyBot, Ladder
from planets_env.core.seeds import Domain
from planets_env.games import GAMES

PIRATES = "space_pirates_advanced"


class Slipping(GreedyBot):
    def __init__(self):
        super().__init__(slips=0.4)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_each_deal_gives_every_agent_every_seat(players):
    seeds, seated, agent_seeds = Deals(tuple(range(players)), 7, range(600)).schedule()
    deals = seated.reshape(600, players, players)
    assert (np.sort(deals, axis=1) == np.arange(players)[:, None]).all()
    assert (np.sort(deals, axis=2) == np.arange(players)).all()
    assert (seeds.reshape(600, players) == seeds[::players, None]).all()
    assert len({*seeds, *agent_seeds.flat}) == 600 * (1 + players)

    followers = Counter(row[(list(row).index(0) + 1) % players] for row in deals[:, 0])
    assert len(followers) == players - 1
    assert min(followers.values()) > 0.85 * 600 / (players - 1)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize(
    ("players", "rules"), [(2, {}), (4, {}), (3, {"skip_forced": False, "max_rounds": 12})]
)
def test_all_three_ways_play_the_same_games(game, players, rules):
    def play(first, games):
        rivals = ["random", "greedy:powers=false,space_cards=false", "greedy"]
        return match(game, [first, *rivals[: players - 1]], games, **rules)

    assert same_games(play("greedy", 48), play(GreedyInBatches, 48))
    assert same_games(play("greedy", 12), play(OneByOne(bot=GreedyBot), 12))


@pytest.mark.parametrize(("name", "bot"), [("ladder", Ladder), ("greedy:slips=0.4", Slipping)])
def test_bots_that_slip_play_the_same_games_in_all_three_ways(name, bot):
    in_batches = type("InBatches", (bot,), {})
    native = match(PIRATES, [name, "greedy"], 24)
    assert same_games(native, match(PIRATES, [in_batches, "greedy"], 24))
    assert same_games(native, match(PIRATES, [OneByOne(bot=bot), "greedy"], 24))
    assert not same_games(native, match(PIRATES, ["greedy", "greedy"], 24))


def test_the_native_loop_pauses_for_ctrl_c_and_goes_on_with_the_same_games(monkeypatch):
    kernel, calls = natively._kernel(pe.ruleset(PIRATES).engine), []
    monkeypatch.setattr(natively, "_kernel", lambda _: lambda *a: calls.append(0) or kernel(*a))
    paused = match(PIRATES, ["random", "random"], 2000)
    assert len(calls) > 1
    monkeypatch.setattr(roster, "_NATIVE_GAMES", 50)
    assert same_games(paused, match(PIRATES, ["random", "random"], 2000))


def test_plain_bots_never_return_to_python(monkeypatch):
    monkeypatch.delattr(GreedyBot, "act_views")
    assert match(PIRATES, ["greedy", "random"], 200).agents[0].low > 0.8


@pytest.mark.parametrize(("wish", "deals"), [(1, 8), (50, 50)])
def test_an_agent_gets_the_rows_that_it_asks_for(wish, deals):
    calls = []

    class Wishful(GreedyBot):
        batch_rows = wish

        def act_views(self, views, seeds):
            calls.append(len(views))
            return super().act_views(views, seeds)

    match(PIRATES, [Wishful, GreedyInBatches, "random"], 150, max_rounds=1)
    assert calls[0] == deals


def test_a_network_chooses_alike_whoever_it_meets():
    assert same_games(
        match(PIRATES, [Network, "random"], 6), match(PIRATES, [Network, OneByOne], 6)
    )


@pytest.mark.parametrize("game", [PIRATES, "mission_planets"])
@pytest.mark.parametrize("last", ["random", Dicey])
def test_the_figures_are_those_of_the_saved_games(game, last, tmp_path):
    agents = ["greedy", "greedy:powers=false,trade=false", last]
    rounds = 30 if game == PIRATES else 18
    result = match(game, agents, 29, records=tmp_path, max_rounds=rounds)
    assert result == match(game, agents, 29, max_rounds=rounds)
    records = [pe.Record.load(path) for path in sorted(tmp_path.iterdir())]
    games = [record.replay() for record in records]

    assert (result.games, result.deals, len(games)) == (30, 10, 30)
    assert 0 < result.truncated == sum(game.truncated for game in games) < 30
    assert result.mean_turns == pytest.approx(np.mean([game.turns for game in games]))

    def win_rate(seats):
        pairs = zip(games, seats, strict=True)
        return sum(1 / len(game.winners) for game, seat in pairs if seat in game.winners) / 30

    for agent in result.agents:
        seats = [record.agents.index(agent.name) for record in records]
        scores = [game.scores[seat] for game, seat in zip(games, seats, strict=True)]
        assert agent.win_rate == pytest.approx(win_rate(seats))
        assert agent.mean_score == pytest.approx(np.mean(scores))
    for place, estimate in enumerate(result.turn_order):
        seats = [(record.start().to_act + place) % 3 for record in records]
        assert estimate.value == pytest.approx(win_rate(seats))
    with pytest.raises(pe.InvalidInput, match="holds records already"):
        match(game, agents, 3, records=tmp_path)


def test_seeds_and_domains_give_other_games_and_length_does_not():
    def turns(games=20, **options):
        return match(PIRATES, ["greedy", "random"], games, **options).outcomes.turns.tolist()

    assert turns() == turns(5000)[:20]
    others = [turns(seed=1), *(turns(domain=d) for d in (Domain.EVALUATION, Domain.BENCHMARK))]
    assert len({tuple(each) for each in [turns(), *others]}) == 4


def test_an_agent_draws_level_with_itself():
    first, second = match(PIRATES, ["random", "random"], 100).agents
    assert first.low < first.win_rate == second.win_rate == 0.5 < first.high
    assert first.variance_removed == 1


@pytest.mark.parametrize("precision", [0.2, 0.01])
def test_precision_is_reached_without_many_games_to_spare(precision):
    agents = ["greedy", "greedy:bridges=false", "random"]
    result = match(PIRATES, agents, precision=precision)
    widest = max(agent.high - agent.low for agent in result.agents)
    assert 1.7 * precision < widest <= 2 * precision
    assert result == match(PIRATES, agents, result.games)


def test_an_instance_plays_one_seat_and_hears_the_news():
    class Listener(Dicey):
        heard = 0

        def reset(self, seat, seed):
            self.seat = seat
            super().reset(seat, seed)

        def act(self, view):
            assert view.seat == self.seat
            self.heard += len(view.events)
            return view.action_names[super().act(view)]

    listener = Listener()
    match(PIRATES, [listener, listener], 2, max_rounds=5)
    assert listener.heard > 0


@pytest.mark.parametrize(
    ("agents", "options", "message"),
    [
        ("greedy", {}, "list of at least two"),
        (["greedy"], {}, "list of at least two"),
        (["greedy"] * 9, {}, "players"),
        (["greedy"] * 2, {"players": 3}, "3 players need as many agents"),
        (["greedy", "gredy"], {}, "Did you mean 'greedy'"),
        (["greedy", 3], {}, "not an agent"),
        (["greedy", lambda: 1 / 0], {}, "cannot be made: ZeroDivisionError"),
        (["greedy"] * 2, {"games": 0}, "games must be"),
        (["greedy"] * 2, {"games": 10**12}, "games must be"),
        (["greedy"] * 2, {"games": 10, "precision": 0.1}, "not both"),
        (["greedy"] * 2, {"precision": 1}, "One percentage point is 0.01"),
        (["greedy"] * 2, {"precision": float("nan")}, "precision must be"),
        (["greedy"] * 2, {"seed": -1}, "seed must be"),
        (["greedy"] * 2, {"on_error": "skip"}, "Unknown on_error"),
        (["greedy"] * 2, {"workers": 0}, "workers must be"),
        (["greedy"] * 2, {"records": __file__}, "is not a folder"),
    ],
)
def test_bad_input(agents, options, message):
    with pytest.raises(pe.InvalidInput, match=message):
        match(PIRATES, agents, **options)
