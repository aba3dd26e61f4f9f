"""What holds in every state of version 1."""

from planets_env.games.mission_planets.integrity import check_terms, restore_common
from planets_env.games.mission_planets.state import MAX_PLAYERS, Phase
from planets_env.games.mission_planets.v1.drafts import is_drafting, public_phase
from planets_env.games.mission_planets.v1.state import Drafting, State
from planets_env.kit import below, bit, count, decider, everybody, has, require, seen_from, steps_to


def restore(state: State) -> None:
    """Check a state from outside, and work out the fields that are not saved."""
    phase, state.phase = state.phase, public_phase(state)
    restore_common(state)
    _check_answers(state)
    state.phase = phase
    _check_draft(state)


def _check_answers(state: State) -> None:
    proposer, addressed = state.turn_seat, state.addressed
    is_open = state.phase in (Phase.ANSWER, Phase.PARTNER)
    require(is_open == (any(state.give) or any(state.want)), "an offer has some card")
    opponents = everybody(state) & ~bit(proposer)
    to_whom = addressed == opponents or (count(addressed) == 1 and addressed & opponents)
    require(to_whom if is_open else not addressed, "an offer is put to one opponent or to all")
    require(not (state.accepted | state.countered) & ~addressed, "somebody has answered unasked")
    require(not state.accepted & state.countered, "somebody has answered twice")
    require(state.counters or not state.countered, "there are no counter-offers")
    for seat in range(MAX_PLAYERS):
        terms = state.counter_give[seat], state.counter_want[seat]
        has_terms = check_terms(state, *terms, state.known[state.players, seat])
        require(has_terms == has(state.countered, seat), "a counter-offer has some card")
    if state.phase == Phase.ANSWER:
        require(has(addressed, decider(state)), "the wrong seat is to act")
        answered = below(steps_to(state, proposer, decider(state)))
        require(
            seen_from(state, proposer, state.countered) <= answered, "an answer is out of order"
        )


def _check_draft(state: State) -> None:
    hand = state.hand[max(state.to_act, 0)]
    has_terms = check_terms(state, state.draft_give, state.draft_want, hand)
    require(not (state.done and is_drafting(state)), "a draft outlasts the game")
    if state.phase == Drafting.COUNTER:
        require(state.counters, "there are no counter-offers")
    elif state.phase == Drafting.OFFER:
        require(has_terms, "an offer has some card")
        require(state.offers_made < state.max_offers, "the offers are miscounted")
    else:
        require(not has_terms, "nobody is building an offer")
