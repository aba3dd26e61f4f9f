"""Fills the cache ahead. A kernel compiles on its first call, so this makes the usual calls."""

from contextlib import suppress

import numpy as np

import planets_agents
from planets_agents.abilities import WinEstimator
from planets_env import Batch, Game, InvalidInput, OfferMenu, Ruleset
from planets_env.core.ruleset import make_ruleset
from planets_env.players.abilities import offers
from planets_env.players.game_seats import GameSeats
from planets_env.players.player import Player

_AGENTS = ("random", "greedy", "search", "baseline", "baseline-v1", "baseline-v2", "expert")
_DECISIONS = 12
"""Enough to get past the first ones, which an agent may make without a search."""


def compile_game(name: str) -> list[str]:
    """Compile a game, its batches and those of our agents that can play it. Return their names."""
    ruleset = make_ruleset(name, {})
    _use_a_game(ruleset)
    _use_a_batch(ruleset)
    players = []
    for agent in _AGENTS:  # All are bound first, so that their kernels can compile side by side.
        with suppress(InvalidInput):
            players.append(Player(agent, ruleset))
    for player in players:
        _use_an_agent(player, ruleset)
    planets_agents.match(name, ["random"] * ruleset.players, games=1)
    return [player.name for player in players]


def _use_a_game(ruleset: Ruleset) -> None:
    game = Game(ruleset, 0)
    game.observe(0)
    game.full_state(0)
    game.view(game.to_act).sample(0).reroll(0)
    game.step(game.legal_actions()[0])
    if ruleset.spec.menu:
        OfferMenu(ruleset).observe(game.view(0))


def _use_a_batch(ruleset: Ruleset) -> None:
    batch, seeds = Batch(ruleset.id, 2, 0), np.arange(2)
    batch.step(batch.random_actions())
    batch.sample(seeds).take(seeds).reroll(seeds)
    batch.views().sample(seeds)
    _ = batch.states(), batch.scores, batch.worlds


def _use_an_agent(player: Player, ruleset: Ruleset) -> None:
    if offers(player.agent, WinEstimator):
        for seat in range(ruleset.players):
            player.agent.win_chance(Game(ruleset, 0).view(seat))
    play_opening(player, ruleset)


def play_opening(player: Player, ruleset: Ruleset) -> None:
    """Have an agent make a game's first decisions in every seat, so that it compiles."""
    game, seats = Game(ruleset, 0), GameSeats([player] * ruleset.players, 0, as_in_a_batch=True)
    while not game.done and len(game.history) < _DECISIONS:
        game.step(seats.choose(game))
