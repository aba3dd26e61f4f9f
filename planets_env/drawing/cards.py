"""Cards and treasures, in piles side by side."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from planets_env.drawing.marks import view_box
from planets_env.drawing.palette import DUSK, INK, PAPER, STARLIGHT
from planets_env.drawing.svg import Box, Sprite, circle, placed, rect, text, tooltip

_CARD = Box(0, 6, 56, 74)
_ICON = Box(6, 11, 44, 42)
_PILE_WIDTH, _PILE_HEIGHT = 66, 80


def card_face(name: str, icon: str, tint: str) -> Sprite:
    """A card with its name under an icon, which spans 40 units. `_` breaks the line."""
    words = name.split("_")
    first = 66 if len(words) == 1 else 59.5
    return Sprite(
        rect(_CARD, tint, 7, stroke=INK, stroke_width=1.5),
        placed((28, 32), icon, scale=0.92),
        *(text((28, first + 11 * row), word, 11.5, room=52) for row, word in enumerate(words)),
    )


CARD_BACK = Sprite(
    rect(_CARD, DUSK, 7, stroke=INK, stroke_width=1.5),
    rect(_CARD.inset(4, 4), "none", 4, stroke="#6672b0", stroke_width=1.5),
    text((28, 36), "?", 30, STARLIGHT, bold=True),
)


class Pile(NamedTuple):
    """Equal cards. A `role` of `card`, `rival` or `bank` marks the pile as such a `Piece`."""

    name: str
    face: Sprite
    size: int
    role: str | None = None


def piles(
    counts: Mapping[str, int], faces: Mapping[str, Sprite], role: str | None = None
) -> tuple[Pile, ...]:
    return tuple(Pile(name, faces[name], size, role) for name, size in counts.items())


def hand_piles(
    known: Mapping[str, int], size: int, faces: Mapping[str, Sprite], own: bool
) -> tuple[Pile, ...]:
    """The known cards of a hand face up, then the rest face down."""
    face_up = piles(known, faces, "card" if own else "rival")
    unknown = size - sum(known.values())
    return (*face_up, Pile("unknown", CARD_BACK, unknown)) if unknown else face_up


def row_width(row: Sequence[Pile], height: float) -> float:
    """How wide a row would like to be."""
    return len(row) * _PILE_WIDTH * height / _PILE_HEIGHT


@lru_cache(maxsize=1024)
def pile_row(box: Box, row: tuple[Pile, ...]) -> str:
    """Piles from the left of a box, as large as fits."""
    if not row:
        return ""
    scale = min(box.height / _PILE_HEIGHT, box.width / (len(row) * _PILE_WIDTH))
    top = box.center[1] - (_PILE_HEIGHT + 3) * scale / 2
    return placed((box.x, top), *map(_pile, range(len(row)), row), scale=scale)


@lru_cache(maxsize=1024)
def _pile(position: int, pile: Pile) -> str:
    count = circle((51, 11), 11, INK) + text((51, 11), str(pile.size), 15, PAPER, bold=True)
    return placed(
        (position * _PILE_WIDTH, 0),
        tooltip(f"{pile.size} {pile.name}"),
        pile.face.at(),
        count if pile.size != 1 or pile.role == "bank" else "",
        opacity=None if pile.size else 0.35,
        data_pile=pile.name,
        data_size=pile.size,
        data_icon=view_box(_ICON),
        data_card=pile.name if pile.role == "card" else None,
        data_rival=pile.name if pile.role == "rival" else None,
        data_bank=pile.name if pile.role == "bank" else None,
    )
