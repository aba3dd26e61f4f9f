"""A paint and a mark for each color of the die, whatever a board calls it."""

from functools import lru_cache
from typing import NamedTuple

from planets_env.drawing.svg import polygon, regular, star

_PAINTS = {
    "red": "#f2594b",
    "yellow": "#f7dc4a",
    "green": "#2fc493",
    "blue": "#4aa8ff",
    "purple": "#c08cf5",
    "orange": "#ff9d3b",
    "white": "#f4f6ff",
    "pink": "#ff9ccb",
    "cyan": "#5fe3ee",
    "brown": "#b07d4f",
    "gray": "#a3a9bd",
    "grey": "#a3a9bd",
    "black": "#6b7089",
}
_MARKS = (
    "M-8 0A8 8 0 0 1 8 0A8 8 0 0 1-8 0Z",
    polygon([(0, -10), (10, 7), (-10, 7)]),
    polygon([(-7, -7), (7, -7), (7, 7), (-7, 7)]),
    regular(4, 10.5),
    star(5, 11.5, 5.5),
    "M-3.5-9.5h7v6h6v7h-6v6h-7v-6h-6v-7h6Z",
    "M0 10C-19-4-5-14 0-5C5-14 19-4 0 10Z",
    "M-9-9H9L3 0 9 9H-9L-3 0Z",
)


class Look(NamedTuple):
    """How a color is shown: its paint, and the outline of a mark for those who cannot tell it."""

    paint: str
    mark: str


@lru_cache(maxsize=32)
def looks(colors: tuple[str, ...]) -> dict[str, Look]:
    """A color that has no known name takes a paint that no other has."""
    taken = {_PAINTS.get(color) for color in colors}
    spare = (paint for paint in _PAINTS.values() if paint not in taken)
    return {
        color: Look(_PAINTS.get(color) or next(spare), mark)
        for color, mark in zip(colors, _MARKS, strict=False)
    }
