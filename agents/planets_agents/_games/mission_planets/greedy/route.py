"""Choosing the next planet to build on, and getting there."""

from planets_agents._games.mission_planets.greedy.worth import (
    JUMP,
    NEVER,
    POINT,
    base_worth,
    discounted,
)
from planets_env.games.mission_planets.rules.bases import CARDS_FOR_A_BASE, open_planets, owners_of
from planets_env.games.mission_planets.rules.scoring import points
from planets_env.games.mission_planets.rules.travel import CARDS_FOR_A_JUMP, jumps_per_fuel
from planets_env.games.mission_planets.state import PLANET_KINDS, Card, Phase, State
from planets_env.kit import lowest, rest, rule

NO_GOAL = -1
THIS_TURN = 10 * POINT
"""Added to the appeal of a base that can be founded in this turn."""
WINNING = 10 * POINT
WILD_CARD = 45
TOLL = 15


@rule
def cards_missing(state: State, planet: int) -> int:
    return max(0, CARDS_FOR_A_BASE - state.hand[state.turn_seat, state.kind_of[planet]])


@rule
def can_pay(state: State, planet: int, space_cards: bool) -> bool:
    wild = state.hand[state.turn_seat, Card.EXTRA_PLANET] * space_cards
    return cards_missing(state, planet) <= min(wild, state.bank[state.kind_of[planet]])


@rule
def spare_triples(state: State, kind: int, goal: int) -> int:
    """The jumps that one kind of card buys without touching the cards for the goal."""
    kept = CARDS_FOR_A_BASE if kind == state.kind_of[goal] else 0
    return max(0, state.hand[state.turn_seat, kind] - kept) // CARDS_FOR_A_JUMP


@rule
def appeal(state: State, start: int, planet: int, space_cards: bool) -> int:
    """How good a goal a planet is, from a tile."""
    seat = state.turn_seat
    worth = base_worth(state, seat, state.hand[seat], planet) - TOLL * (
        owners_of(state, planet) > 0
    )
    distance, missing = state.distance[start, planet], cards_missing(state, planet)
    paid_already = state.phase == Phase.FUEL_JUMP or state.phase == Phase.SPEND_JUMP
    to_buy = max(0, distance - state.jumps - paid_already)
    if not can_pay(state, planet, space_cards):
        return discounted(worth, to_buy) // (1 + 2 * missing) - distance

    buyable = state.hand[seat, Card.FUEL] * jumps_per_fuel(state, seat) * space_cards
    for kind in range(PLANET_KINDS if to_buy > buyable else 0):
        buyable += spare_triples(state, kind, planet)
    net = worth - WILD_CARD * missing - JUMP * to_buy // jumps_per_fuel(state, seat)
    wins = points(state, seat) + state.base_gain[seat, planet] >= state.points_to_win
    if to_buy <= buyable and (wins or net > -JUMP):
        return THIS_TURN + JUMP + WINNING * wins + net - distance
    return discounted(worth, to_buy) - distance


@rule
def best_goal(state: State, start: int, space_cards: bool) -> tuple[int, int]:
    """The most appealing planet from a tile, and its appeal."""
    goal, best = NO_GOAL, NEVER
    planets = open_planets(state, state.turn_seat)
    while planets:
        planet = lowest(planets)
        planets = rest(planets)
        value = appeal(state, start, planet, space_cards)
        if value > best:
            goal, best = planet, value
    return goal, best


@rule
def step_toward(state: State, goal: int) -> int:
    """The neighboring tile that is nearest to the goal, and among equals a planet."""
    tiles = state.neighbors[state.ship[state.turn_seat]]
    best = lowest(tiles)
    while tiles and goal != NO_GOAL:
        if state.distance[goal, lowest(tiles)] < state.distance[goal, best]:
            best = lowest(tiles)
        tiles = rest(tiles)
    return best


@rule
def outlook(state: State, tile: int) -> int:
    """How well a tile lies among the planets, for the start of the game."""
    seat, value = state.turn_seat, 0
    planets = open_planets(state, seat)
    while planets:
        planet = lowest(planets)
        planets = rest(planets)
        worth = base_worth(state, seat, state.hand[seat], planet)
        value += worth // (1 + cards_missing(state, planet)) >> state.distance[tile, planet]
    return value
