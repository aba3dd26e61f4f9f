"""What planets and cards are worth to a seat, judged by the cards that it is known to hold."""

from planets_env.games.mission_planets.rules.bases import CARDS_FOR_A_BASE, open_planets
from planets_env.games.mission_planets.rules.travel import CARDS_FOR_A_JUMP, jumps_per_fuel
from planets_env.games.mission_planets.state import CARD_KINDS, PLANET_KINDS, Card, State
from planets_env.kit import Row, bit, count, lowest, rest, rule

POINT = 100
NEVER = -(10**6)
DOUBLE_FUEL = 40
ANY_CARD = 8
JUMP = 40


@rule
def base_worth(state: State, seat: int, cards: Row, planet: int) -> int:
    """Its points, and a share of the set bonus that it brings nearer."""
    kind = state.kind_of[planet]
    worth = POINT * state.base_gain[seat, planet]
    if state.planets_of[kind] & ~state.bases[seat] != bit(planet):
        missing = count(state.planets_of[kind] & ~state.bases[seat])
        worth += POINT * state.set_bonus_of[kind] >> missing
    if kind == Card.SAND:
        worth += POINT * cards[Card.TERRAFORMING]
    return worth + (DOUBLE_FUEL if kind == Card.GAS else 0)


@rule
def discounted(worth: int, jumps: int) -> int:
    return 3 * worth // (3 + jumps)


@rule
def card_worth(state: State, seat: int, cards: Row, card: int, copy: int) -> int:
    """What the first, second or later `copy` of a card adds to a seat's hand."""
    if card < PLANET_KINDS:
        return ANY_CARD + planet_card_worth(state, seat, cards, card, copy)
    if card == Card.FUEL:
        return (JUMP + 20 * jumps_per_fuel(state, seat)) * 3 // (2 + copy)
    if card == Card.HIDDEN_BASE:
        return 3 * POINT // 2
    if card == Card.TERRAFORMING:
        return 45 + 120 * count(state.bases[seat] & state.planets_of[Card.SAND])
    if card == Card.EXTRA_PLANET:
        return 95
    return 30 if card == Card.ALIEN_INVASION else 60 if card == Card.METEORITE else 45


@rule
def planet_card_worth(state: State, seat: int, cards: Row, kind: int, copy: int) -> int:
    best, second = best_planets(state, seat, cards, kind)
    return share_of_planets(best, second, copy)


@rule
def best_planets(state: State, seat: int, cards: Row, kind: int) -> tuple[int, int]:
    """The worths of the best two of a kind, from where the seat's ship is."""
    best = second = 0
    planets = open_planets(state, seat) & state.planets_of[kind]
    while planets:
        planet = lowest(planets)
        planets = rest(planets)
        jumps = state.distance[state.ship[seat], planet]
        worth = discounted(base_worth(state, seat, cards, planet), jumps)
        best, second = max(best, worth), max(second, min(best, worth))
    return best, second


@rule
def share_of_planets(best: int, second: int, copy: int) -> int:
    """The first pair of cards pays for the best planet, the second for the next best."""
    worth = best if copy <= CARDS_FOR_A_BASE else second // 2 if copy <= 2 * CARDS_FOR_A_BASE else 0
    share = worth * 5 // 8 if copy % CARDS_FOR_A_BASE == 0 else worth * 3 // 8
    return max(share, JUMP // 2 if copy % CARDS_FOR_A_JUMP == 0 else 0)


@rule
def least_useful(state: State, seat: int) -> int:
    """The card that a hand, which is not empty, would miss least."""
    hand = state.hand[seat]
    cheapest, least = 0, -NEVER
    for card in range(CARD_KINDS):
        if hand[card]:
            worth = card_worth(state, seat, hand, card, hand[card])
            if worth < least:
                cheapest, least = card, worth
    return cheapest
