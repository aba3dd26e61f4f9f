"""How near each place is to a treasure. Kept in the state, since it changes only at a find."""

from planets_env.core.engine.compiler import rule
from planets_env.core.engine.native import bit, fill, lowest
from planets_env.core.engine.sets import rest
from planets_env.games.space_pirates.state import FARTHEST, HARBOR, MAX_COLORS, State


@rule
def all_places(state: State) -> int:
    return state.planets | bit(HARBOR)


@rule
def survey(state: State) -> None:
    _measure_distances(state)
    _count_odds(state, all_places(state))
    _check_bridges(state, state.planets)


@rule
def resurvey(state: State, emptied: int) -> None:
    _measure_distances(state)
    _count_odds(state, state.neighbors[emptied])
    _check_bridges(state, state.bridges[emptied])


@rule
def _measure_distances(state: State) -> None:
    """The fewest paths from each place to a treasure, up to `FARTHEST`."""
    fill(state.treasure_distance, 0)
    unreached = all_places(state) & ~state.stocked
    for _ in range(FARTHEST):
        reached, left = ~unreached, unreached
        while left:
            place = lowest(left)
            left = rest(left)
            state.treasure_distance[place] += 1
            unreached &= ~(bit(place) * (state.neighbors[place] & reached != 0))


@rule
def _count_odds(state: State, places: int) -> None:
    """How many faces of the die open a path from each place to a treasure."""
    while places:
        place = lowest(places)
        places = rest(places)
        faces = 0
        for color in range(MAX_COLORS):
            faces += state.faces_of[color] * (state.paths[place, color] & state.stocked != 0)
        state.treasure_odds[place] = faces


@rule
def _check_bridges(state: State, planets: int) -> None:
    state.bridge_to_treasure &= ~planets
    while planets:
        planet = lowest(planets)
        planets = rest(planets)
        if state.bridges[planet] & state.stocked:
            state.bridge_to_treasure |= bit(planet)
