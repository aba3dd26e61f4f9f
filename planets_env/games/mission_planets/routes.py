"""What a seat could score on routes over several planets, if it had a little more than it has.

Observations hold no map, so a network needs previews or afterstate features to know this.
"""

from planets_env.games.mission_planets.rules.bases import CARDS_FOR_A_BASE, open_beside
from planets_env.games.mission_planets.rules.travel import CARDS_FOR_A_JUMP, jumps_per_fuel_with
from planets_env.games.mission_planets.state import (
    CARD_KINDS,
    MAX_OF_A_CARD,
    MAX_PLANETS,
    MAX_TILES,
    MAX_TRADE_CARDS,
    PLANET_KINDS,
    UNPLACED,
    Card,
    State,
)
from planets_env.kit import (
    Row,
    Struct,
    bit,
    bit_sets,
    copy,
    either,
    flags,
    ints,
    lowest,
    meeting,
    rest,
    rule,
    scratch,
    when,
)

SHORTFALLS = 3
"""A route may lack 0, 1 or 2 cards, and as many jumps."""
BY_KIND = SHORTFALLS * SHORTFALLS
JUMPS_USED = BY_KIND + PLANET_KINDS
GAIN_CELLS = JUMPS_USED + 1
_STOPS = 4


class Standing(Struct):
    """What a seat has to set out with, now or after some action."""

    hand: Row = ints(CARD_KINDS, high=MAX_OF_A_CARD + MAX_TRADE_CARDS)
    bases: int = bit_sets(of=MAX_PLANETS)
    ship: int = ints(low=UNPLACED, high=MAX_TILES - 1)
    jumps: int = ints(high=2**31 - 1, doc="free, or paid for already")
    must_jump: int = flags(doc="one of those comes before anything else")
    may_act: int = flags(doc="its turn goes on")


STANDING_SIZE = Standing.size
STANDING_WORDS = -(-STANDING_SIZE // 8)
"""A rule keeps one in `Standing(part(scratch(STANDING_WORDS), 0, STANDING_SIZE))`."""


@rule
def take_stand(state: State, seat: int, hand: Row, standing: Standing) -> None:
    """Fill in how a seat with some hand stands between its turns."""
    copy(standing.hand, hand)
    standing.bases, standing.ship = state.bases[seat], state.ship[seat]
    standing.jumps = standing.must_jump = standing.may_act = 0


@rule
def survey_routes(state: State, standing: Standing, slack: int, gains: Row) -> None:
    """Fill in the most points that a route gains, if it may lack `slack` cards and as many jumps.

    First by the cards and the jumps that it lacks. Then, from `BY_KIND`, by the one card that it
    lacks. At `JUMPS_USED` is the length of the best route that lacks nothing.
    """
    if standing.ship == UNPLACED:
        return
    hand, planets = standing.hand, open_beside(state, standing.bases)
    wild, range_ = hand[Card.EXTRA_PLANET], standing.jumps
    range_ += hand[Card.FUEL] * jumps_per_fuel_with(state, standing.bases)
    cards = 0  # A byte for each kind, so that one integer carries them along a route.
    with_one, with_two = scratch(_STOPS), scratch(_STOPS)  # The planets for which it has cards.
    for kind in range(PLANET_KINDS):
        cards |= hand[kind] << 8 * kind
        range_ += hand[kind] // CARDS_FOR_A_JUMP
        with_one[0] |= state.planets_of[kind] * (hand[kind] >= 1)
        with_two[0] |= state.planets_of[kind] * (hand[kind] >= CARDS_FOR_A_BASE)

    untried, stop, left, held = scratch(_STOPS), scratch(_STOPS), scratch(_STOPS), scratch(_STOPS)
    flown, reach, lacking = scratch(_STOPS), scratch(_STOPS), scratch(_STOPS)
    kinds, scored, depth = scratch(_STOPS), scratch(_STOPS), 0
    stop[0], left[0], held[0], reach[0] = standing.ship, planets, cards, range_
    untried[0] = planets & _up_to(wild + slack, with_two[0], with_one[0], planets)
    untried[0] &= _within(state, standing.ship, range_ + slack)
    untried[0] &= ~(bit(standing.ship) * standing.must_jump)
    while depth >= 0:
        if not untried[depth]:
            depth -= 1
            continue
        planet = lowest(untried[depth])
        untried[depth] = rest(untried[depth])
        kind = state.kind_of[planet]
        had = held[depth] >> 8 * kind & 255
        paid = min(had, CARDS_FOR_A_BASE)
        lacks = lacking[depth] + CARDS_FOR_A_BASE - paid
        jumps = flown[depth] + state.distance[stop[depth], planet]
        may_fly = reach[depth] - had // CARDS_FOR_A_JUMP + (had - paid) // CARDS_FOR_A_JUMP
        if jumps > may_fly + slack:
            continue

        others, alike = left[depth] & ~bit(planet), state.planets_of[kind]
        gain = scored[depth] + state.points_of[kind] + (kind == Card.SAND) * hand[Card.TERRAFORMING]
        gain += state.set_bonus_of[kind] * (others & alike == 0)
        lacked = kinds[depth] | bit(kind) * (paid < CARDS_FOR_A_BASE)
        _note(gains, gain, jumps, max(lacks - wild, 0), max(jumps - may_fly, 0), lacked)

        one = with_one[depth] & ~when(had - paid < 1, alike)
        two = with_two[depth] & ~when(had - paid < CARDS_FOR_A_BASE, alike)
        onward = others & _up_to(wild + slack - lacks, two, one, others)
        two_away = meeting(state.neighbors, state.neighbors[planet])  # No next stop lies farther.
        onward &= _up_to(may_fly + slack - jumps, 0, state.neighbors[planet], two_away)
        if when(depth + 1 < _STOPS, onward):
            cards = held[depth] - (paid << 8 * kind)
            depth += 1
            stop[depth], left[depth], held[depth], flown[depth] = planet, others, cards, jumps
            reach[depth], lacking[depth], kinds[depth], scored[depth] = may_fly, lacks, lacked, gain
            untried[depth], with_one[depth], with_two[depth] = onward, one, two

    for cell in range(1, BY_KIND):  # What can be had with less can be had with more.
        if cell % SHORTFALLS:
            gains[cell] = max(gains[cell], gains[cell - 1])
        if cell >= SHORTFALLS:
            gains[cell] = max(gains[cell], gains[cell - SHORTFALLS])


@rule
def _note(gains: Row, gain: int, jumps: int, few_cards: int, few_jumps: int, lacked: int) -> None:
    cell = few_cards * SHORTFALLS + few_jumps
    better = (gain > gains[0]) | ((gain == gains[0]) & (jumps < gains[JUMPS_USED]))
    gains[JUMPS_USED] = either(better & (cell == 0), jumps, gains[JUMPS_USED])
    gains[cell] = max(gains[cell], gain)
    lacked = when(cell == SHORTFALLS, lacked)
    while lacked:
        gains[BY_KIND + lowest(lacked)] = max(gains[BY_KIND + lowest(lacked)], gain)
        lacked = rest(lacked)


@rule
def _within(state: State, tile: int, jumps: int) -> int:
    planets = 0
    for planet in range(MAX_PLANETS):
        planets |= bit(planet) * (state.distance[tile, planet] <= jumps)
    return planets


@rule
def _up_to(most: int, for_none: int, for_one: int, for_two: int) -> int:
    """The planets that can be had for so many more cards, or jumps."""
    return when(most >= 0, for_none) | when(most >= 1, for_one) | when(most >= 2, for_two)


@rule
def nearest(state: State, tile: int, planets: int) -> int:
    """The nearest of some planets, of which there is at least one."""
    best = lowest(planets)
    while planets:
        if state.distance[tile, lowest(planets)] < state.distance[tile, best]:
            best = lowest(planets)
        planets = rest(planets)
    return best


@rule
def tour_length(state: State, tile: int, planets: int) -> int:
    """The jumps that it takes to visit some planets, always the nearest next."""
    jumps = 0
    while planets:
        planet = nearest(state, tile, planets)
        jumps += state.distance[tile, planet]
        tile, planets = planet, planets & ~bit(planet)
    return jumps
