"""Native entry points for one game. Its buffer holds the state, then the journal."""

from collections.abc import Callable
from functools import partial
from typing import Any

from planets_env.core.engine._numba.compiler import COMPILING, kernel
from planets_env.core.engine._numba.native import copy, fill, part
from planets_env.core.engine.journal import Journal, collect_events, copy_news, count_news
from planets_env.core.engine.legal import is_legal, list_actions, write_mask
from planets_env.core.engine.play import NO_ACTION, hide_from, move, refresh_legal, reroll
from planets_env.core.engine.rules import Rules
from planets_env.core.engine.state import EVENT_WIDTH, BaseState, Narration
from planets_env.core.engine.structs import Buffer
from planets_env.utils.arrays import Array

REFUSED = -2


class GameKernels:
    """Each always gets the same types, so its later calls skip Numba's slow look-up by type."""

    start: Callable[[Buffer, int], int]
    step: Callable[[Buffer, int, bool], int]
    observe: Callable[[Buffer, int, Array], None]
    look: Callable[[Buffer, int, int, Array], int]
    expose: Callable[[Buffer, int, Array], None]
    sample: Callable[[Buffer, int, int], int]
    reroll: Callable[[Buffer, int], None]

    def __init__(self, name: str, *entries: Callable[..., Any]) -> None:
        for key, entry in zip(GameKernels.__annotations__, entries, strict=True):
            setattr(self, key, partial(self._first_call, key, kernel(entry, name, light=True)))

    def _first_call(self, key: str, compiled: Any, *arguments: Any) -> Any:
        result = compiled(*arguments)
        setattr(self, key, compiled.get_overload(compiled.signatures[0]) if COMPILING else compiled)
        return result


def build_game_kernels(
    name: str, state_type: type[BaseState], rules: Rules, action_count: int
) -> GameKernels:
    """Nothing compiles here: each kernel waits for its first call."""
    deal, apply, allow_actions = rules.deal, rules.apply, rules.allow_actions
    observe_rule, expose_rule = rules.observe, rules.expose
    conceal, sample_hidden, reshuffle = rules.conceal, rules.sample_hidden, rules.reshuffle
    state_size, ring_at = state_type.size, Journal.size

    def start(buffer: Buffer, seed: int) -> int:
        """Deal the template in the buffer, and return the seat to act."""
        state, journal = state_type(buffer), Journal(buffer, state_size)
        state.seed = seed
        state.narrating = Narration.GAME
        deal(state)
        refresh_legal(state, allow_actions)
        collect_events(state, part(buffer, state_size, len(buffer) - state_size))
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
            collect_events(state, part(buffer, state_size, len(buffer) - state_size))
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

    def look(buffer: Buffer, seat: int, known_at: int, out: Array) -> int:
        """Write a seat's mask and observation and, from `known_at` on, the game as it knows it.

        Return how many choices it has or, if `out` is too short for its news, minus their number.
        """
        notes, news_at = part(buffer, state_size, len(buffer) - state_size), known_at + state_size
        if news_at + ring_at + count_news(notes, seat) * EVENT_WIDTH > len(out):
            return -count_news(notes, seat)
        fill(out, 0)
        copy(part(out, known_at, state_size), part(buffer, 0, state_size))
        known, news = state_type(out, known_at), Journal(out, news_at)
        hide_from(known, seat, conceal)
        copy_news(notes, seat, part(out, news_at, len(out) - news_at), Journal(notes).limit)
        news.choice_count = list_actions(known.legal, news.choices)
        write_mask(known.legal, out, action_count)
        observe_rule(known, seat, part(out, action_count, known_at - action_count))
        return news.choice_count

    def expose(buffer: Buffer, seat: int, out: Array) -> None:
        fill(out, 0)
        expose_rule(state_type(buffer), seat, out)

    def sample(buffer: Buffer, seat: int, seed: int) -> int:
        """Make a whole game of what a seat knows, and return the seat to act."""
        state, journal = state_type(buffer), Journal(buffer, state_size)
        state.seed = seed
        state.narrating = Narration.GAME
        sample_hidden(state, seat)
        refresh_legal(state, allow_actions)
        journal.choice_count = list_actions(state.legal, journal.choices)
        return state.to_act

    def reroll_game(buffer: Buffer, seed: int) -> None:
        reroll(state_type(buffer), seed, reshuffle)

    return GameKernels(name, start, step, observe, look, expose, sample, reroll_game)
