"""Native entry points for many games, each a row of a two-dimensional array of bytes."""

from collections.abc import Callable
from typing import Any, NamedTuple

from planets_env._util.arrays import Array
from planets_env.core.engine._numba.compiler import kernel, rule
from planets_env.core.engine._numba.native import copy, fetch_add, fill, i64, peek, prefetch
from planets_env.core.engine._numba.templates import bytes_between
from planets_env.core.engine.dice import world_for
from planets_env.core.engine.legal import WORD_BITS, WORDS, is_legal, random_legal, write_mask
from planets_env.core.engine.play import NO_ACTION, forfeit, hide_from, move, refresh_legal
from planets_env.core.engine.rules import Rules
from planets_env.core.engine.sharing import Tally, claim, open_lanes
from planets_env.core.engine.state import NOBODY, BaseState, is_truncated
from planets_env.core.engine.streams import derive, episode_seed
from planets_env.core.engine.structs import Row, Struct, bit_sets

NOT_FOUND = -1
NO_ROOM = -2
"""In `final_rows`: the game has ended, and waits for `finals` to grow."""
_GAMES_AHEAD = 3


class Choices(Struct):
    """A slot's legal actions once more, packed with the others' so that one pass reads them all."""

    legal: Row = bit_sets(WORDS, of=WORD_BITS)


_CHOICES_SIZE = Choices.size


@rule
def _choices_in(choices: Array, slot: int) -> Choices:
    """A fixed stride, unlike an array's own, lets a loop over the slots use vector instructions."""
    return Choices(choices, slot * _CHOICES_SIZE)


class Slots(NamedTuple):
    """The arrays of a batch. All but the first three have one row a slot."""

    templates: Array
    board: Array
    finals: Array
    actions: Array
    active: Array
    states: Array
    episodes: Array
    choices: Array
    observations: Array
    masks: Array
    to_act: Array
    rewards: Array
    terminated: Array
    truncated: Array
    forfeited: Array
    final_rows: Array


class BatchKernels(NamedTuple):
    restart: Callable[[Slots, Array], None]
    step: Callable[[Slots, bool, int, int], bool]
    observe: Callable[[Array, Array, Array, Array], None]
    expose: Callable[[Array, Array, Array, Array], None]
    conceal: Callable[[Array], None]


def _draw_actions(choices: Array, seed: int, actions: Array) -> int:
    """Choose at random in every slot, and return the seed for the next call."""
    for slot in range(len(actions)):
        actions[slot] = random_legal(_choices_in(choices, slot).legal, derive(seed, slot))
    return derive(seed, len(actions))


def _find_refused(
    choices: Array, actions: Array, active: Array, action_count: int, masked_too: bool
) -> int:
    """The first active slot whose action is out of range or, if asked, masked."""
    for slot in range(len(actions)):
        action, legal = actions[slot], _choices_in(choices, slot).legal
        if active[slot] and (
            not 0 <= action < action_count or (masked_too and not is_legal(legal, action))
        ):
            return slot
    return NOT_FOUND


draw_actions = kernel(_draw_actions, "batch")
find_refused = kernel(_find_refused, "batch")


@rule
def _load_template(slots: Slots, slot: int, state: Any, game_seed: int) -> None:
    worlds = slots.templates[slot % len(slots.templates)]
    copy(slots.states[slot], worlds[world_for(game_seed, len(worlds))])
    state.seed = game_seed


@rule
def _publish(
    slots: Slots, slot: int, state: Any, observe: Callable[..., None], action_count: int
) -> None:
    slots.to_act[slot] = state.to_act
    copy(_choices_in(slots.choices, slot).legal, state.legal)
    write_mask(state.legal, slots.masks[slot], action_count)
    fill(slots.observations[slot], 0)
    observe(state, state.to_act, slots.observations[slot])


@rule
def _pay_scores(slots: Slots, slot: int, state: Any, score: Callable[..., int], sign: int) -> None:
    for seat in range(state.players if sign else 0):
        slots.rewards[slot, seat] += sign * score(state, seat)


@rule
def _close(slots: Slots, slot: int, state: Any, payoff: Callable[..., float]) -> bool:
    """Report an ended game and keep its last state, if there is room for that."""
    row = fetch_add(slots.board[0], Tally.ENDED, 1)
    if row >= len(slots.finals):
        slots.final_rows[slot] = NO_ROOM
        return False
    copy(slots.finals[row], slots.states[slot])
    slots.final_rows[slot] = row
    for seat in range(state.players):
        slots.rewards[slot, seat] += payoff(state, seat)
    slots.truncated[slot] = is_truncated(state)
    slots.terminated[slot] = not is_truncated(state)
    slots.forfeited[slot] = state.forfeiter != NOBODY
    slots.episodes[slot] += 1
    return True


def build_batch_kernels(
    name: str, state_type: type[BaseState], rules: Rules, action_count: int
) -> BatchKernels:
    """Nothing compiles here: each kernel waits for its first call."""
    deal, apply, allow_actions, finish, score, observe, expose, conceal, _, payoff = rules
    busy_size = state_type.busy_size

    def restart_slots(slots: Slots, game_seeds: Array) -> None:
        for slot in range(len(game_seeds)):
            state = state_type(slots.states[slot])
            _load_template(slots, slot, state, game_seeds[slot])
            deal(state)
            refresh_legal(state, allow_actions)
            _publish(slots, slot, state, observe, action_count)

    def step_slots(slots: Slots, pay_points: bool, thread: int, patience: int) -> bool:
        """Step slots until `patience` looks in a row have found none.

        Thread 0 opens the step, and returns true as soon as that is complete.
        """
        tally, looks = slots.board[0], 0
        if thread == 0:
            open_lanes(slots.board)
        while looks <= patience:
            first, stop = claim(slots.board, thread)
            for slot in range(first, stop):
                if not slots.active[slot]:
                    continue
                prefetch(slots.states[min(slot + _GAMES_AHEAD, len(slots.states) - 1)], busy_size)
                state, action = state_type(slots.states[slot]), slots.actions[slot]
                template = slots.templates[slot % len(slots.templates), state.world]
                state.template_at = bytes_between(slots.states[slot], template)
                if not state.done:
                    _pay_scores(slots, slot, state, score, -i64(pay_points))
                    if is_legal(state.legal, action):
                        while action != NO_ACTION:
                            action = move(state, action, apply, allow_actions)
                    else:
                        forfeit(state, finish)
                    _pay_scores(slots, slot, state, score, i64(pay_points))
                if state.done:
                    state.template_at = 0
                    if not _close(slots, slot, state, payoff):
                        continue
                    seed = episode_seed(tally[Tally.SEED], slot, slots.episodes[slot])
                    _load_template(slots, slot, state, seed)
                    deal(state)
                    refresh_legal(state, allow_actions)
                _publish(slots, slot, state, observe, action_count)
                state.template_at = 0
            if first < stop:
                fetch_add(tally, Tally.STEPPED, stop - first)
                looks = 0
            elif thread == 0 and peek(tally, Tally.STEPPED) == len(slots.states):
                return True
            else:
                looks += 1
        return False

    def observe_rows(states: Array, rows: Array, seats: Array, out: Array) -> None:
        for index in range(len(rows)):
            observe(state_type(states[rows[index]]), seats[index], out[index])

    def expose_rows(states: Array, rows: Array, seats: Array, out: Array) -> None:
        for index in range(len(rows)):
            expose(state_type(states[rows[index]]), seats[index], out[index])

    def conceal_rows(states: Array) -> None:
        for row in range(len(states)):
            state = state_type(states[row])
            hide_from(state, state.to_act, conceal)

    return BatchKernels(
        kernel(restart_slots, name),
        kernel(step_slots, name),
        kernel(observe_rows, name),
        kernel(expose_rows, name),
        kernel(conceal_rows, name),
    )
