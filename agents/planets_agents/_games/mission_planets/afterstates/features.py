"""One seat's standing. It reads the hands as the state has them, whole or as far as counted."""

from planets_agents._games.mission_planets.afterstates.cases import Moment, is_trading
from planets_agents.knowledge.seat_network import clamp, mark
from planets_env.games.mission_planets import routes
from planets_env.games.mission_planets.rules.bases import CARDS_FOR_A_BASE, open_planets
from planets_env.games.mission_planets.rules.scoring import points
from planets_env.games.mission_planets.rules.travel import jumps_per_fuel
from planets_env.games.mission_planets.state import (
    CARD_KINDS,
    MAX_PLAYERS,
    MAX_ROULETTE,
    PLANET_KINDS,
    UNPLACED,
    Card,
    Odds,
    Phase,
    State,
)
from planets_env.kit import (
    Array,
    count,
    derive,
    has,
    hash_row,
    lowest,
    part,
    rest,
    rule,
    scratch,
    steps_to,
    total,
)

_PHASES = len(Phase)
_WINS = 7
"""Stands for any gain that wins. Lesser ones are cut off below it."""
_PLANET = 7 * 3 * 5 * 3
_KIND = 4 * 6 + 5 * 3 * 2 + 8 * 3
_TOUR = 7 * 8 * 7
_PAIR = 5


@rule
def describe(state: State, seat: int, moment: int, at_home: bool, out: Array) -> int:
    phase = Phase.ACT if is_trading(state) else state.phase
    in_turn = seat == state.turn_seat and moment == Moment.IN_TURN and phase != Phase.PLACE
    need = state.points_to_win - points(state, seat)
    out[0] = 0
    at = mark(out, 0, (state.players - 2) * MAX_PLAYERS + _wait(state, seat, moment), 30)
    at = mark(out, at, phase if in_turn or state.ship[seat] == UNPLACED else _PHASES, _PHASES + 1)
    at = mark(out, at, clamp(need, 10) * 2 + in_turn, 20)
    at = mark(out, at, state.astronaut[seat] if at_home else MAX_ROULETTE, MAX_ROULETTE + 1)
    odds = state.roulette_odds[state.astronaut[seat]]
    at = mark(out, at, odds[Odds.FREE_JUMP] * 4 + clamp(odds[Odds.SPACE_CARD], 4), 28)

    paid = phase == Phase.FUEL_JUMP or phase == Phase.SPEND_JUMP
    jumps = (state.jumps + paid) * in_turn
    at = mark(out, at, jumps, 4)
    at = _mark_cards(out, at, state, seat, in_turn)
    return _mark_map(out, at, state, seat, need, jumps, in_turn and phase != Phase.DISCARD)


@rule
def hash_table(state: State, factors: Array) -> int:
    """A hash of all that `describe` reads of a state, for any seat. The rest follows from these."""
    phase = Phase.ACT if is_trading(state) else state.phase
    hashed = derive(derive(derive(phase, state.jumps), state.starter), state.turn_seat)
    hashed = derive(
        derive(derive(hashed, state.points_to_win), state.hand_limit), state.base_supply
    )
    hashed = derive(hashed, hash_row(state.neighbors, factors))
    hashed = derive(hashed, hash_row(state.planets_of, factors))
    hashed = derive(hashed, hash_row(state.points_of, factors))
    hashed = derive(hashed, hash_row(state.set_bonus_of, factors))
    for seat in range(state.players):
        hashed = derive(derive(hashed, state.ship[seat] - UNPLACED), state.bases[seat])
        hashed = derive(derive(hashed, state.astronaut[seat]), hash_hand(state, seat, factors))
        hashed = derive(hashed, hash_row(state.roulette_odds[state.astronaut[seat]], factors))
    return hashed


@rule
def hash_hand(state: State, seat: int, factors: Array) -> int:
    return derive(hash_row(state.hand[seat], factors), state.hand_size[seat] * MAX_PLAYERS + seat)


@rule
def _wait(state: State, seat: int, moment: int) -> int:
    """How many others roll before the seat does. Ending a turn does not change that."""
    if state.phase == Phase.PLACE:
        return steps_to(state, state.starter, seat)
    steps = steps_to(state, state.turn_seat, seat) - (moment == Moment.IN_TURN)
    return steps if steps >= 0 else state.players - 1


@rule
def _costliest_base(state: State, seat: int) -> int:
    """The most open points that one destroyed planet would cost a seat."""
    most = 0
    for kind in range(PLANET_KINDS):
        own = state.bases[seat] & state.planets_of[kind]
        bonus = state.set_bonus_of[kind] * (own == state.planets_of[kind])
        most = max(most, (state.points_of[kind] + bonus) * (own != 0))
    return most


@rule
def _mark_cards(out: Array, at: int, state: State, seat: int, in_turn: bool) -> int:
    hand, size = state.hand[seat], state.hand_size[seat]
    on_sand = count(state.bases[seat] & state.planets_of[Card.SAND])
    at = mark(out, at, clamp(hand[Card.FUEL], 5) * 2 + jumps_per_fuel(state, seat) - 1, 10)
    at = mark(out, at, clamp(size - state.hand_limit + 5, 9) * 2 + in_turn, 18)
    at = mark(out, at, size - total(hand, 0, CARD_KINDS), 6)
    at = mark(out, at, _costliest_base(state, seat), 5)
    prey = 0
    if hand[Card.METEORITE] or hand[Card.ALIEN_INVASION]:
        for other in range(state.players):
            prey = max(prey, _costliest_base(state, other) * (other != seat))
    for card in range(Card.EXTRA_PLANET, CARD_KINDS):
        if hand[card]:
            use = on_sand if card == Card.TERRAFORMING else prey * (card >= Card.ALIEN_INVASION)
            mark(out, at, clamp(hand[card] - 1, 3) * 4 + clamp(use, 4), 12)
        at += 12
    return at


@rule
def _mark_map(
    out: Array, at: int, state: State, seat: int, need: int, jumps: int, may_act: bool
) -> int:
    ship, settled = state.ship[seat], 0
    planets = open_planets(state, seat) * (ship != UNPLACED)
    for other in range(state.players):
        settled |= state.bases[other]
    gains, odds = scratch(routes.GAIN_CELLS), state.roulette_odds[state.astronaut[seat]]
    standing = routes.Standing(part(scratch(routes.STANDING_WORDS), 0, routes.STANDING_SIZE))
    routes.take_stand(state, seat, state.hand[seat], standing)
    standing.jumps = jumps
    routes.survey_routes(state, standing, routes.SHORTFALLS - 1, gains)
    for cell in range(routes.BY_KIND):
        at = mark(out, at, _worth(gains[cell], need) * 2 + may_act, 16)
    at = mark(out, at, clamp(gains[0], 6) * 5 + clamp(gains[routes.JUMPS_USED], 5), 30)

    kinds_at, planets_at = at, at + PLANET_KINDS * _KIND
    tours_at, closest = planets_at + _PLANET, scratch(PLANET_KINDS)
    for kind in range(PLANET_KINDS):
        left, cards = planets & state.planets_of[kind], state.hand[seat, kind]
        missing = count(left)
        at = mark(out, kinds_at + kind * _KIND, clamp(missing, 4) * 6 + clamp(cards, 6), 24)
        if not left:
            continue
        closest[kind] = planet = routes.nearest(state, ship, left)
        way = clamp(state.distance[ship, planet], 5) * 3 + clamp(odds[kind], 3)
        at = mark(out, at, way * 2 + has(settled, planet), 30)
        gain = gains[routes.BY_KIND + kind]
        if gain > gains[0]:
            mark(out, at, _worth(gain, need) * 3 + clamp(odds[kind], 3), 24)

        each = state.points_of[kind] + (kind == Card.SAND) * state.hand[seat, Card.TERRAFORMING]
        worth = clamp(missing * each + state.set_bonus_of[kind], 7)
        if missing > 1:
            tour = worth * 8 + clamp(routes.tour_length(state, ship, left), 8)
            mark(out, tours_at, tour * 7 + clamp(missing * CARDS_FOR_A_BASE - cards, 7), _TOUR)
        while left:
            way = (worth * 3 + clamp(missing - 1, 3)) * 5
            way += clamp(state.distance[ship, lowest(left)], 5)
            mark(out, planets_at, way * 3 + clamp(cards, 3), _PLANET)
            left = rest(left)
    return _mark_pairs(out, tours_at + _TOUR, state, planets, closest)


@rule
def _worth(gain: int, need: int) -> int:
    return _WINS if gain >= need else min(gain, _WINS - 1)


@rule
def _mark_pairs(out: Array, at: int, state: State, planets: int, closest: Array) -> int:
    """How far apart the rarer kinds lie, for plans beyond the routes."""
    for kind in range(Card.WATER, PLANET_KINDS):
        for other in range(Card.WATER, kind):
            left = planets & state.planets_of[other]
            if left and planets & state.planets_of[kind]:
                planet = closest[kind]
                mark(out, at, state.distance[planet, routes.nearest(state, planet, left)], _PAIR)
            at += _PAIR
    return at
