"""The steps of a trade for an afterstate network. It counters an offer that it does not want."""

from planets_agents._games.mission_planets.afterstates.appraisal import survey_table
from planets_agents._games.mission_planets.afterstates.bargaining import (
    closing,
    may_trade,
    next_card,
)
from planets_agents._games.mission_planets.afterstates.deals import MARGIN, advantage, plan_deal
from planets_agents.knowledge.seat_network import Appraiser
from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.state import CARD_KINDS, Phase
from planets_env.games.mission_planets.v1.actions import Haggle
from planets_env.games.mission_planets.v1.drafts import is_drafting
from planets_env.games.mission_planets.v1.state import State
from planets_env.kit import NO_ACTION, Row, bit, everybody, has, is_legal, rule, scratch


@rule
def read_terms(state: State, other: int, terms: Row) -> bool:
    """Write what stands between the seat to act and another, and say if it proposed that itself."""
    countered = state.phase == Phase.PARTNER and has(state.countered, other)
    for card in range(CARD_KINDS):
        if countered:
            terms[card] = state.counter_give[other, card] - state.counter_want[other, card]
        else:
            sign = -1 if state.to_act == state.turn_seat else 1
            terms[card] = sign * (state.give[card] - state.want[card])
    return state.phase == Phase.PARTNER and not countered


@rule
def bargain(appraiser: Appraiser, state: State, offers: bool) -> int:
    if not may_trade(state, offers):
        return NO_ACTION
    survey_table(appraiser, state)
    terms, seat = scratch(CARD_KINDS), state.to_act
    otherwise = int(Haggle.CANCEL) if is_drafting(state) else NO_ACTION
    if state.phase == Phase.ANSWER or state.phase == Phase.PARTNER:
        otherwise, most = int(Action.DECLINE), MARGIN
        for steps in range(1, state.players):
            action, other = closing(state, steps)
            ours = read_terms(state, other, terms)
            gain = advantage(appraiser, state, other, terms, ours) if action != NO_ACTION else 0.0
            if gain > most:
                otherwise, most = action, gain
        if otherwise != Action.DECLINE or not (offers and is_legal(state.legal, Haggle.COUNTER)):
            return otherwise

    in_turn = seat == state.turn_seat
    partners = everybody(state) & ~bit(seat) if in_turn else bit(state.turn_seat)
    if not plan_deal(appraiser, state, partners, state.offers_made - (not in_turn), terms):
        return otherwise
    if state.phase == Phase.ANSWER:
        return int(Haggle.COUNTER)
    step = next_card(terms, state.draft_give, state.draft_want)
    return otherwise if step == NO_ACTION else step
