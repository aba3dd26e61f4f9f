"""An attacker that tests terms on a private copy of its rivals before it puts them."""

import zlib

import numpy as np

from planets_agents.knowledge.trader import GOODS, Notes, Stance, learned_stances
from planets_agents.policies import BaselineV2
from planets_env import Batch, Ruleset, Views
from planets_env.games.mission_planets.state import Phase
from planets_env.kit import Array
from planets_env.players.batch_seats import BatchSeats
from planets_env.players.player import Player


class Prober(BaselineV2):
    """Moves as `baseline-v2`, and tries several stances at each offer and each answer.

    A trial deals the hidden cards anew and plays the offer to its end. The copy in it answers as
    the target would, except that it remembers no earlier offers.
    """

    def __init__(self, target: str, trials: int = 12) -> None:
        super().__init__()
        self._target, self._stances = target, learned_stances(trials)
        self._stances[1:, Stance.BOLDNESS] = np.linspace(-3, 8, trials - 1)
        whims = np.random.default_rng(0).normal(0, 0.03, (trials - 1, GOODS))
        self._stances[1:, Stance.PRICES :] = whims

    def bind(self, ruleset: Ruleset) -> None:
        super().bind(ruleset)
        self._copy = Player(self._target, ruleset)

    def haggle(
        self, ruleset: Ruleset, states: Array, rows: Array, memories: Array, stances: Array
    ) -> tuple[Array, Notes]:
        _, notes = super().haggle(ruleset, states, rows, memories.copy(), stances)
        if len(asking := np.flatnonzero(notes.asks)):
            chances = self._try(Views([ruleset], states[rows[asking]]), memories[asking])
            stances[asking] = self._stances[chances.argmax(axis=1)]
        return super().haggle(ruleset, states, rows, memories, stances)

    def _try(self, views: Views, memories: Array) -> Array:
        """The seat's chance after each stance, with a row a view."""
        origins = np.arange(len(views)).repeat(len(self._stances))
        seeds = np.array([zlib.crc32(state) for state in views.states])
        games, memories = views.sample(seeds[origins], origins), memories[origins]
        seats, slots, rivals = games.to_act.copy(), np.arange(games.size), BatchSeats(games)
        rivals.add_player(self._copy)
        zeros = np.zeros((games.size, views.ruleset.players), np.int64)
        rivals.sit(slots, zeros, zeros, slots)

        stances, trading = np.tile(self._stances, (len(views), 1)), np.ones(games.size, bool)
        while trading.any():
            actions, ours = np.zeros(games.size, np.int64), games.to_act == seats
            own, others = np.flatnonzero(trading & ours), np.flatnonzero(trading & ~ours)
            recalled = memories[own]
            actions[own], _ = super().haggle(
                games.ruleset, games.state_bytes, own, recalled, stances[own]
            )
            memories[own], stances = recalled, learned_stances(games.size)
            if len(others):
                actions[others] = rivals.choose(others)
            trading &= actions >= 0
            games.step(actions, trading)
            trading &= _has_open_trade(games)
        return self.win_chances(games)[slots, seats].reshape(len(views), -1)


def _has_open_trade(games: Batch) -> Array:
    phases = games.ruleset.engine.state.column(games.state_bytes, "phase")
    is_open: Array = (phases >= Phase.GIVE) & (phases <= Phase.PARTNER) & (games.to_act >= 0)
    return is_open
