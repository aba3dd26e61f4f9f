"""Asks the agents in the seats of a `Batch`, each in the quickest way that it offers."""

from collections import defaultdict

import numpy as np
from numpy.typing import ArrayLike

from planets_env.core.batch import Batch
from planets_env.core.engine.seed_kernels import derive_each
from planets_env.core.engine.state import MAX_SEATS
from planets_env.core.game import Game, legal_id
from planets_env.core.views import Views
from planets_env.players.failures import AGENT_ERRORS, blame
from planets_env.players.game_seats import Plan
from planets_env.players.player import Player
from planets_env.players.timesteps import Timesteps, seen_in_batch, seen_in_games
from planets_env.utils.arrays import Array
from planets_env.utils.errors import IllegalAction

LEARNER = "learner"
"""What records call a seat that the caller plays."""


class BatchSeats:
    """Call `sit` for each new game, then `choose` and `play` in turn.

    The seed of a seat's n-th decision is `derive(that seat's seed, n)`. Agents that have both
    `act` and a batch method follow the same rule in `act`, and so choose alike either way.

    Attributes:
        seated: Which of the `players` has each seat of each game, or -1 for none of them.
        agent_seeds: Each seat's seed for its agent.
        decisions: How many decisions each seat's agent has made in the running game.
        begun: Whether each seat's agent has been told that its game has begun.
        shadows: A `Game` that repeats each slot's steps, for events and records. It runs at the
            speed of Python, and so only where it is needed.
    """

    def __init__(self, batch: Batch, may_forfeit: bool = False) -> None:
        self.batch, self._may_forfeit = batch, may_forfeit
        self.players: list[Player] = []
        self.seated = np.full((batch.size, MAX_SEATS), -1)
        self.agent_seeds = np.zeros_like(self.seated)
        self.decisions = np.zeros_like(self.seated)
        self.shadows: list[Game] = []
        self.begun = np.zeros(self.seated.shape, bool)
        self._plans = defaultdict[int, Plan](Plan)

    def add_player(self, player: Player) -> None:
        self.players.append(player)
        lacks_history = player.history_rows > self.batch.history.shape[1]
        if not player.in_batches or player.reads_events or lacks_history:
            self.keep_shadows()

    def keep_shadows(self) -> None:
        self.shadows = self.shadows or [self.batch.game(slot) for slot in range(self.batch.size)]

    def sit(self, slots: Array, seated: Array, agent_seeds: Array, game_seeds: Array) -> None:
        """Seat the games that the batch has just dealt in some slots, with a column a seat."""
        seats = slots, slice(seated.shape[1])
        self.seated[seats], self.agent_seeds[seats] = seated, agent_seeds
        self.decisions[slots], self.begun[slots] = 0, False
        if self.shadows:
            for slot, seed in zip(slots, game_seeds, strict=True):
                self.shadows[slot] = Game(self.shadows[slot].ruleset, seed)
                self._plans.pop(slot, None)

    def names(self, slot: int) -> list[str]:
        """Who has each seat of a game."""
        seated = self.seated[slot, : self.batch.players[slot]]
        return [LEARNER if index < 0 else self.players[index].name for index in seated]

    def choose(self, slots: Array) -> Array:
        """A legal action in each of some slots, or what `fail` gives."""
        movers = slots, self.batch.to_act[slots]
        seeds = derive_each(self.agent_seeds[movers], self.decisions[movers])
        asked, actions = self.seated[movers], np.empty(len(slots), np.int64)
        for index in np.flatnonzero(np.bincount(asked)):
            own, player = asked == index, self.players[index]
            if player.in_batches:
                actions[own] = self._ask_batch(player, slots[own], seeds[own])
            else:
                actions[own] = [self._ask(player, slot) for slot in slots[own].tolist()]
        self.decisions[movers] += 1
        return actions

    def play(self, actions: ArrayLike, active: Array | None = None) -> None:
        """`Batch.step`, which the shadows follow."""
        self.batch.step(actions, active)
        for slot, game in enumerate(self.shadows):
            if self.batch.forfeited[slot]:
                game.forfeit()
            elif active is None or active[slot]:
                game.step(np.asarray(actions)[slot])

    def game(self, slot: int) -> Game:
        """The game in a slot, with its history if that is known."""
        return self.shadows[slot] if self.shadows else self.batch.game(slot)

    def fail(self, slot: int, error: BaseException) -> int:
        """The agent that is to act in a slot has failed."""
        seed = int(self.agent_seeds[slot, self.batch.to_act[slot]])
        raise blame(self.game(slot), self.names(slot), seed, error) from error

    def _ask(self, player: Player, slot: int) -> int:
        game = self.shadows[slot]
        seat = game.to_act
        agent = player.instance((slot, seat), game.ruleset)
        try:
            if not self.begun[slot, seat] and hasattr(agent, "reset"):
                agent.reset(seat, int(self.agent_seeds[slot, seat]))
            self.begun[slot, seat] = True
            return self._plans[slot].next_step(game, agent)
        except AGENT_ERRORS as error:
            return self.fail(slot, error)

    def _ask_batch(self, player: Player, slots: Array, seeds: Array) -> Array:
        batch = self.batch
        try:
            if player.is_recurrent:
                actions = player.ask_recurrent(self._timesteps(player, slots, seeds))
            elif player.on_device and batch.device != "cpu":
                actions = player.ask_on_device(batch, slots.copy(), seeds.copy())
            else:
                actions = player.ask_batch(
                    lambda: self._views(player, slots),
                    lambda: (batch.observations[slots], batch.masks[slots]),
                    seeds.copy(),
                    self.agent_seeds[slots, batch.to_act[slots]],
                )
        except AGENT_ERRORS as error:
            return self._find_failures(player, slots, seeds, error)
        in_range = np.clip(actions, 0, batch.ruleset.action_count - 1)
        for row in np.flatnonzero((actions != in_range) | (batch.masks[slots, in_range] == 0)):
            try:
                legal_id(batch.game(slots[row]), actions[row])
            except IllegalAction as error:
                actions[row] = self.fail(slots[row], error)
        return actions

    def _views(self, player: Player, slots: Array) -> Views:
        if not player.reads_events:
            return self.batch.views(slots)
        games = [self.shadows[slot] for slot in slots]
        return Views.of(*(game.view(game.to_act) for game in games), rulesets=self.batch.rulesets)

    def _timesteps(self, player: Player, slots: Array, seeds: Array) -> Timesteps:
        rows = player.history_rows
        if rows <= self.batch.history.shape[1]:
            seen = seen_in_batch(self.batch, slots, rows)
        else:
            seen = seen_in_games([self.shadows[slot] for slot in slots], rows)
        seats = self.batch.to_act[slots]
        starts = ~self.begun[slots, seats]
        self.begun[slots, seats] = True
        views = self._views(player, slots) if player.takes_views else None
        return Timesteps(*seen, seeds, slots.copy(), seats, starts, self.batch.size, views)

    def _find_failures(
        self, player: Player, slots: Array, seeds: Array, error: BaseException
    ) -> Array:
        """Ask again one game at a time, to tell which games an error belongs to."""
        if len(slots) == 1 or player.is_recurrent:  # A memory must not see a decision twice.
            return np.array([self.fail(slot, error) for slot in slots])
        alone = zip(slots[:, None], seeds[:, None], strict=True)
        actions = np.concatenate([self._ask_batch(player, slot, seed) for slot, seed in alone])
        if not self._may_forfeit:  # It fails on several games only, which is still a fault.
            self.fail(slots[0], error)
        return actions
