"""What `greedy-v1` thinks a trade does for each side, judged by the cards that it has counted."""

from planets_agents._games.mission_planets.greedy.worth import POINT, planet_card_worth
from planets_env.games.mission_planets.rules.scoring import points_known
from planets_env.games.mission_planets.state import CARD_KINDS, PLANET_KINDS, Card, State
from planets_env.kit import Row, count, rule, total

CHEAPEST = 3
CLUTTER = 14
"""What `planet_card_worth` overrates each card by: most are never part of a base."""
DECISIVE_LEAD = 8
THREAT = 2
"""It gives no card to a seat that is so few points from the win."""
WORTH_THE_BOTHER = 2
MARKUP_PERCENT = 25
MARGIN = 10


@rule
def price(state: State, seat: int, card: int, copy: int) -> int:
    """What the first, second or later `copy` of a card adds to a seat's chances.

    The numbers are rounded from a logistic fit of who won, over two-player games without trade.
    """
    if card < PLANET_KINDS:
        worth = planet_card_worth(state, seat, state.known[state.to_act, seat], card, copy)
        percent = 100 if copy == 1 else 85 if copy == 2 else 180
        return max(CHEAPEST, worth * percent // 100 - CLUTTER)
    if card == Card.FUEL:
        return 55 if copy == 1 else 42 if copy == 2 else 20
    if card == Card.TERRAFORMING:
        return 10 + POINT * count(state.bases[seat] & state.planets_of[Card.SAND])
    if card == Card.HIDDEN_BASE or card == Card.EXTRA_PLANET:
        return 90
    return 115 if card == Card.METEORITE else 45 if card == Card.ALIEN_INVASION else 35


@rule
def gain(state: State, seat: int, gets: Row, gives: Row) -> int:
    cards, amount = state.known[state.to_act, seat], 0
    for card in range(CARD_KINDS):
        for more in range(gets[card]):
            amount += price(state, seat, card, cards[card] + more + 1)
        for fewer in range(gives[card]):
            amount -= price(state, seat, card, cards[card] - fewer)
    return amount


@rule
def rivalry(state: State, observer: int, seat: int, other: int) -> int:
    """The percentage of another's gain that is a seat's loss: its share of the rivals' chances.

    A point about doubles a player's odds.
    """
    own, rivals = points_known(state, observer, other), 0
    for rival in range(state.players):
        if rival != seat:
            lead = points_known(state, observer, rival) - own
            rivals += 1 << (DECISIVE_LEAD + max(-DECISIVE_LEAD, min(lead, DECISIVE_LEAD)))
    return (100 << DECISIVE_LEAD) // rivals


@rule
def is_a_threat(state: State, other: int) -> bool:
    return points_known(state, state.to_act, other) + THREAT >= state.points_to_win


@rule
def with_markup(amount: int) -> int:
    """The other side knows its own hand better, and agrees most readily where prices are wrong."""
    return amount * (100 + MARKUP_PERCENT) // 100


@rule
def advantage(own: int, theirs: int, percent: int) -> int:
    """A trade's worth once the other's gain is counted as a loss. Above 0 it is worth making."""
    return own - WORTH_THE_BOTHER - percent * (with_markup(max(theirs, 0)) + MARGIN) // 100


@rule
def appraise(state: State, other: int, gets: Row, gives: Row) -> int:
    """The `advantage` of some terms to the seat to act."""
    seat = state.to_act
    own = gain(state, seat, gets, gives)
    if total(gives, 0, CARD_KINDS) == 0:
        return own
    if is_a_threat(state, other):
        return 0
    return advantage(own, gain(state, other, gives, gets), rivalry(state, seat, seat, other))
