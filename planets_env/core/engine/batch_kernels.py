"""Native entry points for many games, each a row of a two-dimensional array of bytes."""

from collections.abc import Callable
from typing import Any, NamedTuple

from planets_env.core.engine.compiler import ENGINE_DIGEST, inline_rule, kernel
from planets_env.core.engine.dice import world_for
from planets_env.core.engine.legal import is_legal, random_legal, write_mask
from planets_env.core.engine.native import copy, fill, prefetch
from planets_env.core.engine.play import (
    NO_ACTION,
    Rules,
    forfeit,
    hide_from,
    move,
    refresh_legal,
)
from planets_env.core.engine.state import NOBODY, BaseState, is_truncated, win_reward
from planets_env.core.engine.streams import derive, episode_seed
from planets_env.core.engine.structs import Array

NOT_FOUND = -1
_GAMES_AHEAD = 2


class Slots(NamedTuple):
    """The arrays of a batch. All but `templates` have one row a slot."""

    templates: Array
    states: Array
    episodes: Array
    legal: Array
    observations: Array
    masks: Array
    to_act: Array
    rewards: Array
    terminated: Array
    truncated: Array
    forfeited: Array
    final_rows: Array


class BatchKernels(NamedTuple):
    restart: Callable[[Slots, int, int, Array], None]
    step: Callable[[Slots, int, int, int, Array, Array, bool, Array, int], tuple[int, int]]
    observe: Callable[[Array, Array, Array, Array], None]
    expose: Callable[[Array, Array, Array, Array], None]
    conceal: Callable[[Array], None]


def _draw_actions(legal: Array, seed: int, actions: Array) -> int:
    """Choose at random in every slot, and return the seed for the next call."""
    for slot in range(len(actions)):
        actions[slot] = random_legal(legal[slot], derive(seed, slot))
    return derive(seed, len(actions))


def _find_refused(
    legal: Array, actions: Array, active: Array, action_count: int, masked_too: bool
) -> int:
    """The first active slot whose action is out of range or, if asked, masked."""
    for slot in range(len(actions)):
        action = actions[slot]
        if active[slot] and (
            not 0 <= action < action_count or (masked_too and not is_legal(legal[slot], action))
        ):
            return slot
    return NOT_FOUND


draw_actions = kernel(_draw_actions, "batch", ENGINE_DIGEST)
find_refused = kernel(_find_refused, "batch", ENGINE_DIGEST)


@inline_rule
def _load_template(slots: Slots, slot: int, state: Any, game_seed: int) -> None:
    worlds = slots.templates[slot % len(slots.templates)]
    copy(slots.states[slot], worlds[world_for(game_seed, len(worlds))])
    state.seed = game_seed


@inline_rule
def _publish(
    slots: Slots, slot: int, state: Any, observe: Callable[..., None], action_count: int
) -> None:
    slots.to_act[slot] = state.to_act
    copy(slots.legal[slot], state.legal)
    write_mask(state.legal, slots.masks[slot], action_count)
    fill(slots.observations[slot], 0)
    observe(state, state.to_act, slots.observations[slot])


def build_batch_kernels(
    name: str, sources: str, state_type: type[BaseState], rules: Rules, action_count: int
) -> BatchKernels:
    """Nothing compiles here: each kernel waits for its first call."""
    deal, apply, allow_actions, finish, score, observe, expose, conceal, _ = rules
    state_size = state_type.size

    def restart_slots(slots: Slots, first: int, stop: int, game_seeds: Array) -> None:
        for slot in range(first, stop):
            state = state_type(slots.states[slot])
            _load_template(slots, slot, state, game_seeds[slot])
            deal(state)
            refresh_legal(state, allow_actions)
            _publish(slots, slot, state, observe, action_count)

    def step_slots(
        slots: Slots,
        first: int,
        stop: int,
        seed: int,
        actions: Array,
        active: Array,
        pay_points: bool,
        finals: Array,
        finished: int,
    ) -> tuple[int, int]:
        """Step slots until `finals` is full; return the next slot and the rows now in use."""
        for slot in range(first, stop):
            if finished == len(finals):
                return slot, finished
            if not active[slot]:
                continue
            ahead = min(slot + _GAMES_AHEAD, stop - 1)
            prefetch(slots.states[ahead], state_size)
            state, action = state_type(slots.states[slot]), actions[slot]

            if pay_points:
                for seat in range(state.players):
                    slots.rewards[slot, seat] = -score(state, seat)
            if is_legal(state.legal, action):
                while action != NO_ACTION:
                    action = move(state, action, apply, allow_actions)
            else:
                forfeit(state, finish)
            if pay_points:
                for seat in range(state.players):
                    slots.rewards[slot, seat] += score(state, seat)

            if state.done:
                for seat in range(state.players):
                    slots.rewards[slot, seat] += win_reward(state, seat)
                slots.truncated[slot] = is_truncated(state)
                slots.terminated[slot] = not is_truncated(state)
                slots.forfeited[slot] = state.forfeiter != NOBODY
                slots.final_rows[slot] = finished
                copy(finals[finished], slots.states[slot])
                finished += 1
                slots.episodes[slot] += 1
                _load_template(slots, slot, state, episode_seed(seed, slot, slots.episodes[slot]))
                deal(state)
                refresh_legal(state, allow_actions)
            _publish(slots, slot, state, observe, action_count)
        return stop, finished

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
        kernel(restart_slots, name, sources),
        kernel(step_slots, name, sources),
        kernel(observe_rows, name, sources),
        kernel(expose_rows, name, sources),
        kernel(conceal_rows, name, sources),
    )
