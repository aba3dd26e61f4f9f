"""The art of Mission Planets. An icon spans about 40 units around the origin."""

from planets_env.drawing.cards import CARD_BACK, card_face
from planets_env.drawing.palette import GOLD, INK, NIGHT, PAPER, STARLIGHT
from planets_env.drawing.svg import Box, Sprite, circle, group, line, polar, rect, shape, star


def _inked(*parts: str) -> str:
    return group(*parts, stroke=INK, stroke_width=1.6)


def _globe(color: str, *markings: str) -> str:
    return "".join([circle((0, 0), 19, color, stroke=INK, stroke_width=1.4), *markings])


_FLAKE_ARM = line("M0 0V-14M-4-12 0-8 4-12", "#2a6fa8", 2)
_PLANETS = {
    "fire": _globe(
        "#e5482f",
        shape("M1-15C2-7 10-5 10 4A10 10 0 0 1-10 4C-10 0-8-3-6-5L-4-1C-4-7-3-11 1-15Z", GOLD),
        shape("M0 2C7 9 3 13 0 13S-7 9 0 2Z", "#e5482f"),
    ),
    "ice": _globe(
        "#dcf4ff", *(group(_FLAKE_ARM, transform=f"rotate({turn})") for turn in range(0, 360, 60))
    ),
    "water": _globe(
        "#2479dd", *(line(f"M-12 {y}q3-4 6 0t6 0 6 0 6 0", PAPER, 2.2) for y in (-7, 0, 7))
    ),
    "sand": _globe(
        "#edc373",
        shape("M-14 8-4-10 6 8Z", "#96601f"),
        shape("M2-2 6-6 15 8H8Z", "#96601f"),
        line("M-9 13H9", "#96601f", 1.8),
    ),
    "gas": "".join(
        [
            circle((0, 0), 16, "#b583ea", stroke=INK, stroke_width=1.4),
            line("M-12-5 7-12M-13 2 12-7", "#7c4cba", 2.4),
            line("M-15-1C-42 21 42-5 13-9", INK, 5),
            line("M-15-1C-42 21 42-5 13-9", "#f6e6ff", 2.8),
        ]
    ),
    "new_earth": _globe(
        "#7fd6e8",
        shape("M-13-12C-7-18 2-17 0-11S-8-7-5-2 1 6-4 14C-9 10-8 4-12 1S-17-6-13-12Z", "#1d8a4c"),
        shape("M8-13C15-10 19-2 16 6 13 13 9 11 9 5S1-1 4-6 5-12 8-13Z", "#1d8a4c"),
    ),
}
_TINTS = {
    "fire": "#ffd9cf",
    "ice": "#eefaff",
    "water": "#cde2ff",
    "sand": "#fbeecb",
    "gas": "#eadbfc",
    "new_earth": "#d2f3dc",
}

_DOME = "M-12 8V2A12 12 0 0 1 12 2V8Z"
_ALIEN = _inked(
    shape("M0-18C22-18 18 8 0 19-18 8-22-18 0-18Z", "#8fe06a"),
    shape("M-12-5C-5-5-3-1-3 3-9 3-12 0-12-5ZM12-5C5-5 3-1 3 3 9 3 12 0 12-5Z", INK),
    shape("M-3 10H3", "none"),
)
_SPACE_CARDS = {
    "fuel": _inked(
        rect(Box(-5, -19, 10, 6), "#9aa0b4", 1.5),
        rect(Box(-11, -14, 22, 32), "#ff9d3b", 5),
        shape("M3-9-6 4H-1L-3 13 6 0H1Z", PAPER, stroke_width=1.1),
    ),
    "extra_planet": _globe("#6672b0", line("M-9 0H9M0-9V9", PAPER, 4.5)),
    "black_hole": _globe(
        NIGHT,
        *(
            line("M0-5C8-7 13-1 13 7", "#c9a5ff", 2.2, transform=f"rotate({turn})")
            for turn in range(0, 360, 72)
        ),
    ),
    "hidden_base": _inked(
        shape("M-18 13V4A18 18 0 0 1 18 4V13Z", "#dfe3ee", stroke_dasharray="4 3"),
        shape(star(5, 10, 4.6), GOLD, stroke_width=1.2, transform="translate(0 1)"),
    ),
    "terraforming": _inked(
        shape("M-18 17C-12 3 12 3 18 17Z", "#edc373"),
        shape("M0 8V-6", "none", stroke_width=2),
        shape("M0-2C-11-1-16-7-15-13-6-14 0-10 0-2ZM0-6C0-15 7-19 15-18 16-10 9-5 0-6Z", "#3dbb6b"),
    ),
    "alien_invasion": _ALIEN,
    "meteorite": _inked(
        shape("M-14-1 4-18 2-9 18-18 10-2 18-4 2 14Z", "#ff8a3d"),
        circle((-6, 7), 11, "#8a8fa5"),
        circle((-9, 5), 2.6, "#5d637c", stroke_width=1),
        circle((-2, 11), 1.8, "#5d637c", stroke_width=1),
    ),
}

PLANETS = {kind: Sprite(icon) for kind, icon in _PLANETS.items()}
FACES = {
    name: card_face(name.replace("terraforming", "terra-_forming"), icon, _TINTS.get(name, PAPER))
    for name, icon in (_PLANETS | _SPACE_CARDS).items()
}
ALIEN = Sprite(_ALIEN)
STARS = Sprite(
    *(
        shape(star(4, size, size / 3), "#7f8ac4", transform="translate({:.0f} {:.0f})".format(*at))
        for size, at in ((7, polar(8, 300)), (4, polar(16, 60)), (3, polar(14, 150)))
    )
)

POINT = Sprite(shape(star(5, 6.5, 3), GOLD))

BASE = Sprite(shape(_DOME, "currentColor", stroke=NIGHT, stroke_width=2.2))

_HULL = "M0-22C11-13 11 2 8 12H-8C-11 2-11-13 0-22Z"
_FINS = "M-8 0-15 10V17L-7 12M8 0 15 10V17L7 12"
ROCKET = Sprite(
    line(_HULL + _FINS, NIGHT, 5.5),
    shape("M-5 12 0 23 5 12Z", "#ff8a3d", stroke=NIGHT, stroke_width=1.4),
    _inked(shape(_FINS, STARLIGHT), shape(_HULL, "currentColor")),
)

ASTRONAUT = Sprite(
    rect(Box(-14, -4, 28, 8), STARLIGHT, 2.5, stroke=NIGHT, stroke_width=1.5),
    circle((0, 0), 12, PAPER, stroke=NIGHT, stroke_width=1.8),
    rect(Box(-10, -9, 20, 18), "currentColor", 9, stroke=INK, stroke_width=1),
)

SPRITES = (
    *PLANETS.values(),
    *FACES.values(),
    CARD_BACK,
    ALIEN,
    STARS,
    POINT,
    BASE,
    ROCKET,
    ASTRONAUT,
)
