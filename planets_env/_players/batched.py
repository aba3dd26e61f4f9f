"""Asks an agent for its decisions in many games of a batch, in the quickest way it offers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from planets_env._players.finding import AgentMaker, AgentSource
from planets_env._util.arrays import Array
from planets_env._util.checks import as_integer, integers
from planets_env._util.errors import IllegalAction
from planets_env.core.batch import Batch
from planets_env.core.game import Game
from planets_env.core.ruleset import Ruleset


class BatchPlayer:
    """One agent, seated in any of a batch's games.

    The seed of a seat's n-th decision is `derive(that seat's seed, n)`. Agents that have both
    `act` and a batch method follow the same rule in `act`, and so choose alike either way.
    """

    def __init__(self, source: AgentSource, ruleset: Ruleset) -> None:
        self._make = AgentMaker(source, ruleset)
        self.name = self._make.name
        self._agent = self._make()
        self.in_batches = hasattr(self._agent, "act_views") or hasattr(self._agent, "act_batch")
        self._seated: dict[tuple[int, int], Any] = {}

    def sit(self, slots: Array, seats: Array, seeds: Array) -> None:
        """Take a seat in each of some new games."""
        if self.in_batches:
            return
        for slot, seat, seed in zip(slots.tolist(), seats.tolist(), seeds.tolist(), strict=True):
            if (slot, seat) not in self._seated:
                self._seated[slot, seat] = self._make() if self._seated else self._agent
            if hasattr(self._agent, "reset"):
                self._seated[slot, seat].reset(seat, seed)

    def act(
        self, batch: Batch, slots: Array, seeds: Array, games: Sequence[Game] | None = None
    ) -> Array:
        """A legal action in each of some slots, given each decision's seed.

        A batch's views hold no events. Pass a `Game` for every slot to let `act` see them.
        """
        if hasattr(self._agent, "act_views"):
            chosen = self._agent.act_views(batch.views(slots), seeds)
        elif self.in_batches:
            chosen = self._agent.act_batch(batch.observations[slots], batch.masks[slots], seeds)
        else:
            chosen = []
            views = (
                batch.views(slots)
                if games is None
                else (games[slot].view(games[slot].to_act) for slot in slots.tolist())
            )
            for slot, view in zip(slots.tolist(), views, strict=True):
                action = self._seated[slot, view.seat].act(view)
                number = as_integer(action)
                chosen.append(self._id_in(batch, slot, action) if number is None else number)
        actions = integers(f"The actions of {self.name}", chosen, len(slots), IllegalAction)
        in_range = np.clip(actions, 0, batch.ruleset.action_count - 1)
        for row in np.flatnonzero((actions != in_range) | (batch.masks[slots, in_range] == 0)):
            self._id_in(batch, slots[row], actions[row])
        return actions

    def _id_in(self, batch: Batch, slot: int, action: Any) -> int:
        """Try an action on a copy of its game, which knows best what may be wrong with it."""
        game = batch.game(slot)
        try:
            game.step(action)
        except IllegalAction as error:
            raise IllegalAction(f"The agent {self.name}: {error}") from None
        return game.history[-1]
