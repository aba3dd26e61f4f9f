"""About how many positions a board has, so that the solver can refuse a large one at once."""

from collections.abc import Iterator

from planets_env import Ruleset
from planets_env.games.space_pirates.state import HARBOR, State
from planets_env.kit import DIE_FACES, bit, listed


def count_positions(ruleset: Ruleset) -> Iterator[int]:
    """For each set of places that the ships can have visited, in each world."""
    for template in ruleset.templates:
        state = State(template)
        neighbors, rolls = list(state.neighbors), len(set(list(state.faces)[: state.face_count]))
        visited, places = {bit(HARBOR)}, 1
        while visited:
            moves, battles = (
                places**2 * rolls,
                (places - 1) * DIE_FACES**2 * 2,
            )  # Both fighters hold.
            yield len(visited) * 2 * places * (moves + battles)  # By turn and split of treasures.
            visited = {old | bit(new) for old in visited for new in _frontier(old, neighbors)}
            places += 1


def _frontier(visited: int, neighbors: list[int]) -> tuple[int, ...]:
    near = 0
    for place in listed(visited):
        near |= neighbors[place]
    return listed(near & ~visited)
