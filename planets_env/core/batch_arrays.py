"""The memory of a batch, and all the ways to read it."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planets_env._util.arrays import Array
from planets_env._util.checks import as_array, indices, integer, integers
from planets_env._util.errors import InvalidInput
from planets_env._util.memory import check_memory
from planets_env._util.threads import Guard, StepThreads, exclusive
from planets_env.core.batch_steps import DeviceSteps
from planets_env.core.engine._numba.compiler import COMPILING
from planets_env.core.engine.gpu.arrays import DeviceArray
from planets_env.core.engine.gpu.batch_kernels import mark_done
from planets_env.core.engine.gpu.device import Device
from planets_env.core.engine.sharing import CHUNK, Tally, new_board
from planets_env.core.engine.slots import NOT_FOUND, Choices, Slots
from planets_env.core.engine.state import EVENT_WIDTH, NOBODY
from planets_env.core.game import Game
from planets_env.core.journals import journal_size
from planets_env.core.ruleset import Ruleset

_BOOKKEEPING_BYTES = 128
_LOOKS = 1_000_000 if COMPILING else 0
"""How many lanes an idle thread looks at before it sleeps, which takes about a millisecond."""


class Settings(NamedTuple):
    """What a batch hands on to those that are made from it."""

    threads: int = 1
    pay_points: bool = False
    may_forfeit: bool = False
    auto_reset: bool = False
    history: int = 0
    device: Device | None = None


@lru_cache(maxsize=4)
def _templates(rulesets: tuple[Ruleset, ...], device: Device | None) -> Any:
    templates = np.stack([each.templates for each in rulesets])
    return DeviceArray.of(device, templates) if device else templates


def _new_slots(
    rulesets: tuple[Ruleset, ...], choice: Array, settings: Settings, threads: int
) -> Slots:
    ruleset, size, device = rulesets[0], len(choice), settings.device
    makers = DeviceArray.empty, DeviceArray.zeros, DeviceArray.of
    on_host: Any = np.empty, np.zeros, np.asarray
    empty, zeros, place = (partial(each, device) for each in makers) if device else on_host
    notes = journal_size(settings.history) if settings.history else 0
    slots = Slots(
        templates=_templates(rulesets, device),
        board=place(new_board(size, threads)),
        # Few games end in one step, so this starts small and grows. A GPU cannot stop for that.
        finals=empty((size if device else 16, ruleset.state_size), np.int8),
        rulesets=place(choice),
        actions=zeros(size, np.int64),
        active=zeros(size, bool),
        states=empty((size, ruleset.state_size), np.int8),
        journals=zeros((size, notes), np.int8),
        episodes=zeros(size, np.int64),
        choices=zeros((size, Choices.size), np.int8),
        final_rows=empty(size, np.int32),
        observations=empty((size, ruleset.observation.size), np.int8),
        masks=empty((size, ruleset.action_count), np.int8),
        to_act=empty(size, np.int64),
        history=zeros((size, settings.history, EVENT_WIDTH), np.int8),
        history_lengths=zeros(size, np.int64),
        history_overflow=zeros(size, bool),
        rewards=zeros((size, max(each.players for each in rulesets)), np.float32),
        terminated=zeros(size, bool),
        truncated=zeros(size, bool),
        forfeited=zeros(size, bool),
    )
    slots.final_rows.fill(NOT_FOUND)
    slots.to_act.fill(NOBODY)
    return slots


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
        slots: Any = _new_slots(rulesets, choice, settings, threads)
        self._device_steps = None
        if self._device:
            self._device_steps = steps = DeviceSteps(self._device, rulesets, slots, self._guard)
            slots = Slots._make(array.watched(steps.check) for array in slots)
        self._slots: Slots = slots
        self.observations, self.masks = self._slots.observations, self._slots.masks
        self.to_act, self.rewards = self._slots.to_act, self._slots.rewards
        self.history, self.history_lengths = self._slots.history, self._slots.history_lengths
        self.history_overflow, self.forfeited = self._slots.history_overflow, self._slots.forfeited
        self.terminated, self.truncated = self._slots.terminated, self._slots.truncated

    @property
    def _kernels(self) -> Any:
        engine = self.ruleset.engine
        return engine.device_kernels if self._device else engine.batch_kernels

    def _zeros(self, shape: tuple[int, ...], dtype: type) -> Any:
        """A new array where the batch's own are."""
        if self._device and self._device_steps:
            return DeviceArray.zeros(self._device, shape, dtype).watched(self._device_steps.check)
        return np.zeros(shape, dtype)

    def wait(self) -> None:
        """Return when a GPU has done all that it was asked, and raise what it has refused."""
        if self._device and self._device_steps:
            self._device.wait()
            self._device_steps.check()

    @property
    def seed(self) -> int:
        """What the slots' later episodes follow from."""
        return int(self._slots.board[0, Tally.SEED])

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
            worlds[:] = self._slots.states.view(self.ruleset.engine.state.dtype)["world"][:, 0]
        return worlds

    @property
    @exclusive
    def scores(self) -> Array:
        """Each seat's points, secret ones included, as `(size, players)`."""
        scores: Array = self._zeros(self.rewards.shape, np.int64)
        self._kernels.score(self._slots.states, scores)
        return scores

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
        for slot in np.flatnonzero((seats < 0) | (seats >= self.players))[:1]:
            raise InvalidInput(f"Game {slot} of the batch has no seat {seats[slot]}.")
        return seats

    def __len__(self) -> int:
        return self.size


def check_room(ruleset: Ruleset, size: int, settings: Settings) -> None:
    """Refuse a batch that cannot fit in memory. A GPU says so by itself, when it is asked."""
    game = ruleset.state_size + ruleset.observation.size + ruleset.action_count
    events = 2 * journal_size(settings.history) if settings.history else 0
    on_host = 0 if settings.device else game + events
    check_memory(size * (on_host + _BOOKKEEPING_BYTES), f"A batch of {size:,} games")
