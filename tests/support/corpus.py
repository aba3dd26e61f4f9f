"""Seeded games over every player count and option, shared by the property tests."""

import random
from collections import defaultdict
from functools import cache

import pytest

import planets_env as pe
from planets_agents.bots import GreedyBot

PIRATE_RULES = [
    {"players": 2, "max_events": 200, "observe_previews": True},
    {"players": 3, "skip_forced": False, "may_stay": True, "observe_graph": True},
    {"players": 4, "skip_forced": False, "bridge_in_asteroids": False, "max_rounds": 25},
]
MISSION_RULES = [
    {"players": 2},
    {"players": 3, "skip_forced": False, "found_after_spend": False, "max_trade_cards": 1},
    {"players": 4, "max_offers": 0, "hand_limit": 2, "observe_graph": True, "max_rounds": 20},
    {"players": 5, "max_offers": 1, "max_trade_cards": 7, "hand_limit": 12, "points_to_win": 10},
    {"players": 6, "skip_forced": False, "max_offers": 3, "points_to_win": 5, "max_events": 99},
    {"players": 2, "observe_previews": True, "max_rounds": 20},
]
RULES = {
    "space_pirates": PIRATE_RULES,
    "space_pirates_advanced": PIRATE_RULES,
    "mission_planets": MISSION_RULES,
}
HAGGLING = [
    pe.ruleset("mission_planets-v1", players=3, observe_graph=True),
    pe.ruleset("mission_planets-v1", players=6, max_trade_cards=2, points_to_win=5),
]
RULESETS = [pe.ruleset(name, **rules) for name in RULES for rules in RULES[name]] + HAGGLING[:1]
DECISIONS = 2500

every_game = pytest.mark.parametrize("name", RULES)
every_ruleset = pytest.mark.parametrize(
    "ruleset", RULESETS, ids=lambda ruleset: f"{ruleset.id}-{ruleset.players}"
)


def kind_of(action_name):
    return action_name if action_name.startswith("play:") else action_name.partition(":")[0]


def choose(game, rng):
    """`greedy` moves a game on; a random kind of action reaches the corners that it avoids."""
    if rng.random() < 0.6:
        return GreedyBot().act(game.view(game.to_act))
    by_kind = defaultdict(list)
    for action in game.legal_actions():
        by_kind[kind_of(game.action_names[action])].append(action)
    return rng.choice(rng.choice(list(by_kind.values())))


@cache
def positions(ruleset):
    """Every position of some whole games, the final ones included. Clone one to play on."""
    rng, found = random.Random(0), []
    while len(found) < DECISIONS:
        game = pe.Game(ruleset, seed=len(found))
        found.append(game.clone())
        while not game.done:
            game.step(choose(game, rng))
            found.append(game.clone())
    return found


def phase_of(game):
    return "over" if game.done else game.spectate().phase


@cache
def from_each_phase(ruleset, most=6):
    """A few positions of every phase, however rare it is."""
    by_phase = defaultdict(list)
    for game in positions(ruleset):
        by_phase[phase_of(game)].append(game)
    rng = random.Random(0)
    return [
        game for games in by_phase.values() for game in rng.sample(games, min(most, len(games)))
    ]


def midgame(name, size=64, steps=30, **rules):
    batch = pe.Batch(name, size, seed=3, **rules)
    for _ in range(steps):
        batch.step(batch.random_actions())
    return batch


def editable(game):
    """A copy of a game, and its raw state for tampering with."""
    twin = game.clone()
    return twin, game.ruleset.engine.state(twin._buffer)
