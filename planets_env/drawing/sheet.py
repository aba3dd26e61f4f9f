"""The frame of every picture: the board on the left; on the right the title, the decision that
is open, the supply, a panel for each seat and the latest events.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from planets_env.core.view import View
from planets_env.drawing.marks import aside, part, view_box
from planets_env.drawing.palette import INK, MUTED, PANEL, PAPER, RULE
from planets_env.drawing.pieces import badge, die, seat_color, seat_name, sky
from planets_env.drawing.svg import FONT, Box, Sprite, element, group, rect, text, tooltip

WIDTH, HEIGHT = 1280, 720
BOARD = Box(12, 12, 696, 696)
_COLUMN = Box(724, 12, 544, 696)
STAGE = Box(_COLUMN.x, 62, _COLUMN.width, 80)
SUPPLY = Box(_COLUMN.x, 148, _COLUMN.width, 78)

_GAP = 6
_LOG_LINE = 20


def picture(
    view: View,
    title: str,
    sprites: Iterable[Sprite],
    parts: Iterable[str],
    panels: Sequence[str] = (),
) -> str:
    """The whole SVG. Each part takes one line, so that a replay can keep only those that change.

    Args:
        panels: What lies beside the board, made by `framed` and `seat_panels`. A page lays these
            out for its screen. Without them it can only show the picture whole.
    """
    lines = [
        tooltip(title),
        element("defs", *(sprite.definition for sprite in sprites)),
        rect(Box(0, 0, WIDTH, HEIGHT), PAPER) + sky(BOARD),
        _heading(view, title),
        *parts,
        *panels,
        *_log(view),
    ]
    return element(
        "svg",
        "\n".join(["", *filter(None, lines), ""]),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {WIDTH} {HEIGHT}",
        width=WIDTH,
        height=HEIGHT,
        font_family=FONT,
        stroke_linejoin="round",
        stroke_linecap="round",
        data_board=view_box(BOARD) if panels else None,
    )


def _heading(view: View, title: str) -> str:
    viewer = "nothing hidden" if view.all_seeing else f"as {seat_name(view.seat)} sees it"
    return group(
        part("title", text((_COLUMN.x, 34), title, 26, anchor=None, bold=True, room=380)),
        text((_COLUMN.right, 25), f"Turn {view.turns}", 16, anchor="end", bold=True),
        text((_COLUMN.right, 45), viewer, 14, MUTED, anchor="end"),
        data_panel="heading",
    )


@lru_cache(maxsize=64)
def panel(box: Box) -> str:
    return rect(box, PANEL, 10, stroke=RULE)


def framed(box: Box, *contents: str) -> str:
    """The `STAGE` or the `SUPPLY`, with what is on it."""
    return group(panel(box), *contents, data_panel="stage" if box == STAGE else "supply")


def caption(box: Box, heading: str, note: str, left: float = 16, right: float = 12) -> str:
    """A bold line above a quiet one, within the margins of a box."""
    x, middle, room = box.x + left, box.center[1], box.width - left - right
    return part(
        "caption",
        text((x, middle - 11), heading, 18, anchor=None, bold=True, room=room),
        text((x, middle + 13), note, 14, MUTED, anchor=None, room=room),
    )


def result(view: View) -> str:
    """The stage once the game is over."""
    if view.truncated:
        return caption(STAGE, "Game over", "The rounds ran out, and nobody won.")
    winners, middle = view.winners, STAGE.center[1]
    badges = [badge((STAGE.x + 36 + 30 * at, middle), seat, 20) for at, seat in enumerate(winners)]
    names = " and ".join(map(seat_name, winners))
    heading = f"{names} {'wins' if len(winners) == 1 else 'share the win'}"
    scores = " : ".join(map(str, view.scores))
    return "".join(badges) + caption(STAGE, heading, f"Final score {scores}", 42 + 30 * len(badges))


def contest(heading: str, note: str, rolls: Sequence[tuple[int, int]]) -> str:
    """The stage with the dice of two seats on it, given as (seat, pips)."""
    (first, first_pips), (second, second_pips) = rolls
    x, y = STAGE.right - 122, STAGE.center[1]
    return caption(STAGE, heading, note, right=240) + part(
        "row",
        badge((x - 92, y), first),
        die((x - 46, y), first_pips, fill=seat_color(first)),
        text((x, y), "vs", 16, MUTED),
        die((x + 46, y), second_pips, fill=seat_color(second)),
        badge((x + 92, y), second),
    )


@lru_cache(maxsize=64)
def seat_box(seat: int, players: int) -> Box:
    """Where a seat's panel lies."""
    top = SUPPLY.bottom + _GAP
    pitch = min(118, (_COLUMN.bottom - 3.5 * _LOG_LINE - top) // players)
    return Box(_COLUMN.x, top + seat * pitch, _COLUMN.width, pitch - _GAP)


def holdings_box(seat: int, players: int) -> Box:
    """The part of a seat's panel that is left for what it holds."""
    box = seat_box(seat, players)
    height = min(box.height - 8, 84)
    return Box(box.x + 196, box.center[1] - height / 2, box.width - 202, height)


def seat_panels(
    view: View,
    names: Sequence[str],
    notes: Sequence[str],
    holdings: Sequence[str],
    points: Sequence[Mapping[str, int]] = (),
) -> Iterator[str]:
    """Each seat's name, score and holdings. The panel of who decides, or has won, stands out.

    Args:
        points: Each seat's score, by where it comes from.
    """
    marked = (view.to_act, *view.winners)
    for seat, score in enumerate(view.scores):
        name = names[seat] if seat < len(names) else ""
        box = seat_box(seat, view.players)
        summary = _summary(box, seat, name, notes[seat], score, seat in marked)
        yield group(
            summary,
            part("hand", holdings[seat]),
            aside(_point_sum(points[seat]) if points else ""),
            data_panel="seat marked" if seat in marked else "seat",
            data_seat=seat,
        )


def _point_sum(sources: Mapping[str, int]) -> str:
    """Such as `Points: 2 gas + 1 secret`."""
    terms = [f"{n} {source}".replace(" ", "\N{NBSP}") for source, n in sources.items() if n]
    return f"Points: {' + '.join(terms)}" if terms else ""


@lru_cache(maxsize=1024)
def _summary(box: Box, seat: int, name: str, note: str, score: int, marked: bool) -> str:
    x, middle = box.x, box.center[1]
    notes = [words for words in (name, note) if words]
    top = middle - 8.5 * len(notes)
    return "".join(
        [
            rect(box.inset(1, 1), PAPER, 10, stroke=INK, stroke_width=2.5)
            if marked
            else panel(box),
            badge((x + 25, middle), seat, 15),
            part(
                "who",
                text((x + 48, top), seat_name(seat), 16, anchor=None, bold=True),
                *(
                    text((x + 48, top + 17 * row), words, 13, MUTED, anchor=None, room=92)
                    for row, words in enumerate(notes, 1)
                ),
            ),
            part(
                "score",
                text((x + 164, middle - 7), str(score), 28, bold=True, room=46),
                text((x + 164, middle + 16), "point" if score == 1 else "points", 11, MUTED),
            ),
        ]
    )


def _log(view: View) -> list[str]:
    top = seat_box(view.players - 1, view.players).bottom + _GAP
    rows = int((_COLUMN.bottom - top) // _LOG_LINE)
    latest_first = list(islice(filter(None, map(view.narrate, reversed(view.events))), rows))
    return [
        _log_line(top + (row + 0.7) * _LOG_LINE, words, row == len(latest_first) - 1)
        for row, words in enumerate(reversed(latest_first))
    ]


@lru_cache(maxsize=1024)
def _log_line(y: float, words: str, latest: bool) -> str:
    fill, room = INK if latest else MUTED, _COLUMN.width - 8
    line = text((_COLUMN.x + 4, y), words, 14, fill, anchor=None, bold=latest, room=room)
    return group(line, data_panel="log")
