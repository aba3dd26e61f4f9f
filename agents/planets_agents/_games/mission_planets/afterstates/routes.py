"""What a seat could score on routes over several planets, if it had a little more than it has.

Observations hold no map, so no network that reads them can know this.
"""

from planets_env.games.mission_planets.rules.bases import CARDS_FOR_A_BASE
from planets_env.games.mission_planets.rules.travel import CARDS_FOR_A_JUMP, jumps_per_fuel
from planets_env.games.mission_planets.state import PLANET_KINDS, Card, State
from planets_env.kit import Row, bit, lowest, meeting, rest, rule, scratch

SHORTFALLS = 3
"""A route may lack 0, 1 or 2 cards, and as many jumps."""
BY_KIND = SHORTFALLS * SHORTFALLS
JUMPS_USED = BY_KIND + PLANET_KINDS
GAIN_CELLS = JUMPS_USED + 1
_STOPS = 4


@rule
def survey_routes(state: State, seat: int, planets: int, free_jumps: int, gains: Row) -> None:
    """Fill in the most points that a route over some of the `planets` gains.

    First by the cards and the jumps that it lacks. Then, from `BY_KIND`, by the one card that it
    lacks. At `JUMPS_USED` is the length of the best route that lacks nothing.
    """
    hand = state.hand[seat]
    wild, range_ = hand[Card.EXTRA_PLANET], free_jumps
    range_ += hand[Card.FUEL] * jumps_per_fuel(state, seat)
    cards = 0  # A byte for each kind, so that one integer carries them along a route.
    for kind in range(PLANET_KINDS):
        cards |= hand[kind] << 8 * kind
        range_ += hand[kind] // CARDS_FOR_A_JUMP

    untried, stop, left, held = scratch(_STOPS), scratch(_STOPS), scratch(_STOPS), scratch(_STOPS)
    flown, reach, lacking, kinds = (
        scratch(_STOPS),
        scratch(_STOPS),
        scratch(_STOPS),
        scratch(_STOPS),
    )
    scored, depth = scratch(_STOPS), 0
    stop[0], left[0], held[0], reach[0] = state.ship[seat], planets, cards, range_
    untried[0] = planets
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
        few_cards, few_jumps = max(lacks - wild, 0), max(jumps - may_fly, 0)
        if few_cards >= SHORTFALLS or few_jumps >= SHORTFALLS:
            continue

        others = left[depth] & ~bit(planet)
        gain = scored[depth] + state.points_of[kind] + (kind == Card.SAND) * hand[Card.TERRAFORMING]
        gain += state.set_bonus_of[kind] * (others & state.planets_of[kind] == 0)
        lacked = kinds[depth] | bit(kind) * (paid < CARDS_FOR_A_BASE)
        _note(gains, gain, jumps, few_cards, few_jumps, lacked)
        if depth + 1 < _STOPS:
            cards = held[depth] - (paid << 8 * kind)
            depth += 1
            stop[depth], left[depth], held[depth], flown[depth] = planet, others, cards, jumps
            reach[depth], lacking[depth], kinds[depth], scored[depth] = may_fly, lacks, lacked, gain
            untried[depth] = others & _next_stops(state, planet, cards, wild + SHORTFALLS - lacks)

    for cell in range(1, BY_KIND):  # What can be had with less can be had with more.
        if cell % SHORTFALLS:
            gains[cell] = max(gains[cell], gains[cell - 1])
        if cell >= SHORTFALLS:
            gains[cell] = max(gains[cell], gains[cell - SHORTFALLS])


@rule
def _note(gains: Row, gain: int, jumps: int, few_cards: int, few_jumps: int, lacked: int) -> None:
    cell = few_cards * SHORTFALLS + few_jumps
    if cell == 0 and (gain > gains[0] or (gain == gains[0] and jumps < gains[JUMPS_USED])):
        gains[JUMPS_USED] = jumps
    gains[cell] = max(gains[cell], gain)
    while cell == SHORTFALLS and lacked:
        gains[BY_KIND + lowest(lacked)] = max(gains[BY_KIND + lowest(lacked)], gain)
        lacked = rest(lacked)


@rule
def _next_stops(state: State, planet: int, cards: int, too_few: int) -> int:
    """The planets within two jumps, for which fewer than `too_few` cards are lacking."""
    affordable = 0
    for kind in range(PLANET_KINDS):
        lacks = CARDS_FOR_A_BASE - (cards >> 8 * kind & 255)
        affordable |= state.planets_of[kind] * (lacks < too_few)
    return affordable & (
        state.neighbors[planet] | meeting(state.neighbors, state.neighbors[planet])
    )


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
