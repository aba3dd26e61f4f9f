"""The arrays of a batch, and all the ways to read them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planets_env.core.batch_memory import Settings, new_slots
from planets_env.core.engine._numba.compiler import COMPILING
from planets_env.core.engine.gpu.arrays import DeviceArray
from planets_env.core.engine.gpu.batch_kernels import mark_done
from planets_env.core.engine.sharing import CHUNK, Tally
from planets_env.core.engine.slots import NOT_FOUND
from planets_env.core.engine.state import NOBODY
from planets_env.core.game import Game
from planets_env.core.ruleset import Ruleset
from planets_env.core.seeds import resolve_seed
from planets_env.utils.arrays import Array
from planets_env.utils.checks import as_array, indices, integer, integers
from planets_env.utils.errors import InvalidInput
from planets_env.utils.threads import Guard, StepThreads, exclusive

_LOOKS = 1_000_000 if COMPILING else 0
"""How many lanes an idle thread looks at before it sleeps, which takes about a millisecond."""


class BatchArrays:
    """The base of `Batch`. Its slots hold no games until that deals or copies some."""

    def __init__(self, rulesets: tuple[Ruleset, ...], choice: Array, settings: Settings) -> None:
        """`choice` says which of the rulesets each slot plays by."""
        self.rulesets, self.ruleset, self._settings = rulesets, rulesets[0], settings
        self.size = size = len(choice)
        self.threads, self._device = settings.threads, settings.device
        self.device = self._device.name if self._device else "cpu"
        self.players = np.array([each.players for each in rulesets])[choice]
        self.players.setflags(write=False)

        threads = 1 if self._device else min(self.threads, -(-size // CHUNK))
        self._threads, self._guard = StepThreads(threads, _LOOKS), Guard()
        self._slots = new_slots(rulesets, choice, settings, threads)
        self.observations, self.masks = self._slots.observations, self._slots.masks
        self.to_act, self.rewards = self._slots.to_act, self._slots.rewards
        self.history, self.history_lengths = self._slots.history, self._slots.history_lengths
        self.history_overflow, self.forfeited = self._slots.history_overflow, self._slots.forfeited
        self.terminated, self.truncated = self._slots.terminated, self._slots.truncated

    @property
    def _kernels(self) -> Any:
        engine = self.ruleset.compiled
        return engine.device_kernels if self._device else engine.batch_kernels

    def _zeros(self, shape: tuple[int, ...], dtype: type) -> Any:
        """A new array where the batch's own are."""
        if self._device:
            return DeviceArray.zeros(self._device, shape, dtype)
        return np.zeros(shape, dtype)

    def wait(self) -> None:
        """Return when a GPU has done all that it was asked."""
        if self._device:
            self._device.wait()

    @property
    def seed(self) -> int:
        """What the slots' later episodes follow from."""
        return int(self._slots.board[0, Tally.SEED])

    @seed.setter
    def seed(self, seed: int) -> None:
        self._slots.board[0, Tally.SEED] = resolve_seed(seed)

    @property
    def episodes(self) -> Array:
        """How many games each slot has finished since the last reset."""
        return self._slots.episodes.copy()

    @property
    def done(self) -> Array:
        """Which slots hold a finished game. None do under `auto_reset`."""
        if self._device:
            done: Array = self._zeros((self.size,), bool)
            mark_done(self._device, self.size, self.to_act, done)
        else:
            done = self.to_act == NOBODY
        return done

    @property
    @exclusive
    def worlds(self) -> Array:
        """Each slot's board or universe, as an index into `ruleset.worlds`."""
        worlds: Array = self._zeros((self.size,), np.int64)
        if self._device:
            self._kernels.worlds(self._device, self.size, self._slots.states, worlds)
        else:
            worlds[:] = self.ruleset.engine.state.column(self._slots.states, "world")
        return worlds

    @property
    @exclusive
    def scores(self) -> Array:
        """Each seat's points, secret ones included, as `(size, players)`."""
        scores: Array = self._zeros(self.rewards.shape, np.int64)
        self._kernels.score(self._slots.states, scores)
        return scores

    @property
    @exclusive
    def win_shares(self) -> Array:
        """Each seat's share of the win, as `(size, players)`. Zero in a game without a winner."""
        winners = self.ruleset.engine.state.column(self.state_bytes, "winners")[:, None]
        won = winners >> np.arange(self.rewards.shape[1]) & 1
        shares: Array = won / np.maximum(won.sum(axis=1, keepdims=True), 1)
        return shares

    @property
    def state_bytes(self) -> Array:
        """Each game's engine state, secrets included, for a compiled critic. It is read-only."""
        states = np.asarray(self._slots.states).view()
        states.setflags(write=False)
        return states

    @property
    def action_names(self) -> tuple[str, ...]:
        """The name of each action id."""
        return self.ruleset.action_names

    @property
    def observation_layout(self) -> Mapping[str, slice]:
        """Where each named feature lies in an observation."""
        return self.ruleset.observation.slices

    @exclusive
    def observe(self, seat: ArrayLike) -> Array:
        """New observations of the running games, for one seat or for one seat a slot."""
        return self._features(self._slots.states, np.arange(self.size), self._check_seats(seat))

    @exclusive
    def states(self, seat: ArrayLike = 0) -> Array:
        """Each running game's `Game.full_state`, for a critic."""
        seats = self._check_seats(seat)
        return self._features(self._slots.states, np.arange(self.size), seats, secrets=True)

    def final_observations(self, seat: ArrayLike, slots: ArrayLike | None = None) -> Array:
        """A seat's last observation of each game that the last step ended, and zeros elsewhere.

        Args:
            seat: One seat, or one for each slot of the batch.
            slots: Return only these rows.
        """
        return self._final_features(seat, slots, secrets=False)

    def final_states(self, seat: ArrayLike = 0, slots: ArrayLike | None = None) -> Array:
        """As `final_observations`, but each game's last `Game.full_state`."""
        return self._final_features(seat, slots, secrets=True)

    @exclusive
    def _final_features(self, seat: ArrayLike, slots: ArrayLike | None, secrets: bool) -> Array:
        chosen = indices("slots", slots, self.size)
        seats, rows = self._check_seats(seat)[chosen], self._slots.final_rows[chosen]
        return self._features(self._slots.finals, rows.astype(np.int64), seats, secrets)

    def _features(self, states: Array, rows: Array, seats: Array, secrets: bool = False) -> Array:
        layout = self.ruleset.full_state if secrets else self.ruleset.observation
        features: Array = self._zeros((len(rows), layout.size), np.int8)
        self._kernels.observe(states, rows, seats, self.ruleset.observation.size, features)
        if secrets:
            self._kernels.expose(states, rows, seats, self.ruleset.observation.size, features)
        return features

    @exclusive
    def game(self, slot: int) -> Game:
        """A copy of the game that is in a slot."""
        slot = integer("slot", slot, 0, self.size - 1)
        ruleset, slots = self._ruleset_of(slot), self._slots
        buffer = ruleset.game_buffer(slots.states[slot], slots.journals[slot])
        return Game.from_buffer(ruleset, buffer)

    @exclusive
    def final_game(self, slot: int) -> Game:
        """A copy of the game that the last step ended in a slot."""
        slot = integer("slot", slot, 0, self.size - 1)
        ruleset, row = self._ruleset_of(slot), self._slots.final_rows[slot]
        if row == NOT_FOUND:
            raise InvalidInput(f"The last step ended no game in slot {slot}.")
        return Game.from_buffer(ruleset, ruleset.game_buffer(self._slots.finals[row]))

    def _ruleset_of(self, slot: int) -> Ruleset:
        return self.rulesets[int(self._slots.rulesets[slot])]

    def _check_seats(self, seat: ArrayLike) -> Array:
        each = np.full(self.size, seat) if as_array("seat", seat).ndim == 0 else seat
        seats = integers("seat", each, self.size)
        if (absent := (seats < 0) | (seats >= self.players)).any():
            slot = absent.argmax()
            raise InvalidInput(f"Game {slot} of the batch has no seat {seats[slot]}.")
        return seats

    def __len__(self) -> int:
        return self.size
