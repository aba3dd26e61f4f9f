"""Many games, stepped by one native call."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planets_env._util.arrays import Array
from planets_env._util.checks import as_array, integer, integers, one_of
from planets_env._util.errors import IllegalAction, InvalidInput
from planets_env._util.memory import check_memory
from planets_env._util.threads import StepThreads
from planets_env.core.engine._numba.compiler import COMPILING
from planets_env.core.engine.batch_kernels import (
    NO_ROOM,
    NOT_FOUND,
    Choices,
    Slots,
    draw_actions,
    find_refused,
)
from planets_env.core.engine.seed_kernels import episode_seeds
from planets_env.core.engine.sharing import CHUNK, Tally, new_board
from planets_env.core.game import Game
from planets_env.core.ruleset import Ruleset, make_rulesets
from planets_env.core.seeds import Domain, domain_seed, resolve_seed
from planets_env.core.views import Views

REWARDS = ("win", "points")
ON_ILLEGAL = ("raise", "forfeit")
MAX_THREADS = 256
_BOOKKEEPING_BYTES = 128
_LOOKS = 1_000_000 if COMPILING else 0
"""How many lanes an idle thread looks at before it sleeps, which takes about a millisecond."""


class Batch:
    """Many games of one kind. A game that ends restarts within the same step.

    Each step overwrites the arrays below, so copy what you keep. Their first index is the slot.

    Args:
        name: The game.
        size: How many games run side by side.
        seed: Episode k of slot i is dealt from a hash of (seed, i, k). `None` draws one.
        threads: How many threads share the work. The results do not depend on it.
        reward: `"win"`, or `"points"` to add each change in a seat's own score.
        on_illegal: `"raise"`, or `"forfeit"` to let a masked action lose its game.
        **rules: The game's options. `players` may be a list, which the slots take in turn.

    Attributes:
        observations: `int8`, for the seat to act.
        masks: `int8`, 1 for each legal action.
        to_act: The seat that decides next.
        rewards: What the last step paid each seat, as `(size, players)`.
        terminated: Whether the last step ended a game with a result.
        truncated: Whether it ended one that ran out of rounds.
        forfeited: Whether it ended one by a forfeit.
        players: Each slot's player count.
    """

    def __init__(
        self,
        name: str,
        size: int,
        seed: int | None = 0,
        threads: int = 1,
        *,
        reward: str = "win",
        on_illegal: str = "raise",
        **rules: Any,
    ) -> None:
        self.size = size = integer("size", size, 1)
        self.threads = integer("threads", threads, 1, MAX_THREADS)
        self._pay_points = one_of("reward", reward, REWARDS) == "points"
        self._may_forfeit = one_of("on_illegal", on_illegal, ON_ILLEGAL) == "forfeit"
        self.rulesets = make_rulesets(name, rules)
        self.ruleset = ruleset = self.rulesets[0]
        slot_bytes = ruleset.state_size + ruleset.observation.size + ruleset.action_count
        check_memory(size * (slot_bytes + _BOOKKEEPING_BYTES), f"A batch of {size:,} games")

        counts = np.array([each.players for each in self.rulesets])
        self.players = counts[np.arange(size) % len(counts)]
        self.players.setflags(write=False)
        self.observations = np.zeros((size, ruleset.observation.size), np.int8)
        self.masks = np.zeros((size, ruleset.action_count), np.int8)
        self.to_act = np.zeros(size, np.int64)
        self.rewards = np.zeros((size, counts.max()), np.float32)
        self.terminated = np.zeros(size, bool)
        self.truncated = np.zeros(size, bool)
        self.forfeited = np.zeros(size, bool)
        threads = min(self.threads, -(-size // CHUNK))
        self._slots = Slots(
            templates=np.stack([each.templates for each in self.rulesets]),
            board=new_board(size, threads),
            # Few games end in one step, so this starts small and grows when it must.
            finals=np.empty((16, ruleset.state_size), np.int8),
            actions=np.zeros(size, np.int64),
            active=np.zeros(size, bool),
            states=np.zeros((size, ruleset.state_size), np.int8),
            episodes=np.zeros(size, np.int64),
            choices=np.zeros((size, Choices.size), np.int8),
            observations=self.observations,
            masks=self.masks,
            to_act=self.to_act,
            rewards=self.rewards,
            terminated=self.terminated,
            truncated=self.truncated,
            forfeited=self.forfeited,
            final_rows=np.full(size, NOT_FOUND, np.int32),
        )
        self._all_active = np.ones(size, bool)
        self._threads = StepThreads(threads, _LOOKS)
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        """Deal every slot the first episode of a seed. `None` draws one."""
        self.seed = resolve_seed(seed)
        self._action_seed = domain_seed(Domain.RANDOM_ACTIONS, self.seed)
        self._slots.board[0, Tally.SEED] = self.seed
        self._slots.episodes.fill(0)
        self.deal(episode_seeds(self.seed, np.arange(self.size), 0))

    def deal(self, game_seeds: ArrayLike) -> None:
        """Replace the game in each slot by the one that `Game` deals from that slot's seed."""
        seeds = integers("game_seeds", game_seeds, self.size)
        if seeds.min() < 0:
            raise InvalidInput("game_seeds must lie from 0 to 2**63 - 1.")
        self._clear_results()
        self.ruleset.engine.batch_kernels.restart(self._slots, seeds)

    def step(self, actions: ArrayLike, active: ArrayLike | None = None) -> None:
        """Play one action in each game, or in those where `active` is true.

        Raises:
            IllegalAction: If any action cannot be played. No game has then moved.
        """
        chosen = integers("actions", actions, self.size, IllegalAction)
        moving = self._all_active if active is None else self._check_active(active)
        count = self.ruleset.action_count
        refused = find_refused(self._slots.choices, chosen, moving, count, not self._may_forfeit)
        if refused != NOT_FOUND:
            try:
                self.game(refused).step(int(np.asarray(actions)[refused]))
            except IllegalAction as error:
                raise IllegalAction(f"Game {refused} of the batch: {error}") from None
        self._clear_results()
        self._slots.actions[:], self._slots.active[:] = chosen, moving
        self._step_active(first_row=0)
        if (ended := self._slots.board[0, Tally.ENDED]) > (room := len(self._slots.finals)):
            self._threads.dismiss()
            shape = min(2 * ended, self.size), self.ruleset.state_size
            self._slots = self._slots._replace(finals=np.resize(self._slots.finals, shape))
            self._slots.active[:] = self._slots.final_rows == NO_ROOM
            self._step_active(first_row=room)

    def _step_active(self, first_row: int) -> None:
        self._slots.board[0, Tally.ENDED] = first_row
        self._threads.run(
            partial(self.ruleset.engine.batch_kernels.step, self._slots, self._pay_points)
        )

    def _clear_results(self) -> None:
        for results in (self.rewards, self.terminated, self.truncated, self.forfeited):
            results.fill(0)
        self._slots.final_rows.fill(NOT_FOUND)

    def _check_active(self, active: ArrayLike) -> Array:
        moving = as_array("active", active).copy()
        if moving.shape != (self.size,) or moving.dtype != bool:
            raise InvalidInput(
                f"active must be {self.size} booleans, not {moving.dtype} of shape {moving.shape}."
            )
        return moving

    def random_actions(self) -> Array:
        """A uniformly random legal action for each game, from a stream apart from the dice."""
        actions = np.empty(self.size, np.int64)
        self._action_seed = draw_actions(self._slots.choices, self._action_seed, actions)
        return actions

    def observe(self, seat: ArrayLike) -> Array:
        """New observations of the running games, for one seat or for one seat a slot."""
        return self._features(self._slots.states, np.arange(self.size), self._check_seats(seat))

    def final_observations(self, seat: ArrayLike, slots: ArrayLike | None = None) -> Array:
        """A seat's last observation of each game that the last step ended, and zeros elsewhere.

        Args:
            seat: One seat, or one for each slot of the batch.
            slots: Return only these rows.
        """
        chosen = self._check_slots(slots)
        seats = self._check_seats(seat)[chosen]
        finals = np.zeros((len(chosen), self.ruleset.observation.size), np.int8)
        rows = self._slots.final_rows[chosen].astype(np.int64)
        ended = rows != NOT_FOUND
        finals[ended] = self._features(self._slots.finals, rows[ended], seats[ended])
        return finals

    def states(self, seat: ArrayLike = 0) -> Array:
        """Each running game's `Game.full_state`, for a critic."""
        seats, slots = self._check_seats(seat), np.arange(self.size)
        secrets = np.zeros((self.size, self.ruleset.engine.secrets.size), np.int8)
        self.ruleset.engine.batch_kernels.expose(self._slots.states, slots, seats, secrets)
        return np.hstack([self._features(self._slots.states, slots, seats), secrets])

    def _features(self, states: Array, rows: Array, seats: Array) -> Array:
        features = np.zeros((len(rows), self.ruleset.observation.size), np.int8)
        self.ruleset.engine.batch_kernels.observe(states, rows, seats, features)
        return features

    def views(self, slots: ArrayLike | None = None) -> Views:
        """What the seats to act may know, in all slots or in the given ones."""
        states = self._slots.states[self._check_slots(slots)]
        self.ruleset.engine.batch_kernels.conceal(states)
        return Views(self.rulesets, states)

    def game(self, slot: int) -> Game:
        """A copy of the game that is running in a slot."""
        slot = integer("slot", slot, 0, self.size - 1)
        return self._as_game(slot, self._slots.states[slot])

    def final_game(self, slot: int) -> Game:
        """A copy of the game that the last step ended in a slot."""
        slot = integer("slot", slot, 0, self.size - 1)
        row = self._slots.final_rows[slot]
        if row == NOT_FOUND:
            raise InvalidInput(f"The last step ended no game in slot {slot}.")
        return self._as_game(slot, self._slots.finals[row])

    def _ruleset_of(self, slot: int) -> Ruleset:
        return self.rulesets[slot % len(self.rulesets)]

    def _as_game(self, slot: int, state: Array) -> Game:
        ruleset = self._ruleset_of(slot)
        return Game.from_buffer(ruleset, ruleset.game_buffer(state))

    def put(self, slot: int, game: Game, episode: int | None = None) -> None:
        """Go on in a slot from a copy of a running game. `episode` resumes the slot's count."""
        slot = integer("slot", slot, 0, self.size - 1)
        ruleset = self._ruleset_of(slot)
        if game.done or (game.ruleset.id, game.ruleset.options) != (ruleset.id, ruleset.options):
            raise InvalidInput(f"Slot {slot} takes a running game with the batch's own options.")
        if episode is not None:
            self._slots.episodes[slot] = integer("episode", episode, 0, 2**62)
        self._slots.states[slot] = game.state_bytes
        state = ruleset.engine.state(self._slots.states[slot])
        state.narrating = 0
        Choices(self._slots.choices[slot]).legal = state.legal
        self.to_act[slot] = game.to_act
        self.observations[slot], self.masks[slot] = game.observe(game.to_act)

    @property
    def episodes(self) -> Array:
        """How many games each slot has finished since the last reset."""
        return self._slots.episodes.copy()

    @property
    def action_names(self) -> tuple[str, ...]:
        """The name of each action id."""
        return self.ruleset.action_names

    @property
    def observation_layout(self) -> Mapping[str, slice]:
        """Where each named feature lies in an observation."""
        return self.ruleset.observation.slices

    def _check_seats(self, seat: ArrayLike) -> Array:
        each = np.full(self.size, seat) if as_array("seat", seat).ndim == 0 else seat
        seats = integers("seat", each, self.size)
        for slot in np.flatnonzero((seats < 0) | (seats >= self.players))[:1]:
            raise InvalidInput(f"Game {slot} of the batch has no seat {seats[slot]}.")
        return seats

    def _check_slots(self, slots: ArrayLike | None) -> Array:
        if slots is None:
            return np.arange(self.size)
        chosen = integers("slots", slots, as_array("slots", slots).size)
        if len(chosen) and not 0 <= chosen.min() <= chosen.max() < self.size:
            raise InvalidInput(f"slots must lie from 0 to {self.size - 1}.")
        return chosen

    def __len__(self) -> int:
        return self.size
