"""What an agent observes: version 0's cells in their places, then those of haggling."""

from planets_env.games.mission_planets import observation
from planets_env.games.mission_planets.state import CARD_KINDS, MAX_PLAYERS, MAX_TRADE_CARDS, Phase
from planets_env.games.mission_planets.v1.drafts import public_phase
from planets_env.games.mission_planets.v1.state import Drafting, State
from planets_env.kit import (
    Array,
    Grid,
    Row,
    copy,
    flags,
    ints,
    lowest,
    rest,
    rule,
    seen_from,
    spread,
    steps_to,
)


class Observation(observation.Observation):
    phase: Row = flags(
        len(Phase),
        doc="As in version 0, with offer and counter in the places of give and want. "
        "In offer, `give` and `want` hold the observer's draft.",
    )
    addressed: Row = flags(MAX_PLAYERS, doc="To whom the open offer is put.")
    countered: Row = flags(MAX_PLAYERS, doc="Who has made a counter-offer.")
    counter_give: Grid = ints(
        MAX_PLAYERS,
        CARD_KINDS,
        high=MAX_TRADE_CARDS,
        doc="What each seat's counter-offer gives. In counter, row 0 is the observer's draft.",
    )
    counter_want: Grid = ints(MAX_PLAYERS, CARD_KINDS, high=MAX_TRADE_CARDS, doc="What it wants.")


GRAPH_START = Observation.size


@rule
def observe(state: State, seat: int, out: Array) -> None:
    observation.observe_common(state, seat, out, GRAPH_START)
    if not state.done:
        _observe_answers(state, seat, Observation(out))
        _observe_draft(state, seat, Observation(out))


@rule
def _observe_answers(state: State, seat: int, seen: Observation) -> None:
    spread(seen.addressed, seen_from(state, seat, state.addressed))
    others = state.countered
    while others:
        other = lowest(others)
        others = rest(others)
        steps = steps_to(state, seat, other)
        seen.countered[steps] = 1
        copy(seen.counter_give[steps], state.counter_give[other])
        copy(seen.counter_want[steps], state.counter_want[other])


@rule
def _observe_draft(state: State, seat: int, seen: Observation) -> None:
    if seat != state.to_act:
        seen.phase[state.phase] = 0
        seen.phase[public_phase(state)] = 1
    elif state.phase == Drafting.OFFER:
        copy(seen.give, state.draft_give)
        copy(seen.want, state.draft_want)
    elif state.phase == Drafting.COUNTER:
        copy(seen.counter_give[0], state.draft_give)
        copy(seen.counter_want[0], state.draft_want)
