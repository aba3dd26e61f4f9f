"""Greedy's choices in seeded games. Running this file prints them in the frozen file's form."""

import random
import sys

import planets_env as pe
from planets_agents.bots import GreedyBot

CASES = [
    *(
        (name, players)
        for name in ("space_pirates", "space_pirates_advanced")
        for players in (2, 3, 4)
    ),
    *(("mission_planets", players) for players in (2, 3, 4, 6)),
]
SEEDS = range(3)
DECISIONS = 250


def choices(name, players, seed):
    """Every fifth move is random, so that greedy also meets positions that it would avoid."""
    game, bot, draw = pe.Game(name, seed, players=players), GreedyBot(), random.Random(seed).random
    chosen = []
    while not game.done and len(chosen) < DECISIONS:
        action = bot.act(game.view(game.to_act))
        chosen.append(game.action_names[action])
        legal = game.legal_actions()
        game.step(legal[int(draw() * len(legal))] if len(chosen) % 5 == 0 else action)
    return " ".join(chosen)


def all_choices():
    return "".join(
        f"{name} players={players} seed={seed}: {choices(name, players, seed)}\n"
        for name, players in CASES
        for seed in SEEDS
    )


if __name__ == "__main__":
    sys.stdout.write(all_choices())
