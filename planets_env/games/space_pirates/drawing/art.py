"""The art of Space Pirates. An icon spans about 40 units around the origin."""

from planets_env.drawing.cards import CARD_BACK, card_face
from planets_env.drawing.palette import GOLD, INK, NIGHT, PAPER, STARLIGHT
from planets_env.drawing.svg import Box, Sprite, circle, group, line, rect, shape, star

_WOOD = "#a8672f"
ROPE = "#d9b98a"


def _inked(*parts: str) -> str:
    return group(*parts, stroke=INK, stroke_width=1.6)


ASTEROID = _inked(
    shape("M-15-9-4-17 10-14 18-2 13 12 1 17-12 13-18 2Z", "#9aa0b4"),
    circle((-6, -4), 4.2, "#6f7690"),
    circle((7, 5), 3.2, "#6f7690"),
    circle((-4, 9), 1.8, "#6f7690"),
)

_ICONS = {
    "plain": _inked(
        shape("M-18-5-10-15H10L18-5 0 17Z", GOLD),
        shape("M-18-5H18M-10-15-7-5 0 17 7-5 10-15M-7-5 0-15 7-5", "none", stroke_width=1.1),
    ),
    "spaceship": _inked(
        shape("M-9 8-13 16M9 8 13 16", "none"),
        shape("M-10-3C-10-19 10-19 10-3Z", "#bfe8ff"),
        shape("M-19 2C-19-7 19-7 19 2C19 12-19 12-19 2Z", "#8f7be0"),
        *(circle((x, 3), 1.8, PAPER, stroke="none") for x in (-10, 0, 10)),
    ),
    "fuel": _inked(
        shape("M-9-11-15-17-11-20-5-14", "#9aa0b4"),
        shape("M-13-7-5-16H13V17H-13Z", "#e8604c"),
        shape("M-1-11H8", "none", stroke_width=2.6),
        shape("M0-4C8 6 5 12 0 12S-8 6 0-4Z", PAPER, stroke="none"),
    ),
    "asteroid": ASTEROID,
    "bang": _inked(
        shape(star(9, 20, 11), "#ff8a3d"),
        shape("M0-8V2M0 8V8.1", "none", stroke_width=4),
    ),
}
TREASURES = {kind: Sprite(icon) for kind, icon in _ICONS.items()}
FACES = {kind: card_face(kind, icon, "#fff6df") for kind, icon in _ICONS.items()}

CHEST = Sprite(
    _inked(
        shape("M-16 13V-4C-16-17 16-17 16-4V13Z", _WOOD),
        shape("M-12 13V-10.5L-8-12.5V13ZM12 13V-10.5L8-12.5V13Z", GOLD, stroke_width=1),
        shape("M-16-2H16", "none"),
        rect(Box(-3.5, -5, 7, 9), GOLD, 1.5, stroke_width=1.2),
    )
)

PLANET = Sprite(
    circle((0, 0), 28, "currentColor", stroke=NIGHT, stroke_width=3),
    shape("M19-18.5A26.5 26.5 0 1 1-18.5 19A31 31 0 0 0 19-18.5Z", NIGHT, opacity=0.18),
)
CRATERS = Sprite(
    group(
        circle((-8, -8), 6, NIGHT),
        circle((10, 2), 4, NIGHT),
        circle((-3, 11), 3, NIGHT),
        opacity=0.25,
    )
)

HARBOR = Sprite(
    circle((0, 0), 33, NIGHT),
    circle((0, 0), 30, "#33508f", stroke=STARLIGHT, stroke_width=3),
    circle((0, -15), 4, "none", stroke=PAPER, stroke_width=3),
    line("M0-11V18M-8-5H8M-16 5C-13 22 13 22 16 5M-18 10-16 4-10 8M18 10 16 4 10 8", PAPER, 3),
)

_SHIP_OUTLINE = "M-19 7H19L13 18H-12ZM-11-15H11C16-8 16-2 11 4H-11C-8-2-8-8-11-15Z"
SHIP = Sprite(
    line(_SHIP_OUTLINE + "M0-23V7", NIGHT, 6),
    shape("M-17 10-28 13-15 16Z", "#ff8a3d"),
    line("M0-23V7", STARLIGHT, 1.8),
    shape("M0-24 11-21 0-18Z", PAPER),
    _inked(shape(_SHIP_OUTLINE, "currentColor")),
    *(circle((x, 12.5), 1.7, INK) for x in (-7, 0, 7)),
)

_BARE_OUTLINE = "M-19 3H19L13 19H-12ZM-11-16H11V-11H-11Z"
MOORED_SHIP = Sprite(
    line(_BARE_OUTLINE + "M0-23V3", NIGHT, 6),
    line("M0-23V3", STARLIGHT, 1.8),
    _inked(shape(_BARE_OUTLINE, "currentColor")),
)
"""A ship without crew has its sail furled."""

_HAT = "M-16-9C-10-10-9-22 0-22S10-10 16-9C8-5-8-5-16-9Z"
_COAT = "M-12 19C-14-4 14-4 12 19Z"
PIRATE = Sprite(
    line(_HAT + _COAT, NIGHT, 6),
    _inked(shape(_COAT, "currentColor"), circle((0, -5), 7.5, "#ffe0c2")),
    _inked(shape(_HAT, "currentColor")),
    circle((3, -3), 2.3, INK),
    circle((-3, -3), 1, INK),
)

CLASH = Sprite(shape(star(14, 54, 41), "#ff8a3d", stroke=GOLD, stroke_width=2))

SPRITES = (
    *TREASURES.values(),
    *FACES.values(),
    *(CARD_BACK, CHEST, PLANET, CRATERS, HARBOR, SHIP, MOORED_SHIP, PIRATE, CLASH),
)
