"""Small things that every game has: dice, seats' badges, labels and the night sky."""

import random
from functools import cache, lru_cache

from planets_env.drawing.marks import icon
from planets_env.drawing.palette import INK, NIGHT, PAPER, SEAT_COLORS, STARLIGHT
from planets_env.drawing.svg import Box, Point, circle, group, placed, rect, text

_CORNERS = ((-1, -1), (1, 1), (-1, 1), (1, -1), (-1, 0), (1, 0))


def seat_name(seat: int) -> str:
    return f"player_{seat}"


def seat_color(seat: int) -> str:
    return SEAT_COLORS[seat % len(SEAT_COLORS)]


def badge(at: Point, seat: int, radius: float = 13) -> str:
    """A seat's number on a disc of its color."""
    disc = circle(at, radius, seat_color(seat), stroke=INK, stroke_width=1.5)
    return icon(at, 2 * radius + 2, disc, text(at, str(seat), radius * 1.25, bold=True))


@lru_cache(maxsize=256)
def die(at: Point, pips: int | None, size: float = 48, fill: str = PAPER) -> str:
    """A six-sided die, blank before it is rolled."""
    shown = pips or 0
    spots = [*_CORNERS[: shown // 2 * 2], *[(0, 0)] * (shown % 2)]
    face = placed(
        at,
        rect(Box(-24, -24, 48, 48), fill, 9, stroke=INK, stroke_width=2),
        *(circle((12 * across, 12 * down), 4.4, INK) for across, down in spots),
        scale=size / 48,
    )
    return icon(at, size + 4, face)


def label(at: Point, words: str, size: float, room: float) -> str:
    """Light words with a dark rim, which read on any ground."""
    light = text(at, words, size, STARLIGHT, room=room)
    return group(light, stroke=NIGHT, stroke_width=6, paint_order="stroke")


@cache
def sky(box: Box) -> str:
    """A dark ground with the same stars every time."""
    chance, inner = random.Random(7).random, box.inset(10, 10)
    stars = (
        circle(
            (round(inner.x + chance() * inner.width), round(inner.y + chance() * inner.height)),
            round(0.6 + chance() ** 3, 1),
            STARLIGHT,
        )
        for _ in range(90)
    )
    return rect(box, NIGHT, 18) + group(*stars, fill_opacity=0.45)
