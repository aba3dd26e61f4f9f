import numpy as np
import pytest

import planets_env as pe
from planets_agents.bots import GreedyBot, GreedyV1
from planets_agents.search import SearchBot, rollouts

GAMES = [
    *((name, n) for name in ("space_pirates", "space_pirates_advanced") for n in (2, 3, 4)),
    *(("mission_planets", n) for n in range(2, 7)),
]


def positions(name, players):
    batch = pe.Batch(name, 12, players=players)
    for step in range(1, 90):
        batch.step(batch.random_actions(), np.arange(12) * 8 >= step)
    return batch


def choose(view, seed, simulations=40):
    bot = SearchBot(simulations)
    bot.reset(view.seat, seed)
    return bot.act(view)


@pytest.mark.parametrize(("name", "players"), GAMES)
def test_its_choice_is_legal_and_rests_on_its_view_and_seed_alone(name, players):
    for view in positions(name, players).views():
        action = choose(view, seed=1)
        assert action in view.legal_actions()
        assert choose(view.sample(7).view(view.seat), seed=1) == action


@pytest.mark.parametrize("simulations", [1, 7, 100])
def test_it_keeps_to_its_budget(simulations):
    for view in positions("mission_planets", 2).views():
        work = rollouts.Workspace.of(view.ruleset)
        search = rollouts.search_kernel(view.ruleset.engine)
        search(view.state_bytes.copy(), 0, simulations, GreedyBot().skills, work)
        choices = len(view.legal_actions())
        assert simulations - choices < work.trials.sum() <= simulations or choices == 1


def test_a_long_search_pauses_for_ctrl_c_and_keeps_its_budget():
    view = next(v for v in positions("space_pirates", 2).views() if len(v.legal_actions()) > 1)
    work, search = rollouts.Workspace.of(view.ruleset), rollouts.search_kernel(view.ruleset.engine)
    known, pauses = view.state_bytes.copy(), 0
    while search(known, 0, 20_000, GreedyBot().skills, work) == rollouts.NO_ACTION:
        pauses += 1
    assert pauses > 1
    assert 20_000 - len(view.legal_actions()) < work.trials.sum() <= 20_000


def test_without_playouts_it_follows_greedy():
    for view in positions("mission_planets", 3).views():
        assert choose(view, 0, simulations=1) == GreedyBot().act(view)


def test_its_playouts_can_be_those_of_greedy_v1():
    batch, slots = pe.Batch("mission_planets", 30, players=3), np.arange(30)
    for _ in range(3):
        batch.step(batch.random_actions())
    bots = SearchBot(1, playouts="greedy-v1"), GreedyV1(), GreedyBot()
    search, new, old = (bot.act_views(batch.views(), slots).tolist() for bot in bots)
    assert search == new != old
    with pytest.raises(pe.InvalidInput, match="playouts: Unknown bot 'greedy-v2'"):
        SearchBot(playouts="greedy-v2")


def test_it_finds_a_win_in_this_turn():
    # Only the base on sand wins, through the two terraforming cards.
    tiles = ["sand_1", "space_1", "gas", "space_2", "space_3", "space_4", "space_5", "space_6"]
    tiles += ["alien", "fire_1", "fire_2", "fire_3", "ice_1", "ice_2", "ice_3", "water_1"]
    tiles += ["water_2", "sand_2", "new_earth"]
    position = {
        "rolled": True,
        "jumps": 1,
        "tiles": tiles,
        "bases": {0: ["new_earth", "ice_1", "fire_1"], 1: ["water_1", "water_2", "new_earth"]},
        "hands": {0: ["sand", "sand", "gas", "gas", "terraforming", "terraforming"]},
    }

    def winners_after_the_turn(bot):
        game = pe.Game.from_position("mission_planets", position, max_offers=0)
        while game.turns == 1 and not game.done:
            game.step(bot.act(game.view(0)))
        return game.winners

    assert winners_after_the_turn(SearchBot(600)) == (0,)


def test_preferences_peak_at_its_choice_and_leave_its_stream_alone():
    for view in positions("space_pirates_advanced", 2).views():
        bot = SearchBot(60)
        bot.reset(view.seat, 5)
        shares = bot.preferences(view)
        assert list(shares) == view.legal_actions()
        assert sum(shares.values()) == pytest.approx(1)
        assert [a for a in shares if shares[a] > max(shares.values()) - 1e-3] == [
            choose(view, 5, 60)
        ]
        assert bot.act(view) == choose(view, 5, 60)


@pytest.mark.parametrize("simulations", [0, -3, 2.5, "many", True])
def test_the_budget_is_a_positive_whole_number(simulations):
    with pytest.raises(pe.InvalidInput, match="simulations must be a whole number"):
        SearchBot(simulations)
