"""Uniform random play through each of our interfaces."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import planets_env as pe
from benchmarks.speed.timing import Work, steps_within

STEPS_A_CALL = 200
FILLS_A_CALL = 50
CLONE_AFTER = 60


class Row(NamedTuple):
    label: str
    name: str
    rules: dict[str, Any]


ROWS = [
    Row(f"{label}, {players}p", name, {"players": players, **rules})
    for label, name, rules in [
        ("Space Pirates", "space_pirates", {}),
        ("Space Pirates advanced", "space_pirates_advanced", {}),
        ("Mission Planets", "mission_planets", {}),
        ("Mission Planets, no trade", "mission_planets", {"max_offers": 0}),
        ("Mission Planets v1", "mission_planets-v1", {}),
    ]
    for players in (2, 4)
]


def aec_loop(env: Any) -> Work:
    """The same loop serves our env and the peer's. Steps of finished agents are not counted."""
    draw = random.Random(0).random
    env.reset(seed=0)

    def work() -> int:
        steps = 0
        while steps < STEPS_A_CALL:
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
                if not env.agents:
                    env.reset()
            else:
                legal = observation["action_mask"].nonzero()[0]
                env.step(int(legal[int(draw() * len(legal))]))
                steps += 1
        return steps

    return work


def game_loop(row: Row) -> Work:
    draw, seeds = random.Random(0).random, itertools.count()
    game = pe.Game(row.name, next(seeds), **row.rules)

    def work() -> int:
        nonlocal game
        for _ in range(STEPS_A_CALL):
            view = game.view(game.to_act)
            _ = view.observation, view.action_mask
            legal = view.legal_actions()
            game.step(legal[int(draw() * len(legal))])
            if game.done:
                game = pe.Game(row.name, next(seeds), **row.rules)
        return STEPS_A_CALL

    return work


def clone_loop(position: Any) -> Work:
    def work() -> int:
        for _ in range(STEPS_A_CALL):
            position.clone()
        return STEPS_A_CALL

    return work


def game_to_clone(row: Row) -> pe.Game:
    """The first random game that is still running after `CLONE_AFTER` actions."""
    choose = random.Random(0).choice
    for seed in itertools.count():
        game = pe.Game(row.name, seed, **row.rules)
        while not game.done:
            if len(game.history) == CLONE_AFTER:
                return game
            game.step(choose(game.legal_actions()))
    raise AssertionError("unreachable")


def running_games(row: Row) -> list[pe.Game]:
    """Games in all stages, as a long run has them. Fresh deals would step faster than that."""
    batch = pe.Batch(row.name, 256, **row.rules)
    while batch.episodes.mean() < 2:
        batch.step(batch.random_actions())
    return [batch.game(slot) for slot in range(batch.size)]


def batch_loop(row: Row, size: int, threads: int, games: list[pe.Game]) -> Work:
    batch = pe.Batch(row.name, size, threads=threads, **row.rules)
    for slot, game in zip(range(size), itertools.cycle(games)):
        batch.put(slot, game)

    def work() -> int:
        batch.step(batch.random_actions())
        return size

    for _ in range(20):  # Copies of one game part ways.
        work()
    return work


def separate_loops(row: Row, size: int, games: list[pe.Game], seconds: float) -> Work:
    """Two threads that never wait for each other, with half of the games each."""
    halves, pool = [batch_loop(row, size // 2, 1, games) for _ in range(2)], ThreadPoolExecutor(2)
    return lambda: sum(pool.map(partial(steps_within, seconds), halves))


def fill_loop(row: Row, size: int, threads: int) -> Work:
    """Nothing but writing buffers of the size of a batch's observations and masks."""
    ruleset, pool = pe.ruleset(row.name, **row.rules), ThreadPoolExecutor(threads)
    buffer = np.ones((size, ruleset.observation.size + ruleset.action_count), np.int8)
    parts = np.array_split(buffer, threads)

    def fill(part: np.ndarray) -> None:
        for _ in range(FILLS_A_CALL):  # Many, so that waking the threads does not count.
            np.copyto(part, np.int8(1))  # Unlike `fill`, it lets go of the GIL.

    def work() -> int:
        list(pool.map(fill, parts))
        return size * FILLS_A_CALL

    return work
