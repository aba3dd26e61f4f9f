"""How near each place is to a treasure. Kept in the state, since it changes only at a find."""

from planets_env.games.space_pirates.state import FARTHEST, HARBOR, MAX_COLORS, State
from planets_env.kit import add_to_each, bit, fill, lowest, meeting, rest, rule, template_of


@rule
def all_places(state: State) -> int:
    return state.planets | bit(HARBOR)


@rule
def survey(state: State) -> None:
    _measure_distances(state)
    _count_odds(state, all_places(state))


@rule
def resurvey(state: State, emptied: int) -> None:
    _measure_distances(state)
    _count_odds(state, template_of(state).neighbors[emptied])


@rule
def _measure_distances(state: State) -> None:
    """The fewest paths from each place to a treasure, up to `FARTHEST`, and the bridges."""
    board = template_of(state)
    state.bridge_to_treasure = meeting(board.bridges, state.stocked)
    fill(state.treasure_distance, 0)
    places, reached = all_places(state), state.stocked
    for _ in range(FARTHEST):
        add_to_each(state.treasure_distance, places & ~reached, 1)
        reached |= meeting(board.neighbors, reached)


@rule
def _count_odds(state: State, places: int) -> None:
    """How many faces of the die open a path from each place to a treasure."""
    board = template_of(state)
    while places:
        place = lowest(places)
        places = rest(places)
        faces = 0
        for color in range(MAX_COLORS):
            faces += state.faces_of[color] * (board.paths[place, color] & state.stocked != 0)
        state.treasure_odds[place] = faces
