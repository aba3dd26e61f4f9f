"""Who sits where in an episode of a single-seat env. It all follows from the env's seed."""

import os
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias
from weakref import WeakValueDictionary

import numpy as np

from planets_env.core.engine.seed_kernels import derive_each, episode_seeds
from planets_env.core.engine.state import MAX_SEATS
from planets_env.core.ruleset import Ruleset
from planets_env.core.seeds import Domain, domain_seed
from planets_env.players.batch_seats import BatchSeats
from planets_env.players.finding import AgentSource, copy_agent
from planets_env.players.player import Player, make_players
from planets_env.utils.arrays import Array
from planets_env.utils.errors import InvalidInput

Opponents: TypeAlias = AgentSource | Sequence[AgentSource]
"""One agent for all other seats, or several, of which each seat draws one each episode."""
_REMEMBERING = WeakValueDictionary[int, Player]()
"""By the `id` of each instance that has a memory and plays in some env."""


class Seating(NamedTuple):
    """One row an episode. The last two have a column for every possible seat."""

    learner: Array
    opponents: Array
    agent_seeds: Array


def list_opponents(opponents: Opponents) -> list[AgentSource]:
    if isinstance(opponents, str | os.PathLike) or not isinstance(opponents, Sequence):
        return [opponents]
    if not opponents:
        raise InvalidInput("opponents must not be an empty list.")
    return list(opponents)


def make_opponents(opponents: Opponents, *rulesets: Ruleset) -> list[Player]:
    """Envs play side by side, so one gets a copy of an instance that remembers another's game."""
    sources = list_opponents(opponents)
    copies = {id(each): copy_agent(each) for each in sources if id(each) in _REMEMBERING}
    players = make_players([copies.get(id(each), each) for each in sources], *rulesets)
    for player in players:
        if player.is_recurrent or hasattr(player.agent, "reset"):
            _REMEMBERING[id(player.agent)] = player
    return players


def draw_seating(
    seed: int, slots: Array, episodes: Array, players: Array, weights: Array
) -> Seating:
    """Seat the learner uniformly, and give each seat an opponent in proportion to its weight."""
    draws = episode_seeds(domain_seed(Domain.SEATING, seed), slots, episodes)
    agents = episode_seeds(domain_seed(Domain.AGENTS, seed), slots, episodes)
    thresholds = np.cumsum(weights) / np.sum(weights)
    return Seating(
        learner=(_fraction(draws) * players).astype(np.int64),
        opponents=np.searchsorted(thresholds[:-1], _fraction(_for_each_seat(draws)), side="right"),
        agent_seeds=_for_each_seat(agents),
    )


def take_seats(seats: BatchSeats, slots: Array, weights: Array) -> Array:
    """Seat the games that were just dealt in some slots, and return the learner's seat in each.

    Every other seat is drawn by the `weights`: the learner's, then one for each of `seats.players`.
    """
    batch, columns = seats.batch, np.arange(MAX_SEATS)
    players, episodes = batch.players[slots], batch.episodes[slots]
    drawn = draw_seating(batch.seed, slots, episodes, players, weights)
    others = (columns < players[:, None]) & (columns != drawn.learner[:, None])
    seated = np.where(others, drawn.opponents - 1, -1)
    seats.sit(slots, seated, drawn.agent_seeds, episode_seeds(batch.seed, slots, episodes))
    return drawn.learner


def _for_each_seat(seeds: Array) -> Array:
    seats = np.tile(np.arange(MAX_SEATS), len(seeds))
    return derive_each(np.repeat(seeds, MAX_SEATS), seats).reshape(len(seeds), MAX_SEATS)


def _fraction(numbers: Array) -> Array:
    return (numbers >> 31) / 2.0**32
