"""Marks that let a page take a picture apart, and set its panels as text that fits any screen.

They change no pixel. `planets_agents/_pages/picture.js` reads them.
"""

from html import escape

from planets_env.drawing.svg import Box, Point, Value, element, group, number


def view_box(box: Box) -> str:
    return " ".join(map(number, box))


def part(name: str, *children: str, **attributes: Value) -> str:
    """Things that belong together. A page's style sheet lays them out by this name."""
    return group(*children, data_part=name, **attributes)


def icon(at: Point, size: float, *children: str) -> str:
    """Art within a square, which stays art on a page."""
    square = Box(at[0] - size / 2, at[1] - size / 2, size, size)
    return group(*children, data_icon=view_box(square))


def aside(words: str) -> str:
    """Words that only a page has room for."""
    return element("desc", escape(words)) if words else ""
