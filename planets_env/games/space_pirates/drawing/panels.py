"""Beside the board: the roll or the battle, the die's faces, and each seat's treasures."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from planets_env.drawing import sheet
from planets_env.drawing.cards import hand_piles, pile_row, piles, row_width
from planets_env.drawing.marks import icon, part
from planets_env.drawing.palette import INK, MUTED, NIGHT, RULE
from planets_env.drawing.pieces import seat_name
from planets_env.drawing.sheet import STAGE, SUPPLY
from planets_env.drawing.svg import Box, Point, group, placed, rect, shape, text
from planets_env.games.space_pirates.board import ASTEROID_FACE
from planets_env.games.space_pirates.drawing import art
from planets_env.games.space_pirates.drawing.colors import looks

if TYPE_CHECKING:
    from planets_env.games.space_pirates.view import SpacePiratesView

_USED_MARGIN = 22


def draw(view: "SpacePiratesView", names: Sequence[str]) -> Iterator[str]:
    yield sheet.framed(STAGE, _stage(view))
    yield _die_faces(view.board.die, view.board.colors)
    notes = ["on foot" if pirate else "" for pirate in view.pirates]
    holdings = zip(view.hands, view.hand_sizes, view.used, strict=True)
    loot = [_loot(view, seat, *holding) for seat, holding in enumerate(holdings)]
    points = zip(view.scores, view.hand_sizes, strict=True)
    sums = [{"face down": held, "used": score - held} for score, held in points]
    yield from sheet.seat_panels(view, names, notes, loot, sums)


def _stage(view: "SpacePiratesView") -> str:
    if view.done:
        return sheet.result(view)
    actor = seat_name(view.to_act)
    if battle := view.battle:
        choice = "may answer the Bang" if view.phase == "answer_bang" else "chooses Bang or hold"
        rolls = (battle.attacker, battle.attack_die), (battle.defender, battle.defense_die)
        return sheet.contest("Battle", f"{actor} {choice}", rolls)
    heading = f"{actor} picks an opponent" if view.phase == "attack" else f"{actor} to move"
    note = f"The die shows {view.roll}. Treasures left: {len(view.treasures)}."
    face = _face((STAGE.x + 42, STAGE.center[1]), view.roll, view.board.colors, 1.1)
    return face + sheet.caption(STAGE, heading, note, left=84)


def _face(at: Point, face: str, colors: tuple[str, ...], scale: float) -> str:
    if face == ASTEROID_FACE:
        mark = art.TREASURES["asteroid"].at(scale=0.9)
    else:
        paint, outline = looks(colors)[face]
        mark = placed((0, 0), shape(outline, paint), scale=1.5)
    return icon(
        at, 48 * scale, placed(at, rect(Box(-24, -24, 48, 48), NIGHT, 9), mark, scale=scale)
    )


@lru_cache(maxsize=32)
def _die_faces(die: tuple[str, ...], colors: tuple[str, ...]) -> str:
    """The key to the paths' colors and marks."""
    faces = dict.fromkeys(die)
    pitch, middle = min(72, (SUPPLY.width - 100) / len(faces)), SUPPLY.center[1]
    keys = []
    for index, face in enumerate(faces):
        x = SUPPLY.x + 96 + pitch * (index + 0.5)
        words = face if die.count(face) == 1 else f"{die.count(face)} {face}"
        name = text((x, middle + 23), words, 13, INK, room=pitch - 4)
        keys.append(part("key", _face((x, middle - 9), face, colors, 0.8), name))
    return sheet.framed(SUPPLY, sheet.caption(SUPPLY, "Die", f"{len(die)} faces"), *keys)


def _loot(
    view: "SpacePiratesView", seat: int, known: dict[str, int], size: int, spent: dict[str, int]
) -> str:
    held = hand_piles(known, size, art.FACES, own=seat == view.seat and not view.all_seeing)
    used = piles(spent, art.FACES)
    box = sheet.holdings_box(seat, view.players)
    if not used:
        return pile_row(box, held)
    wanted = row_width(held + used, box.height)
    width = row_width(used, box.height) * min(1, (box.width - _USED_MARGIN) / wanted)
    edge = box.right - width - _USED_MARGIN
    sideways = group(text((0, 0), "used", 12, MUTED), transform="rotate(-90)")
    faded = group(pile_row(box._replace(x=box.right - width, width=width), used), opacity=0.6)
    return "".join(
        [
            pile_row(box._replace(width=edge - box.x), held),
            rect(Box(edge + 1, box.y, 1.5, box.height), RULE),
            part("used", placed((edge + 11, box.center[1]), sideways), faded),
        ]
    )
