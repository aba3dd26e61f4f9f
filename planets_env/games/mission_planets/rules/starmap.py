"""The map: which tiles touch, and how far apart they are."""

from planets_env.games.mission_planets.state import ALIEN, FARTHEST, State
from planets_env.kit import bit, fill, lowest, rest, rule


@rule
def chart(state: State) -> None:
    """Work out neighbors and distances from the tiles as they lie. No way leads by an alien."""
    fill(state.neighbors, 0)
    fill(state.distance, FARTHEST)
    for spot in range(state.spot_count):
        tile, others = state.tile_at[spot], state.touching[spot]
        while others and tile != ALIEN:
            state.neighbors[tile] |= bit(state.tile_at[lowest(others)]) & ~bit(ALIEN)
            others = rest(others)
    for spot in range(state.spot_count):
        if state.tile_at[spot] != ALIEN:
            _measure_from(state, state.tile_at[spot])


@rule
def _measure_from(state: State, start: int) -> None:
    ring = reached = bit(start)
    for jumps in range(FARTHEST):
        beyond = 0
        while ring:
            tile = lowest(ring)
            ring = rest(ring)
            state.distance[start, tile] = jumps
            beyond |= state.neighbors[tile]
        ring = beyond & ~reached
        reached |= beyond
