"""The choices of `greedy-v1` in a trade. It has no memory, so it plans anew for each card."""

from planets_agents._games.mission_planets.greedy.prices import appraise
from planets_agents._games.mission_planets.greedy.terms import find_terms
from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.state import CARD_KINDS, State
from planets_env.kit import NO_ACTION, Row, has, is_legal, rule, scratch, seat_after


@rule
def build_offer(state: State, earlier_offers: int, give: Row, want: Row) -> int:
    """The next card of its best offer, if any. Each offer of a turn concedes more than the last."""
    partner, least, conceded = state.to_act, 0, 0
    for _ in range(earlier_offers + 1):
        least, best = conceded + 1, 0
        for steps in range(1, state.players):
            other = seat_after(state, state.to_act, steps)
            value, theirs = _try_terms(state, other, least)
            if value > best:
                partner, best, conceded = other, value, theirs
        if not best:
            return NO_ACTION
    return build_terms(state, partner, least, give, want)


@rule
def _try_terms(state: State, other: int, least: int) -> tuple[int, int]:
    return find_terms(state, other, least, scratch(CARD_KINDS), scratch(CARD_KINDS))


@rule
def build_terms(state: State, other: int, least: int, give: Row, want: Row) -> int:
    """The first card of its terms for one seat that the two sides still lack, if any."""
    to_give, to_want = scratch(CARD_KINDS), scratch(CARD_KINDS)
    value, _ = find_terms(state, other, least, to_give, to_want)
    for card in range(CARD_KINDS if value else 0):
        if to_give[card] > give[card]:
            return Action.GIVE + card
    for card in range(CARD_KINDS if value else 0):
        if to_want[card] > want[card]:
            return Action.WANT + card
    return NO_ACTION


@rule
def can_add(state: State, action: int) -> bool:
    """An offer that somebody else began, as in a search, may have no room for a card."""
    return action != NO_ACTION and is_legal(state.legal, action)


@rule
def best_acceptance(state: State) -> tuple[int, int]:
    """The action that closes its offer best, and the advantage of that."""
    action, best = int(Action.DECLINE), 0
    for steps in range(1, state.players):
        other = seat_after(state, state.to_act, steps)
        value = appraise(state, other, state.want, state.give) if has(state.accepted, other) else 0
        if value > best:
            action, best = Action.PARTNER + steps - 1, value
    return action, best
