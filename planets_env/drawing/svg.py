"""SVG as strings. Every text and attribute value is escaped here, so users' names stay text."""

import math
import unicodedata
import zlib
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from typing import NamedTuple

from planets_env.drawing.palette import INK

Point = tuple[float, float]
Value = str | float | None

FONT = "Roboto, Helvetica, Arial, sans-serif"


class Box(NamedTuple):
    """A rectangle, from its top left corner."""

    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def center(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def inset(self, across: float, down: float) -> "Box":
        return Box(self.x + across, self.y + down, self.width - 2 * across, self.height - 2 * down)


def number(value: float) -> str:
    """Two decimals at most, which keeps the files small and alike on every machine."""
    return f"{round(value, 2) + 0:g}"


def element(tag: str, *children: str, **attributes: Value) -> str:
    """One element around ready markup. `stroke_width` is `stroke-width`; `None` is left out."""
    written = "".join(
        f' {name.replace("_", "-")}="{escape(value) if isinstance(value, str) else number(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    inside = "".join(children)
    return f"<{tag}{written}>{inside}</{tag}>" if inside else f"<{tag}{written}/>"


def group(*children: str, **attributes: Value) -> str:
    return element("g", *children, **attributes)


def placed(at: Point, *children: str, scale: float = 1, **attributes: Value) -> str:
    """A group that was drawn around the origin, moved to its place."""
    return group(*children, transform=_transform(at, scale), **attributes)


def _transform(at: Point, scale: float) -> str:
    move = f"translate({number(at[0])} {number(at[1])})"
    return move if scale == 1 else f"{move} scale({scale:.3g})"


def rect(box: Box, fill: str, corner: float = 0, **attributes: Value) -> str:
    return element("rect", **box._asdict(), rx=corner or None, fill=fill, **attributes)


def circle(at: Point, radius: float, fill: str, **attributes: Value) -> str:
    return element("circle", cx=at[0], cy=at[1], r=radius, fill=fill, **attributes)


def shape(outline: str, fill: str, **attributes: Value) -> str:
    return element("path", d=outline, fill=fill, **attributes)


def line(outline: str, color: str, width: float, **attributes: Value) -> str:
    return shape(outline, "none", stroke=color, stroke_width=width, **attributes)


def polar(radius: float, degrees: float, center: Point = (0, 0)) -> Point:
    """The point at an angle that runs clockwise from straight up."""
    angle = math.radians(degrees)
    return center[0] + radius * math.sin(angle), center[1] - radius * math.cos(angle)


def polygon(corners: Iterable[Point]) -> str:
    """The outline through some corners."""
    return "M" + " ".join(f"{number(x)} {number(y)}" for x, y in corners) + "Z"


def regular(sides: int, radius: float) -> str:
    """The outline of a regular polygon with a corner at the top."""
    return polygon(polar(radius, 360 * corner / sides) for corner in range(sides))


def star(points: int, outer: float, inner: float) -> str:
    """The outline of a star with a point at the top."""
    radii = [outer, inner] * points
    return polygon(polar(radius, 180 * corner / points) for corner, radius in enumerate(radii))


def tooltip(words: str) -> str:
    return element("title", escape(_printable(words)))


def text(
    at: Point,
    words: str,
    size: float,
    fill: str = INK,
    *,
    anchor: str | None = "middle",
    bold: bool = False,
    room: float = math.inf,
) -> str:
    """One line, centered in height on `at`. It shrinks a little, then is cut, to fit the room."""
    words = whole = _printable(words)
    if (width := text_width(words, size)) > room:
        size *= max(room / width, 0.8)
        words = _cut(words, size, room)
    return element(
        "text",
        escape(words),
        x=at[0],
        y=at[1] + 0.35 * size,
        font_size=size,
        fill=fill,
        text_anchor=anchor,
        font_weight="bold" if bold else None,
        aria_label=None if words == whole else whole,
    )


def _printable(words: str) -> str:
    # XML has no way to write most control characters.
    if words.isprintable():
        return words
    return "".join(letter if letter.isprintable() else " " for letter in words)


def _cut(words: str, size: float, room: float) -> str:
    kept = len(words)
    if text_width(words, size) <= room + 1:
        return words
    while kept > 1 and text_width(words[:kept] + "…", size) > room:
        kept -= 1
    return words[:kept] + "…"


def text_width(words: str, size: float) -> float:
    """A generous estimate, since the viewer chooses the font."""
    return size * sum(map(_letter_width, words))


@lru_cache(maxsize=1024)
def _letter_width(letter: str) -> float:
    if letter in " .,:;'!|()·fijlrt":
        return 0.32
    if letter in "mwMW@%…" or unicodedata.east_asian_width(letter) in "WF":
        return 0.95
    return 0.72 if letter.isupper() else 0.58


class Sprite:
    """Art that a picture defines once and shows many times. `currentColor` in it can be tinted."""

    def __init__(self, *parts: str) -> None:
        # Pictures on one page share their ids, so an id must always mean the same art.
        self._id = f"art-{zlib.crc32(''.join(parts).encode()):08x}"
        self.definition = group(*parts, id=self._id)

    def at(self, at: Point = (0, 0), scale: float = 1, color: str | None = None) -> str:
        return element("use", href=f"#{self._id}", transform=_transform(at, scale), color=color)
