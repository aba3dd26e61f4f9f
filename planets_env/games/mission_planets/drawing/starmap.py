"""The map of hexagonal tiles, with the bases and ships on them."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from planets_env.drawing.palette import DUSK, GOLD, NIGHT, STARLIGHT
from planets_env.drawing.pieces import seat_color
from planets_env.drawing.sheet import BOARD
from planets_env.drawing.svg import Point, placed, polar, regular, shape, text, tooltip
from planets_env.games.mission_planets.drawing import art
from planets_env.games.mission_planets.drawing.roulette import INNER_RADIUS
from planets_env.games.mission_planets.universe import ALIEN_NAME

if TYPE_CHECKING:
    from planets_env.games.mission_planets.view import MissionPlanetsView

Seats = tuple[int, ...]

_RADIUS = 64
_HEXAGON = regular(6, _RADIUS - 2)
_LARGEST_SCALE = 1.5
_BERTHS = (
    (),
    ((-36, -14),),
    ((-36, -14), (36, -14)),
    ((-36, -14), (0, -26), (36, -14)),
    ((-41, -10), (-14, -30), (14, -30), (41, -10)),
    ((-38, -8), (-19, -38), (0, -8), (19, -38), (38, -8)),
    ((-29, -42), (0, -42), (29, -42), (-29, -8), (0, -8), (29, -8)),
)
"""By how many ships share a tile. None covers another's number."""
_KEY = placed(
    (BOARD.x + 24, BOARD.bottom - 22),
    art.POINT.at(),
    text((12, 0), "points per base", 14, "#a3acd9", anchor=None),
)


def draw(view: "MissionPlanetsView") -> Iterator[str]:
    universe, ships, bases = view.universe, view.ships, view.bases
    centers, scale = _arrange(universe.spots)
    toll_at = None if view.toll_owner is None else ships[view.turn_seat]
    for name, at in zip(view.tiles, centers, strict=True):
        owners = tuple(seat for seat, planets in enumerate(bases) if name in planets)
        visitors = tuple(seat for seat, tile in enumerate(ships) if tile == name)
        kind = universe.planet_kinds.get(name)
        points = universe.planets[kind].points if kind else 0
        ground = _ground(name, kind, points, name == toll_at)
        yield _tile(name, at, scale, ground, owners, visitors)
    yield _KEY


@lru_cache(maxsize=32)
def _arrange(spots: tuple[tuple[int, int], ...]) -> tuple[list[Point], float]:
    """Each spot's center, and the scale at which the tiles fill the roulette's ring."""
    points = [complex(across * math.sqrt(3) / 2, row * 1.5) * _RADIUS for across, row in spots]
    xs, ys = [point.real for point in points], [point.imag for point in points]
    middle = complex(min(xs) + max(xs), min(ys) + max(ys)) / 2
    corners = [complex(*polar(_RADIUS, degrees)) for degrees in range(0, 360, 60)]
    reach = max(abs(point + corner - middle) for point in points for corner in corners)
    scale = min(INNER_RADIUS / reach, _LARGEST_SCALE)
    centers = [complex(*BOARD.center) + (point - middle) * scale for point in points]
    return [(center.real, center.imag) for center in centers], scale


@lru_cache(maxsize=256)
def _ground(name: str, kind: str | None, points: int, toll_due: bool) -> str:
    if kind:
        fill, edge, icon = DUSK, "#56629f", art.PLANETS[kind].at((0, -14), 1.3)
    elif name == ALIEN_NAME:
        fill, edge, icon = "#1c3530", "#3f7a55", art.ALIEN.at((0, -14), 1.2)
    else:
        fill, edge, icon = NIGHT, "#39437a", art.STARS.at((0, -14))
    rim = GOLD if toll_due else edge
    stars = (art.POINT.at(polar(33, 24 * n - 12 * (points - 1), (0, -14))) for n in range(points))
    return "".join(
        [
            shape(_HEXAGON, fill, stroke=rim, stroke_width=2 + 2 * toll_due, data_outline=""),
            icon,
            *stars,
            text((0, 18), name, 16, STARLIGHT if kind else "#a3acd9"),
        ]
    )


@lru_cache(maxsize=4096)
def _tile(name: str, at: Point, scale: float, ground: str, owners: Seats, visitors: Seats) -> str:
    pieces = *_bases(owners), *map(_ship, visitors, _BERTHS[len(visitors)])
    return placed(at, tooltip(name), ground, *pieces, scale=scale, data_place=name)


def _bases(owners: Seats) -> Iterator[str]:
    pitch = min(28, 90 / max(len(owners), 1))
    for index, seat in enumerate(owners):
        across = pitch * (index - (len(owners) - 1) / 2)
        dome, numeral = art.BASE.at(color=seat_color(seat)), text((0, 0), str(seat), 13, bold=True)
        yield placed((across, 42 - abs(across) / 5), dome, numeral, scale=min(1.1, pitch / 21))


def _ship(seat: int, berth: Point) -> str:
    rocket, numeral = art.ROCKET.at(color=seat_color(seat)), text((0, -1), str(seat), 16, bold=True)
    return placed(berth, rocket, numeral)
