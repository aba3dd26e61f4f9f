"""Native entry points for one game. Its buffer holds the state, then the journal."""

from collections.abc import Callable
from typing import NamedTuple

from planets_env._util.arrays import Array
from planets_env.core.engine._numba.compiler import kernel
from planets_env.core.engine._numba.native import copy, fill, part
from planets_env.core.engine.journal import Journal, collect_events, copy_news
from planets_env.core.engine.legal import is_legal, list_actions, write_mask
from planets_env.core.engine.play import NO_ACTION, hide_from, move, refresh_legal
from planets_env.core.engine.rules import Rules
from planets_env.core.engine.state import BaseState
from planets_env.core.engine.structs import Buffer

REFUSED = -2


class GameKernels(NamedTuple):
    start: Callable[[Buffer, int], int]
    step: Callable[[Buffer, int, bool], int]
    observe: Callable[[Buffer, int, Array], None]
    look: Callable[[Buffer, int, Array], int]
    expose: Callable[[Buffer, int, Array], None]
    sample: Callable[[Buffer, int, int], int]


def build_game_kernels(
    name: str, state_type: type[BaseState], rules: Rules, action_count: int
) -> GameKernels:
    """Nothing compiles here: each kernel waits for its first call."""
    deal, apply, allow_actions, _, _, observe_rule, expose_rule, conceal, sample_hidden, _ = rules
    state_size = state_type.size
    game_size = state_size + Journal.size

    def start(buffer: Buffer, seed: int) -> int:
        """Deal the template in the buffer, and return the seat to act."""
        state, journal = state_type(buffer), Journal(buffer, state_size)
        state.seed = seed
        state.narrating = 1
        deal(state)
        refresh_legal(state, allow_actions)
        collect_events(state, journal)
        journal.choice_count = list_actions(state.legal, journal.choices)
        return state.to_act

    def step(buffer: Buffer, action: int, play_forced: bool) -> int:
        """Play an action that is in range, and return the seat to act or `REFUSED`."""
        state, journal = state_type(buffer), Journal(buffer, state_size)
        if not is_legal(state.legal, action):
            return REFUSED
        if play_forced:
            journal.read[state.to_act] = journal.written
        while action != NO_ACTION:
            forced = move(state, action, apply, allow_actions)
            collect_events(state, journal)
            action = forced if play_forced else NO_ACTION
        journal.choice_count = list_actions(state.legal, journal.choices)
        return state.to_act

    def observe(buffer: Buffer, seat: int, out: Array) -> None:
        """Write a seat's mask, then its observation."""
        state = state_type(buffer)
        fill(out, 0)
        if seat == state.to_act:
            write_mask(state.legal, out, action_count)
        observe_rule(state, seat, part(out, action_count, len(out) - action_count))

    def look(buffer: Buffer, seat: int, out: Array) -> int:
        """Write the game as a seat knows it, its mask and its observation; count its choices."""
        fill(out, 0)
        copy(part(out, 0, state_size), part(buffer, 0, state_size))
        known, news = state_type(out), Journal(out, state_size)
        hide_from(known, seat, conceal)
        copy_news(Journal(buffer, state_size), seat, news)
        news.choice_count = list_actions(known.legal, news.choices)
        write_mask(known.legal, part(out, game_size, action_count), action_count)
        features = game_size + action_count
        observe_rule(known, seat, part(out, features, len(out) - features))
        return news.choice_count

    def expose(buffer: Buffer, seat: int, out: Array) -> None:
        fill(out, 0)
        expose_rule(state_type(buffer), seat, out)

    def sample(buffer: Buffer, seat: int, seed: int) -> int:
        """Make a whole game of what a seat knows, and return the seat to act."""
        state, journal = state_type(buffer), Journal(buffer, state_size)
        state.seed = seed
        state.narrating = 1
        sample_hidden(state, seat)
        refresh_legal(state, allow_actions)
        journal.choice_count = list_actions(state.legal, journal.choices)
        return state.to_act

    entries = start, step, observe, look, expose, sample
    return GameKernels._make(kernel(entry, name, light=True) for entry in entries)
