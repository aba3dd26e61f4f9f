"""Points: bases, set bonuses and the secret ones."""

from planets_env.games.mission_planets.state import MAX_PLANETS, PLANET_KINDS, Card, State
from planets_env.kit import Row, bit, count, fill, has, rule


@rule
def points_for(state: State, bases: int) -> int:
    """What a set of bases is worth, with its bonuses."""
    total = 0
    for kind in range(PLANET_KINDS):
        own = bases & state.planets_of[kind]
        total += count(own) * state.points_of[kind]
        if own == state.planets_of[kind]:
            total += state.set_bonus_of[kind]
    return total


@rule
def secret_points(state: State, bases: int, cards: Row) -> int:
    on_sand = count(bases & state.planets_of[Card.SAND])
    return cards[Card.HIDDEN_BASE] + cards[Card.TERRAFORMING] * on_sand


@rule
def points(state: State, seat: int) -> int:
    return state.base_points[seat] + secret_points(state, state.bases[seat], state.hand[seat])


@rule
def points_known(state: State, observer: int, seat: int) -> int:
    cards = state.known[observer, seat]
    return state.base_points[seat] + secret_points(state, state.bases[seat], cards)


@rule
def set_bases(state: State, seat: int, bases: int) -> None:
    """Change a seat's bases, and work out what they and each further one are worth."""
    state.bases[seat] = bases
    state.base_points[seat] = points_for(state, bases)
    fill(state.base_gain[seat], 0)
    for planet in range(MAX_PLANETS):
        if has(state.planets, planet):
            gain = points_for(state, bases | bit(planet)) - state.base_points[seat]
            state.base_gain[seat, planet] = gain
