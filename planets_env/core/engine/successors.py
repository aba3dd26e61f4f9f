"""Every state that a move can lead to, found by running it under every script of its draws."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from planets_env.core.engine._numba.compiler import rule
from planets_env.core.engine._numba.native import copy, part
from planets_env.core.engine._numba.scripts import same_bytes
from planets_env.core.engine.dice import forget_dice
from planets_env.core.engine.script import MAX_WEIGHTS, Script, rewind, script_of, scripted
from planets_env.core.engine.state import BaseState
from planets_env.utils.arrays import Array
from planets_env.utils.errors import InvalidInput

TOO_MANY = -1
MAX_SUCCESSORS = 2**14
MAX_RUNS = 10**7
UNLIKELY = 1e-10
"""A run of draws less likely than this is not followed further, so a loop of rolls ends."""
MAX_REMAINDER = 1e-4
"""The most probability that such runs may have together. The others are scaled up to fill it."""
_MAX_DRAWS = 128


class TooManySuccessors(InvalidInput):
    """A move has more outcomes than can be listed."""

    def __init__(self, move: str, most: int = MAX_SUCCESSORS) -> None:
        super().__init__(
            f"{move} leads to more than {most:,} positions, or in more than {MAX_RUNS:,} ways. "
            "If it rolls again on a tie, `kit.roll_unequal` and `kit.roll_highest` take few ways."
        )


class Successors(NamedTuple):
    """What a rule from `successor_rule` writes into: the first three fields, and its workspace."""

    states: Array
    """A row for each successor. Its dice are forgotten, as in a view."""
    probabilities: Array
    event_counts: Array
    """The `outbox_size` of the first way to each. In its state that is 0, like any other's."""
    root: Array
    trial: Array
    choices: Array
    """For each draw of the script. So are the rows of `shares` and, with one more, `reach`."""
    weighted: Array
    shares: Array
    reach: Array

    @classmethod
    def of(cls, state_type: type[BaseState], capacity: int = 256) -> Self:
        """With room for so many successors of one move."""
        return cls(
            np.empty((capacity, state_type.size), np.int8),
            np.empty(capacity),
            np.empty(capacity, np.int64),
            np.empty(state_type.size, np.int8),
            np.zeros(scripted(state_type).size, np.int8),
            np.empty(_MAX_DRAWS, np.int64),
            np.empty(_MAX_DRAWS, bool),
            np.empty((_MAX_DRAWS, MAX_WEIGHTS)),
            np.empty(_MAX_DRAWS + 1),
        )


@rule
def _add_draw(found: Successors, script: Script) -> None:
    """Lengthen the script by the draw that it lacked, at no outcome yet."""
    depth = script.length
    found.choices[depth], found.weighted[depth] = script.wanted, script.weighted != 0
    if script.weighted:
        whole = 0
        for outcome in range(script.wanted):
            whole += script.weights[outcome]
        for outcome in range(script.wanted):
            found.shares[depth, outcome] = script.weights[outcome] / whole
    script.outcomes[depth] = -1
    script.length += 1


@rule
def _next_script(found: Successors, script: Script) -> bool:
    """Count onward as an odometer does, and return whether there is another script."""
    while script.length:
        depth = script.length - 1
        script.outcomes[depth] += 1
        outcome, choices = script.outcomes[depth], found.choices[depth]
        if outcome == choices:
            script.length -= 1
            continue
        share = found.shares[depth, outcome] if found.weighted[depth] else 1 / choices
        if share:
            found.reach[depth + 1] = found.reach[depth] * share
            return True
    return False


@rule
def _merge(found: Successors, trial: BaseState, listed: int, size: int, probability: float) -> int:
    """Add the trial to those listed, as their first `size` bytes go. Return their new number."""
    events, trial.outbox_size = trial.outbox_size, 0
    for row in range(listed):
        if same_bytes(found.states[row], found.trial, size):
            found.probabilities[row] += probability
            return listed
    if listed == len(found.states):
        return TOO_MANY
    copy(found.states[listed], found.trial)
    found.probabilities[listed], found.event_counts[listed] = probability, events
    return listed + 1


@rule
def _normalize(probabilities: Array, listed: int) -> None:
    whole = 0.0
    for row in range(listed):
        whole += probabilities[row]
    for row in range(listed):
        probabilities[row] /= whole


def successor_rule(
    state_type: type[BaseState], play: Callable[[Any, int], None]
) -> Callable[[Successors, Array, int], int]:
    """Make a rule that lists all that `play(state, action)` can make of a state.

    The rule takes a `Successors`, a state's bytes and the action. It returns the number of
    different states, or `TOO_MANY`. For a game's moves, `Engine.list_successors` is this rule.
    """
    trial_type, changing_size = scripted(state_type), state_type.changing_size

    @rule
    def list_successors(found: Successors, state: Array, action: int) -> int:
        trial = trial_type(found.trial)
        copy(part(found.trial, 0, len(found.root)), state)
        forget_dice(trial)
        root, script = part(found.root, 0, changing_size), script_of(trial)
        copy(root, found.trial)
        script.length, found.reach[0] = 0, 1.0
        listed, remainder = 0, 0.0
        for _ in range(MAX_RUNS):
            rewind(script)
            play(trial, action)
            probability = found.reach[script.length]
            if not script.wanted:
                listed = _merge(found, trial, listed, changing_size, probability)
            elif probability < UNLIKELY or script.length == _MAX_DRAWS:
                remainder += probability
            else:
                _add_draw(found, script)
            if listed == TOO_MANY or script.wanted > MAX_RUNS or remainder > MAX_REMAINDER:
                break
            if not _next_script(found, script):
                _normalize(found.probabilities, listed)
                return listed
            copy(part(found.trial, 0, changing_size), root)
        return TOO_MANY

    return list_successors
