"""Native entry points that play one game with chosen outcomes. Buffers are as in `game_kernels`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from planets_env.core.engine._numba.compiler import kernel, rule
from planets_env.core.engine._numba.native import copy, fill, part
from planets_env.core.engine.journal import Journal, collect_events
from planets_env.core.engine.legal import list_actions
from planets_env.core.engine.play import forced_action, move, refresh_legal
from planets_env.core.engine.rules import Rules
from planets_env.core.engine.script import rewind, script_of, scripted
from planets_env.core.engine.state import BaseState, Narration
from planets_env.core.engine.structs import Buffer
from planets_env.core.engine.successors import Successors, successor_rule
from planets_env.utils.arrays import Array

DEAL = -2
"""In place of an action."""
UNFINISHED = -3


class ChanceKernels(NamedTuple):
    list_successors: Callable[[Successors, Array, int], int]
    """A rule for other kernels to call."""
    successors: Callable[[Successors, Array, int], int]
    """The same as a kernel."""
    adopt: Callable[[Buffer, Array, int], int]
    follow: Callable[[Buffer, Array, int, bool], int]


def build_chance_kernels(name: str, state_type: type[BaseState], rules: Rules) -> ChanceKernels:
    deal, apply, allow_actions = rules.deal, rules.apply, rules.allow_actions
    trial_type, state_size = scripted(state_type), state_type.size

    @rule
    def play(state: Any, action: int) -> None:
        move(state, action, apply, allow_actions)

    list_successors = successor_rule(state_type, play)

    def successors(found: Successors, state: Array, action: int) -> int:
        return list_successors(found, state, action)

    @rule
    def take_over(buffer: Buffer, successor: Array, events: int, chosen: bool) -> None:
        state, journal = state_type(buffer), Journal(buffer, state_size)
        if chosen:
            journal.read[state.to_act] = journal.written
        copy(part(buffer, 0, state_size), successor)
        state.outbox_size = events
        collect_events(state, part(buffer, state_size, len(buffer) - state_size))
        fill(state.outbox, 0)  # Other runs have left their events there.
        journal.choice_count = list_actions(state.legal, journal.choices)

    def adopt(buffer: Buffer, successor: Array, events: int) -> int:
        """Move a game on to a successor, but keep its seed. Return the seat to act."""
        state = state_type(buffer)
        seed, draws = state.seed, state.draws
        take_over(buffer, successor, events, True)
        state.seed, state.draws = seed, draws
        return state.to_act

    def follow(buffer: Buffer, trial_bytes: Array, action: int, chosen: bool) -> int:
        """Play a legal move, or `DEAL`, by the script in `trial_bytes`.

        Return the forced action that follows, or `NO_ACTION`. If the script is too short, return
        `UNFINISHED` and leave the game as it was.
        """
        trial = trial_type(trial_bytes)
        copy(part(trial_bytes, 0, state_size), part(buffer, 0, state_size))
        rewind(script_of(trial))
        if action == DEAL:
            trial.narrating = Narration.GAME
            deal(trial)
            refresh_legal(trial, allow_actions)
        else:
            play(trial, action)
        if script_of(trial).wanted:
            return UNFINISHED
        take_over(buffer, trial_bytes, trial.outbox_size, chosen)
        return forced_action(trial)

    entries: Any = [kernel(entry, name, light=True) for entry in (successors, adopt, follow)]
    return ChanceKernels(list_successors, *entries)
