"""Native entry points for many games, each a row of a two-dimensional array of bytes.

Those that take a `cursor` may run on several threads at once, which claim their rows from it.
"""

from collections.abc import Callable
from typing import NamedTuple

from planets_env.core.engine._numba.compiler import kernel, rule
from planets_env.core.engine._numba.native import fetch_add, peek, prefetch
from planets_env.core.engine.journal import copy_news
from planets_env.core.engine.legal import is_legal, legal_count, random_legal
from planets_env.core.engine.play import hide_from
from planets_env.core.engine.readers import build_readers
from planets_env.core.engine.rules import Rules
from planets_env.core.engine.sharing import CHUNK, Tally, claim, open_lanes
from planets_env.core.engine.slots import NOT_FOUND, Slots, build_slot_rules, choices_in
from planets_env.core.engine.state import BaseState
from planets_env.core.engine.streams import derive
from planets_env.utils.arrays import Array

_GAMES_AHEAD = 3
_USUAL_NEWS, _USUAL_JOURNAL = 128, 768
"""The bytes that are worth fetching ahead."""


class BatchKernels(NamedTuple):
    restart: Callable[[Slots, Array], None]
    step: Callable[[Slots, bool, bool, int, int], bool]
    copy: Callable[[Slots, Array, Slots, Array, Array], None]
    sample: Callable[[Slots, Array, Array, Array, Array, Array], None]
    reroll: Callable[[Slots, Array, Array], None]
    observe: Callable[[Array, Array, Array, int, Array], None]
    expose: Callable[[Array, Array, Array, int, Array], None]
    score: Callable[[Array, Array], None]
    conceal: Callable[[Array, Array, Array, Array, int], None]


@rule
def draw_action(choices: Array, slot: int, seed: int) -> int:
    """A random legal action, or 0 in a finished game."""
    legal = choices_in(choices, slot).legal
    return random_legal(legal, derive(seed, slot)) * (legal_count(legal) > 0)


@rule
def is_refused(choices: Array, slot: int, action: int, action_count: int, masked_too: bool) -> bool:
    """Whether an action is out of range or, if asked, masked."""
    if not 0 <= action < action_count:
        return True
    return masked_too and not is_legal(choices_in(choices, slot).legal, action)


def _draw_actions(choices: Array, seed: int, actions: Array) -> int:
    """Choose at random in every slot, and return the seed for the next call."""
    for slot in range(len(actions)):
        actions[slot] = draw_action(choices, slot, seed)
    return derive(seed, len(actions))


def _find_refused(
    choices: Array, actions: Array, active: Array, action_count: int, masked_too: bool
) -> int:
    """The first active slot whose action `is_refused`."""
    for slot in range(len(actions)):
        if active[slot] and is_refused(choices, slot, actions[slot], action_count, masked_too):
            return slot
    return NOT_FOUND


draw_actions = kernel(_draw_actions, "batch")
find_refused = kernel(_find_refused, "batch")


@rule
def _prefetch_history(slots: Slots, slot: int, state: BaseState) -> None:
    prefetch(state.outbox, _USUAL_NEWS)
    prefetch(slots.history[slot], _USUAL_NEWS)
    prefetch(slots.journals[slot], min(slots.journals.shape[1], _USUAL_JOURNAL))


@rule
def _prefetch_game(slots: Slots, slot: int, busy_size: int) -> None:
    prefetch(slots.states[slot], busy_size)
    prefetch(slots.observations[slot], slots.observations.shape[1])


def build_batch_kernels(
    name: str, state_type: type[BaseState], rules: Rules, action_count: int
) -> BatchKernels:
    """Nothing compiles here: each kernel waits for its first call."""
    restart, step, copy, sample, reroll = build_slot_rules(state_type, rules, action_count)
    observe, expose, score = build_readers(state_type, rules)
    conceal, busy_size = rules.conceal, state_type.busy_size

    def restart_slots(slots: Slots, game_seeds: Array) -> None:
        for slot in range(len(game_seeds)):
            restart(slots, slot, game_seeds[slot])

    def step_slots(slots: Slots, reward: int, auto_reset: bool, thread: int, patience: int) -> bool:
        """Step slots until `patience` looks in a row have found none.

        Thread 0 opens the step, and returns true as soon as that is complete.
        """
        tally, looks, last = slots.board[0], 0, len(slots.states) - 1
        if thread == 0:
            open_lanes(slots.board)
        while looks <= patience:
            first, stop = claim(slots.board, thread)
            for slot in range(first, stop):
                if slots.active[slot]:
                    ahead = min(slot + _GAMES_AHEAD, last)
                    prefetch(slots.states[ahead], busy_size)
                    if slots.history.shape[1]:
                        _prefetch_history(slots, ahead, state_type(slots.states[ahead]))
                    step(slots, slot, reward, auto_reset)
            if first < stop:
                fetch_add(tally, Tally.STEPPED, stop - first)
                looks = 0
            elif thread == 0 and peek(tally, Tally.STEPPED) == len(slots.states):
                return True
            elif peek(tally, Tally.DISMISSED):
                return False
            else:
                looks += 1
        return False

    def copy_slots(slots: Slots, to: Array, source: Slots, rows: Array, cursor: Array) -> None:
        first = fetch_add(cursor, 0, CHUNK)
        while first < len(rows):
            for index in range(first, min(first + CHUNK, len(rows))):
                ahead = min(index + _GAMES_AHEAD, len(rows) - 1)
                _prefetch_game(source, rows[ahead], busy_size)
                _prefetch_game(slots, to[ahead], busy_size)
                copy(slots, to[index], source, rows[index])
            first = fetch_add(cursor, 0, CHUNK)

    def sample_slots(
        slots: Slots, states: Array, journals: Array, rows: Array, seeds: Array, cursor: Array
    ) -> None:
        first = fetch_add(cursor, 0, CHUNK)
        while first < len(rows):
            for slot in range(first, min(first + CHUNK, len(rows))):
                sample(slots, slot, states[rows[slot]], journals[rows[slot]], seeds[slot])
            first = fetch_add(cursor, 0, CHUNK)

    def reroll_slots(slots: Slots, seeds: Array, cursor: Array) -> None:
        first = fetch_add(cursor, 0, CHUNK)
        while first < len(seeds):
            for slot in range(first, min(first + CHUNK, len(seeds))):
                reroll(slots, slot, seeds[slot])
            first = fetch_add(cursor, 0, CHUNK)

    def observe_rows(states: Array, rows: Array, seats: Array, width: int, out: Array) -> None:
        for index in range(len(rows)):
            observe(index, states, rows, seats, width, out)

    def expose_rows(states: Array, rows: Array, seats: Array, width: int, out: Array) -> None:
        for index in range(len(rows)):
            expose(index, states, rows, seats, width, out)

    def score_rows(states: Array, out: Array) -> None:
        for index in range(len(states)):
            score(index, states, out)

    def conceal_rows(states: Array, journals: Array, rows: Array, news: Array, limit: int) -> None:
        """Reduce copies of some slots' states to what their seats to act know, with their news."""
        for index in range(len(states)):
            state = state_type(states[index])
            hide_from(state, state.to_act, conceal)
            if limit:
                copy_news(journals[rows[index]], state.to_act, news[index], limit)

    entries = restart_slots, step_slots, copy_slots, sample_slots, reroll_slots
    readers = observe_rows, expose_rows, score_rows, conceal_rows
    return BatchKernels._make(
        kernel(entry, name, light=entry is restart_slots) for entry in (*entries, *readers)
    )
