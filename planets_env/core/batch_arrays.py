"""The memory of a batch, and all the ways to read it."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planets_env._util.arrays import Array
from planets_env._util.checks import as_array, indices, integer, integers
from planets_env._util.errors import InvalidInput
from planets_env._util.memory import check_memory
from planets_env._util.threads import Guard, StepThreads, exclusive
from planets_env.core.engine._numba.compiler import COMPILING
from planets_env.core.engine.batch_kernels import BatchKernels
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


@lru_cache(maxsize=4)
def _templates(rulesets: tuple[Ruleset, ...]) -> Array:
    return np.stack([each.templates for each in rulesets])


class BatchArrays:
    """The base of `Batch`. Its slots hold no games until that deals or copies some."""

    def __init__(self, rulesets: tuple[Ruleset, ...], choice: Array, settings: Settings) -> None:
        """`choice` says which of the rulesets each slot plays by."""
        self.rulesets, self.ruleset, self._settings = rulesets, rulesets[0], settings
        self.size = size = len(choice)
        self.threads = settings.threads
        counts = np.array([each.players for each in rulesets])
        self.players = counts[choice]
        self.players.setflags(write=False)
        self.observations = np.empty((size, self.ruleset.observation.size), np.int8)
        self.masks = np.empty((size, self.ruleset.action_count), np.int8)
        self.to_act = np.full(size, NOBODY, np.int64)
        self.history = np.zeros((size, settings.history, EVENT_WIDTH), np.int8)
        self.history_lengths = np.zeros(size, np.int64)
        self.history_overflow = np.zeros(size, bool)
        self.rewards = np.zeros((size, counts.max()), np.float32)
        self.terminated, self.truncated, self.forfeited = (np.zeros(size, bool) for _ in range(3))

        threads = min(self.threads, -(-size // CHUNK))
        notes = journal_size(settings.history) if settings.history else 0
        self._slots = Slots(
            templates=_templates(rulesets),
            board=new_board(size, threads),
            # Few games end in one step, so this starts small and grows when it must.
            finals=np.zeros((16, self.ruleset.state_size), np.int8),
            rulesets=choice,
            actions=np.zeros(size, np.int64),
            active=np.zeros(size, bool),
            states=np.empty((size, self.ruleset.state_size), np.int8),
            journals=np.zeros((size, notes), np.int8),
            episodes=np.zeros(size, np.int64),
            choices=np.zeros((size, Choices.size), np.int8),
            final_rows=np.full(size, NOT_FOUND, np.int32),
            observations=self.observations,
            masks=self.masks,
            to_act=self.to_act,
            history=self.history,
            history_lengths=self.history_lengths,
            history_overflow=self.history_overflow,
            rewards=self.rewards,
            terminated=self.terminated,
            truncated=self.truncated,
            forfeited=self.forfeited,
        )
        self._threads = StepThreads(threads, _LOOKS)
        self._guard = Guard()

    @property
    def _kernels(self) -> BatchKernels:
        return self.ruleset.engine.batch_kernels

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
        done: Array = self.to_act == NOBODY
        return done

    @property
    @exclusive
    def scores(self) -> Array:
        """Each seat's points, secret ones included, as `(size, players)`."""
        scores = np.zeros(self.rewards.shape, np.int64)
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
        ended = rows != NOT_FOUND
        found = self._features(self._slots.finals, rows[ended].astype(int), seats[ended], secrets)
        finals = np.zeros((len(chosen), found.shape[1]), np.int8)
        finals[ended] = found
        return finals

    def _features(self, states: Array, rows: Array, seats: Array, secrets: bool = False) -> Array:
        seen = np.zeros((len(rows), self.ruleset.observation.size), np.int8)
        self._kernels.observe(states, rows, seats, seen)
        if not secrets:
            return seen
        hidden = np.zeros((len(rows), self.ruleset.engine.secrets.size), np.int8)
        self._kernels.expose(states, rows, seats, hidden)
        return np.hstack([seen, hidden])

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


def check_room(ruleset: Ruleset, size: int, history: int) -> None:
    """Refuse a batch that cannot fit in memory."""
    game = ruleset.state_size + ruleset.observation.size + ruleset.action_count
    events = 2 * journal_size(history) if history else 0
    check_memory(size * (game + events + _BOOKKEEPING_BYTES), f"A batch of {size:,} games")
