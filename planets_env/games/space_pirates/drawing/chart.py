"""The board: paths, bridges, planets, treasures, ships and pirates."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from planets_env.drawing.palette import NIGHT
from planets_env.drawing.pieces import label, seat_color
from planets_env.drawing.svg import Point, circle, group, line, placed, shape, text, tooltip
from planets_env.games.space_pirates.board import HARBOR_NAME
from planets_env.games.space_pirates.drawing import art
from planets_env.games.space_pirates.drawing.colors import looks
from planets_env.games.space_pirates.drawing.layout import Curve, Places, arrange, lanes

if TYPE_CHECKING:
    from planets_env.games.space_pirates.view import SpacePiratesView

_STOCKED, _BARE = "#c9d3f2", "#4d5788"
_REACH = 40
"""How far from its center a place answers to a finger."""
_BERTHS = {
    1: ((0, -3),),
    2: ((-20, -5), (22, -5)),
    3: ((-22, 2), (24, 2), (1, -28)),
    4: ((-20, -32), (22, -32), (-20, 4), (22, 4)),
}
"""By how many pieces share a place. They stand on it, since beside it they would hide paths."""


class Piece(NamedTuple):
    """A seat's ship, or its pirate on foot."""

    seat: int
    on_foot: bool = False
    crewed: bool = True


def draw(view: "SpacePiratesView") -> Iterator[str]:
    board, treasures = view.board, view.treasures
    places = tuple(board.places.items())
    where = arrange(places)
    yield _links(places, board.paths, board.bridges if view.advanced else (), board.colors)
    if battle := view.battle:
        yield art.CLASH.at(where[view.pirates[battle.attacker] or view.ships[battle.attacker]])
    for name, at in where.items():
        yield _place(name, at, name in treasures, treasures.get(name))
    crowds: dict[str, list[Piece]] = defaultdict(list)
    for seat, (ship, pirate) in enumerate(zip(view.ships, view.pirates, strict=True)):
        crowds[ship].append(Piece(seat, crewed=pirate is None))
        if pirate:
            crowds[pirate].append(Piece(seat, on_foot=True))
    # A click on a piece is meant for the place under it.
    yield group(*(_crowd(where[at], *crowd) for at, crowd in crowds.items()), pointer_events="none")


@lru_cache(maxsize=32)
def _links(
    places: Places,
    paths: tuple[tuple[str, str, str], ...],
    bridges: tuple[tuple[str, str], ...],
    colors: tuple[str, ...],
) -> str:
    between: dict[tuple[str, str], list[str | None]] = defaultdict(list)
    for start, end, color in (*paths, *((*bridge, None) for bridge in bridges)):
        if color not in (links := between[min(start, end), max(start, end)]):
            links.append(color)
    where, ropes, lines, marks = arrange(places), [], [], []
    for (start, end), links in between.items():
        curves = lanes(where[start], where[end], len(links), where)
        for lane, (color, curve) in enumerate(zip(links, curves, strict=True)):
            if color is None:
                ropes.append(_bridge(curve))
                continue
            paint, mark = looks(colors)[color]
            lines.append(line(curve.outline, paint, 4))
            staggered = 0.5 + 0.05 * (lane - (len(links) - 1) / 2)
            marks.append(placed(curve.at(staggered), shape(mark, paint), scale=0.9))
    return "".join([*ropes, *lines, group(*marks, stroke=NIGHT, stroke_width=2)])


def _bridge(curve: Curve) -> str:
    ropes = line(curve.outline, art.ROPE, 11) + line(curve.outline, NIGHT, 8.4)
    planks = line(curve.outline, art.ROPE, 13, stroke_dasharray="3 5", stroke_linecap="butt")
    return ropes + planks


@lru_cache(maxsize=1024)
def _place(name: str, at: Point, stocked: bool, treasure: str | None) -> str:
    if name == HARBOR_NAME:
        body = art.HARBOR.at()
    elif stocked:
        prize = art.TREASURES[treasure] if treasure else art.CHEST
        body = art.PLANET.at(color=_STOCKED) + prize.at((0, -2), 0.92)
    else:
        body = art.PLANET.at(color=_BARE) + art.CRATERS.at()
    hint = tooltip(f"{name}: {treasure or 'a treasure'}" if stocked else name)
    reach = circle((0, 0), _REACH, NIGHT, fill_opacity=0, data_outline="")
    return placed(at, hint, reach, body, label((0, 31), name, 15, 84), data_place=name)


@lru_cache(maxsize=1024)
def _crowd(at: Point, *pieces: Piece) -> str:
    size = 1.1 if len(pieces) == 1 else 0.95 if len(pieces) == 2 else 0.85
    berths = _BERTHS[len(pieces)]
    return placed(at, *(_piece(*pair, size) for pair in zip(pieces, berths, strict=True)))


def _piece(piece: Piece, berth: Point, scale: float) -> str:
    color, number = seat_color(piece.seat), str(piece.seat)
    if piece.on_foot:
        parts = art.PIRATE.at(color=color), text((0, 11), number, 14, bold=True)
    elif piece.crewed:
        parts = art.SHIP.at(color=color), text((2, -5.5), number, 16, bold=True)
    else:
        parts = art.MOORED_SHIP.at(color=color), text((0, 11), number, 14, bold=True)
    return placed(berth, *parts, scale=scale)
