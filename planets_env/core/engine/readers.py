"""What can be read from one of many states. A CPU loops over these, and a GPU has a thread each."""

from collections.abc import Callable
from typing import NamedTuple

from planets_env.core.engine._numba.compiler import rule
from planets_env.core.engine._numba.native import part
from planets_env.core.engine.rules import Rules
from planets_env.core.engine.slots import NOT_FOUND
from planets_env.core.engine.state import BaseState
from planets_env.utils.arrays import Array


class Readers(NamedTuple):
    """Each writes row `index` of a zeroed `out`, and nothing where `rows` has `NOT_FOUND`."""

    observe: Callable[[int, Array, Array, Array, int, Array], None]
    expose: Callable[[int, Array, Array, Array, int, Array], None]
    score: Callable[[int, Array, Array], None]


def build_readers(state_type: type[BaseState], rules: Rules) -> Readers:
    observe, expose, score = rules.observe, rules.expose, rules.score

    @rule
    def observe_row(
        index: int, states: Array, rows: Array, seats: Array, width: int, out: Array
    ) -> None:
        """The observation takes the first `width` cells."""
        if rows[index] != NOT_FOUND:
            observe(state_type(states[rows[index]]), seats[index], part(out[index], 0, width))

    @rule
    def expose_row(
        index: int, states: Array, rows: Array, seats: Array, width: int, out: Array
    ) -> None:
        """The secrets take the cells after those."""
        if rows[index] != NOT_FOUND:
            secrets = part(out[index], width, out.shape[1] - width)
            expose(state_type(states[rows[index]]), seats[index], secrets)

    @rule
    def score_row(index: int, states: Array, out: Array) -> None:
        state = state_type(states[index])
        for seat in range(state.players):
            out[index, seat] = score(state, seat)

    return Readers(observe_row, expose_row, score_row)
