"""Chosen outcomes in place of dice.

A rule cannot pause. At the first draw past its script it notes what it wanted, and runs on with
ordinary dice. The caller throws that result away, and runs the rule again with a longer script.
"""

from typing import TypeVar, cast

from planets_env.core.engine._numba.compiler import rule
from planets_env.core.engine._numba.scripts import script_bytes, with_script
from planets_env.core.engine.state import BaseState
from planets_env.core.engine.structs import Row, Struct, flags, ints

MAX_SCRIPT = 1024
MAX_WEIGHTS = 256
MAX_CHOICES = 2**31 - 1

State = TypeVar("State", bound=BaseState)


class Script(Struct):
    """The outcomes of one move's draws. A draw that can end in only one way takes none."""

    outcomes: Row = ints(MAX_SCRIPT, low=-1, high=MAX_CHOICES)
    length: int = ints(high=MAX_SCRIPT)
    used: int = ints(high=MAX_SCRIPT)
    wanted: int = ints(high=2**62, doc="the choices of the first draw past the end, or 0")
    weighted: int = flags(doc="whether that draw has `weights`, or else is uniform")
    weights: Row = ints(MAX_WEIGHTS, high=2**62)


def scripted(state_type: type[State]) -> type[State]:
    """The type of a game's state that is followed by a `Script`, and takes its chance from it."""
    return cast(type[State], with_script(cast(type, state_type), Script.size))


@rule
def script_of(state: BaseState) -> Script:
    return Script(script_bytes(state))


@rule
def follows_script(state: BaseState) -> bool:
    return len(script_bytes(state)) > 0 and script_of(state).wanted == 0


@rule
def rewind(script: Script) -> None:
    script.used = script.wanted = script.weighted = 0


@rule
def draw(state: BaseState, choices: int) -> int:
    """The next outcome, where all `choices` are equally likely."""
    script = script_of(state)
    if choices <= 1:
        return 0
    if script.used == script.length:
        script.wanted = choices
        return 0
    script.used += 1
    return script.outcomes[script.used - 1]


@rule
def draw_weighted(state: BaseState, choices: int) -> int:
    """The next outcome, where the caller has written the script's first `choices` weights."""
    script = script_of(state)
    possible = last = 0
    for outcome in range(choices):
        if script.weights[outcome]:
            possible, last = possible + 1, outcome
    if possible <= 1:
        return last
    outcome = draw(state, choices)
    script.weighted = script.wanted != 0
    return last if script.wanted else outcome
