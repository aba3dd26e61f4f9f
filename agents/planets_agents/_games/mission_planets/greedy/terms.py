"""How `greedy-v1` looks for terms that suit it, and that the other side has reason to take."""

from planets_agents._games.mission_planets.greedy.prices import (
    advantage,
    is_a_threat,
    price,
    rivalry,
    with_markup,
)
from planets_agents._games.mission_planets.greedy.worth import NEVER
from planets_env.games.mission_planets.state import CARD_KINDS, State
from planets_env.kit import Row, bit, lowest, rest, rule, scratch, total

NOTHING = CARD_KINDS
"""Stands for a card in a step that adds to one side only."""
SHORTFALL_WEIGHT = 4
LEAST_GAIN = 5
MOST_SHARE_PERCENT = 50
"""Two rivals alone cannot both come out ahead, so it offers no more than this of its own gain."""


@rule
def _movable(
    state: State, giver: int, taker: int, sent: Row, returned: Row, costs: Row, gains: Row
) -> int:
    """The kinds that one side could still add, each with the giver's cost and the taker's gain."""
    known, kinds = state.known[state.to_act], 0
    if total(sent, 0, CARD_KINDS) < state.max_trade_cards:
        for card in range(CARD_KINDS):
            if known[giver, card] > sent[card] and not returned[card]:
                kinds |= bit(card)
                costs[card] = price(state, giver, card, known[giver, card] - sent[card])
                gains[card] = price(state, taker, card, known[taker, card] + sent[card] + 1)
    return kinds


@rule
def find_terms(state: State, other: int, least: int, give: Row, want: Row) -> tuple[int, int]:
    """Fill empty sides with the best swap, and add cards for as long as that improves the terms.

    Return their advantage, which is 0 if there are none, and what the other gains: `least` or more.
    """
    seat = state.to_act
    if is_a_threat(state, other):
        return 0, 0
    percent = rivalry(state, seat, seat, other)
    share = min(with_markup(rivalry(state, state.players, other, seat)), MOST_SHARE_PERCENT)
    own_costs, own_gains = scratch(NOTHING + 1), scratch(NOTHING + 1)
    their_costs, their_gains = scratch(NOTHING + 1), scratch(NOTHING + 1)
    own = theirs = one_sided = 0
    best, shortfall = NEVER, 1
    while True:
        gives = _movable(state, seat, other, give, want, own_costs, their_gains) | one_sided
        wanted = _movable(state, other, seat, want, give, their_costs, own_gains) | one_sided
        best_give = best_want = NOTHING
        while gives:
            given, gives = lowest(gives), rest(gives)
            wants = wanted & ~bit(given)
            while wants:
                taken, wants = lowest(wants), rest(wants)
                new_own = own + own_gains[taken] - own_costs[given]
                new_theirs = theirs + their_gains[given] - their_costs[taken]
                fair_share = LEAST_GAIN + share * max(new_own, 0) // 100
                short = max(0, max(least, fair_share) - new_theirs)
                value = advantage(new_own, new_theirs, percent) - SHORTFALL_WEIGHT * short
                if value > best:
                    best, shortfall, best_give, best_want = value, short, given, taken
        if best_give == best_want:
            return 0 if shortfall else max(best, 0), theirs
        own += own_gains[best_want] - own_costs[best_give]
        theirs += their_gains[best_give] - their_costs[best_want]
        if best_give != NOTHING:
            give[best_give] += 1
        if best_want != NOTHING:
            want[best_want] += 1
        one_sided = bit(NOTHING)
