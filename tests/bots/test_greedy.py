from pathlib import Path

import numpy as np
import pytest
from golden_choices import all_choices

import planets_env as pe
from planets_agents.bots import GreedyBot, RandomBot


def choice(name, position, bot=None, **rules):
    game = pe.Game.from_position(name, position, **rules)
    return game.action_names[(bot or GreedyBot()).act(game.view(game.to_act))]


def test_its_choices_are_frozen():
    frozen = Path(__file__).with_name("greedy-v0.txt").read_text(encoding="utf-8")
    assert all_choices().splitlines() == frozen.splitlines()


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("space_pirates", {"players": [2, 3, 4], "may_stay": True, "skip_forced": False}),
        ("space_pirates_advanced", {"players": [2, 3, 4], "bridge_in_asteroids": False}),
        ("mission_planets", {"players": [2, 3, 4, 5, 6], "skip_forced": False}),
        ("mission_planets", {"found_after_spend": False, "hand_limit": 12, "points_to_win": 30}),
        ("mission_planets", {"players": 3, "max_trade_cards": 7, "max_offers": 5, "hand_limit": 0}),
    ],
)
@pytest.mark.parametrize("skilled", [True, False])
def test_it_plays_legally_from_any_position(name, rules, skilled):
    batch, bot = pe.Batch(name, 120, **rules), GreedyBot(*[skilled] * 4)
    slots, wander = np.arange(120), np.random.default_rng(0)
    for _ in range(500):
        actions = bot.act_views(batch.views(), slots)
        assert batch.masks[slots, actions].all()
        batch.step(np.where(wander.random(120) < slots / 240, batch.random_actions(), actions))


@pytest.mark.parametrize(
    ("name", "skill", "kinds"),
    [
        ("space_pirates", "powers", {"refuel", "warp", "dodge", "bang"}),
        ("space_pirates_advanced", "bridges", {"bridge"}),
        ("mission_planets", "space_cards", {"play", "extra", "meteorite", "invade"}),
        ("mission_planets", "trade", {"give", "want", "propose", "accept", "partner"}),
    ],
)
def test_a_skill_is_used_exactly_when_it_is_on(name, skill, kinds):
    def kinds_played(bot):
        batch, played = pe.Batch(name, 100, players=3), set()
        for _ in range(200):
            actions = bot.act_views(batch.views(), np.arange(100))
            played |= set(actions.tolist())
            batch.step(actions)
        return {batch.action_names[action].partition(":")[0] for action in played}

    assert kinds <= kinds_played(GreedyBot())
    assert not kinds & kinds_played(GreedyBot(**{skill: False}))


def test_it_burns_fuel_to_reach_a_treasure():
    position = {"hands": {0: ["fuel"]}, "empty": ["p1", "p2", "p3", "p4"], "turn_dice": ["red"]}
    assert choice("space_pirates", position) == "refuel:p5"


def test_it_leaves_the_last_treasure_while_it_is_behind():
    def with_hands(own, other):
        empty = [f"p{number}" for number in range(2, 21)]
        hands = {0: ["fuel", *own], 1: other}
        return choice("space_pirates", {"hands": hands, "empty": empty, "turn_dice": ["blue"]})

    assert with_hands(["plain"] * 4, ["plain"]) == "refuel:p1"
    assert with_hands([], ["plain"] * 5) != "refuel:p1"


def test_it_completes_a_pair_with_the_wild_card():
    position = {"rolled": True, "ships": {0: "gas"}, "hands": {0: ["gas", "extra_planet"]}}
    assert choice("mission_planets", position) == "extra:gas"


def test_it_aims_the_meteorite_where_it_hurts_most():
    bases = {0: ["gas"], 1: ["fire_1", "gas", "new_earth"]}
    position = {"rolled": True, "bases": bases, "hands": {0: ["meteorite"]}}
    assert choice("mission_planets", position) == "meteorite:new_earth"


@pytest.mark.parametrize(
    ("give", "want", "answer"), [("new_earth", "ice", "accept"), ("fire", "new_earth", "decline")]
)
def test_it_judges_an_offer(give, want, answer):
    hands = {0: ["new_earth", "fire"], 1: ["new_earth", "ice"]}
    position = {"rolled": True, "hands": hands, "ships": {1: "new_earth"}}
    game = pe.Game.from_position("mission_planets", position)
    for action in (f"give:{give}", f"want:{want}", "propose"):
        game.step(action)
    assert game.action_names[GreedyBot().act(game.view(1))] == answer


def test_a_skill_is_true_or_false():
    with pytest.raises(pe.InvalidInput, match="trade is true or false"):
        GreedyBot(trade="no")


@pytest.mark.parametrize("bot", [GreedyBot, RandomBot])
def test_a_waiting_seat_has_nothing_to_choose(bot):
    with pytest.raises(pe.IllegalAction, match="not to act"):
        bot().act(pe.Game("space_pirates").view(1))


def test_random_is_uniform_over_the_legal_actions():
    position = {"hands": {0: ["spaceship", "fuel"]}, "empty": ["p1", "p2"], "turn_dice": ["red"]}
    view = pe.Game.from_position("space_pirates", position).view(0)
    legal, draws = view.legal_actions(), 52_000
    views = pe.Views([view.ruleset], np.tile(view.state_bytes, (draws, 1)))
    seeds = np.random.default_rng(0).integers(2**63, size=draws)
    counts = np.bincount(RandomBot().act_views(views, seeds), minlength=200)
    assert np.flatnonzero(counts).tolist() == legal
    assert len(legal) == 26
    assert np.abs(counts[legal] - 2000).max() < 4 * 2000**0.5
