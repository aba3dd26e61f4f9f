"""The steps of a trade in version 0. Each is planned afresh, so nothing has to be remembered."""

from planets_agents._games.mission_planets.afterstates.appraisal import survey_table
from planets_agents._games.mission_planets.afterstates.cases import is_trading
from planets_agents._games.mission_planets.afterstates.deals import MARGIN, advantage, plan_deal
from planets_agents.knowledge.seat_network import Appraiser
from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.state import CARD_KINDS, Phase, State
from planets_env.kit import (
    NO_ACTION,
    Row,
    bit,
    everybody,
    is_legal,
    next_legal,
    rule,
    scratch,
    seat_after,
)


@rule
def may_trade(state: State, offers: bool) -> bool:
    may_offer = offers and state.phase == Phase.ACT and state.offers_made < state.max_offers
    return may_offer or is_trading(state)


@rule
def next_card(terms: Row, give: Row, want: Row) -> int:
    """The step that brings a draft nearer to some terms, or `NO_ACTION` if it has strayed."""
    step = int(Action.PROPOSE)
    for card in range(CARD_KINDS):
        if give[card] > max(-terms[card], 0) or want[card] > max(terms[card], 0):
            return NO_ACTION
        if give[card] < -terms[card]:
            step = min(step, Action.GIVE + card)
        elif want[card] < terms[card]:
            step = min(step, Action.WANT + card)
    return step


@rule
def closing(state: State, steps: int) -> tuple[int, int]:
    """The action that agrees with the seat so many steps onward, if any is legal, and that seat."""
    other = seat_after(state, state.to_act, steps)
    action = Action.PARTNER + steps - 1
    if state.phase == Phase.ANSWER and other == state.turn_seat:
        action = Action.ACCEPT
    return action if is_legal(state.legal, action) else NO_ACTION, other


@rule
def bargain(appraiser: Appraiser, state: State, offers: bool) -> int:
    if not may_trade(state, offers):
        return NO_ACTION
    survey_table(appraiser, state)
    terms, drafting = scratch(CARD_KINDS), state.phase != Phase.ACT
    if state.phase == Phase.ANSWER or state.phase == Phase.PARTNER:
        ours = state.phase == Phase.PARTNER
        for card in range(CARD_KINDS):
            terms[card] = (-1 if ours else 1) * (state.give[card] - state.want[card])
        best, most = int(Action.DECLINE), MARGIN
        for steps in range(1, state.players):
            action, other = closing(state, steps)
            gain = advantage(appraiser, state, other, terms, ours) if action != NO_ACTION else 0.0
            if gain > most:
                best, most = action, gain
        return best

    partners = everybody(state) & ~bit(state.to_act)
    if plan_deal(appraiser, state, partners, state.offers_made - drafting, terms):
        step = next_card(terms, state.give, state.want)
        if step != NO_ACTION and is_legal(state.legal, step):
            return step
    if not drafting:
        return NO_ACTION
    # Somebody else began this offer. It must be finished, but its partners can be declined.
    return Action.PROPOSE if state.phase == Phase.WANT else next_legal(state.legal, Action.WANT)
