"""The Galactic Roulette, which runs clockwise around the map, and the astronauts on it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from planets_env.drawing.palette import DUSK, GOLD, NIGHT, STARLIGHT
from planets_env.drawing.pieces import seat_color, seat_name
from planets_env.drawing.sheet import BOARD
from planets_env.drawing.svg import circle, group, line, placed, polar, text, tooltip
from planets_env.games.mission_planets.drawing import art
from planets_env.games.mission_planets.universe import START

if TYPE_CHECKING:
    from planets_env.games.mission_planets.view import MissionPlanetsView

_RADIUS = 311
_CELL_RADIUS = 22
INNER_RADIUS = _RADIUS - 32
"""What the roulette and its astronauts leave for the map."""

_PERCHES = (240, 120, 300, 60, 180, 0)
"""Where on a cell's rim astronauts stand as they share it, in degrees from straight outward."""


def draw(view: "MissionPlanetsView") -> Iterator[str]:
    cells, astronauts = view.universe.roulette, view.astronauts
    yield _track(cells)
    for seat, cell in enumerate(astronauts):
        yield _astronaut(seat, 360 * cell / len(cells), astronauts[:seat].count(cell))


@lru_cache(maxsize=32)
def _track(cells: tuple[str, ...]) -> str:
    parts = [circle((0, 0), _RADIUS, "none", stroke=DUSK, stroke_width=18)]
    arrow = line(f"M-2 {-_RADIUS - 4}l4 4-4 4", "#7f8ac4", 2)
    for index, cell in enumerate(cells):
        degrees = 360 * index / len(cells)
        parts.append(group(arrow, transform=f"rotate({degrees + 180 / len(cells):.1f})"))
        parts.append(placed(polar(_RADIUS, degrees), tooltip(cell), _cell(cell)))
    return placed(BOARD.center, *parts)


def _cell(cell: str) -> str:
    if cell == START:
        return circle((0, 0), _CELL_RADIUS, GOLD) + text((0, 0), "start", 15, bold=True)
    if cell in art.PLANETS:
        return circle((0, 0), _CELL_RADIUS, DUSK) + art.PLANETS[cell].at(scale=0.9)
    return circle((0, 0), _CELL_RADIUS, DUSK) + "".join(
        [
            circle((0, 0), 16.5, NIGHT, stroke="#7f8ac4", stroke_width=1.5),
            text((0, 0), cell, 18, STARLIGHT, bold=True),
        ]
    )


@lru_cache(maxsize=1024)
def _astronaut(seat: int, degrees: float, arrival: int) -> str:
    cell = polar(_RADIUS, degrees, BOARD.center)
    at = polar(32 if _PERCHES[arrival] else 24, degrees + _PERCHES[arrival], cell)
    helmet = art.ASTRONAUT.at(color=seat_color(seat))
    numeral = text((0, 0), str(seat), 14, bold=True)
    return placed(at, tooltip(seat_name(seat)), helmet, numeral, scale=1.15)
