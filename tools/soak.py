"""Play for long: first with every invariant checked at every decision, then for memory's sake."""

import argparse
import random
import time
from math import ceil

import numpy as np
import psutil
from invariants import CARDS, TREASURES, check_batch

import planets_env as pe
from planets_agents.bots import GreedyBot

NAMES = ("space_pirates", "space_pirates_advanced", "mission_planets", "mission_planets-v1")
CHECKED_SLOTS, CHECKED_STEPS = 256, 400
LONG_SLOTS = 1024
STEPS_BETWEEN_CHECKS = 5000
MOST_GROWTH_MIB = 8


def random_boards(rng):
    planets = rng.randint(2, 30)
    mix = rng.choices(TREASURES, k=planets)
    return {
        "planets": planets,
        "seed": rng.randrange(10**9),
        "count": rng.randint(1, 8),
        "colors": rng.randint(1, 8),
        "treasures": {kind: mix.count(kind) for kind in TREASURES},
    }


def random_universe(rng, players):
    planets = {
        kind: {
            "tiles": rng.randint(1, 3 if index < 4 else 2),
            "points": rng.randint(0, 5),
            "set_bonus": rng.randint(0, 5),
            "cards": rng.randint(6, 16),
        }
        for index, kind in enumerate(CARDS[:6])
    }
    space, aliens, width = rng.randint(players, 8), rng.randint(0, 7), rng.randint(1, 7)
    tiles = sum(kind["tiles"] for kind in planets.values()) + space + aliens
    return {
        "rows": [min(width, tiles - start) for start in range(0, tiles, width)],
        "space_tiles": space,
        "alien_tiles": aliens,
        "bases": rng.randint(1, 16),
        "starting_hand": rng.sample(CARDS[:7], rng.randint(0, 7)),
        "roulette": ["start", *rng.choices([*CARDS[:6], "+1", "+2", "+3"], k=rng.randint(5, 31))],
        "planets": planets,
        "space_cards": {card: rng.randint(0, 7) for card in CARDS[7:]} | {"fuel": 6},
    }


def random_rules(name, run, rng):
    """Random options. Player counts come in turn, so that none is missed."""
    is_mission = name.startswith("mission_planets")
    players = 2 + run % (5 if is_mission else 3)
    options = pe.ruleset(name).spec.options.model_fields
    rules = {key: rng.random() < 0.5 for key in options if isinstance(options[key].default, bool)}
    rules |= {"players": players, "max_rounds": rng.choice([5, 30, 500, 500])}
    if not is_mission:
        return rules | {"board": rng.choice(["default", "small", random_boards(rng)])}
    return rules | {
        "universe": rng.choice(["default", random_universe(rng, players)]),
        "points_to_win": rng.randint(1, 14),
        "hand_limit": rng.choice([0, 2, 7, 7, 12, 144]),
        "max_offers": rng.choice([0, 0, 1, 2, 5]),
        "max_trade_cards": rng.randint(1, 7),
    }


def checked_play(name, decisions, seed):
    """Half the slots mostly follow `greedy`, which reaches late positions; the rest is random."""
    rng, bot, played, games, run = random.Random(f"{name} {seed}"), GreedyBot(), 0, 0, 0
    while played < decisions:
        rules = random_rules(name, run, rng)
        batch = pe.Batch(name, CHECKED_SLOTS, seed=(batch_seed := rng.randrange(2**60)), **rules)
        whims = np.random.default_rng(batch_seed)
        try:
            for _ in range(min(CHECKED_STEPS, ceil((decisions - played) / CHECKED_SLOTS))):
                actions = batch.random_actions()
                slots = np.flatnonzero(whims.random(CHECKED_SLOTS // 2) < 0.9)
                actions[slots] = bot.act_views(batch.views(slots), slots)
                batch.step(actions)
                check_batch(batch)
                played += CHECKED_SLOTS
            for slot in range(0, CHECKED_SLOTS, 32):
                game = batch.game(slot)
                view = pe.Game.from_json(game.to_json()).view(slot % game.players)
                assert pe.Game.from_json(view.sample(slot).to_json()).view(view.seat) == view
        except Exception as error:
            error.add_note(f"In {name} with the seed {batch_seed} and the rules {rules}")
            raise
        games, run = games + int(batch.episodes.sum()), run + 1
    return f"{played:,} decisions, {games:,} games, {run} sets of options"


def resident_mib():
    return psutil.Process().memory_info().rss / 2**20


def long_play(name, decisions, seed):
    batch = pe.Batch(name, LONG_SLOTS, seed=seed, players=3)
    steps, settled = ceil(decisions / LONG_SLOTS), None
    for step in range(steps):
        batch.step(batch.random_actions())
        if step % STEPS_BETWEEN_CHECKS == 0:
            check_batch(batch)
            settled = settled or resident_mib()
    growth = resident_mib() - settled
    assert growth < MOST_GROWTH_MIB, f"Memory grew by {growth:.1f} MiB."
    games = batch.episodes.sum()
    return f"{steps * LONG_SLOTS:,} decisions, {games:,} games, memory {growth:+.1f} MiB"


def soak(checked, unchecked, seed):
    for play, decisions in ((checked_play, checked), (long_play, ceil(unchecked / len(NAMES)))):
        for name in NAMES if decisions else ():
            began = time.process_time()
            outcome = play(name, decisions, seed)
            print(
                f"{play.__name__} {name}: {outcome}, {time.process_time() - began:.0f} s",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checked", type=int, default=10**7, help="decisions for each game")
    parser.add_argument("--unchecked", type=int, default=10**9, help="decisions in all")
    parser.add_argument("--seed", type=int, default=0)
    soak(**vars(parser.parse_args()))
