"""A recorded game as one HTML file that needs nothing else."""

import base64
import gzip
import hashlib
import json
import os
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from planets_agents import _pages
from planets_agents._story import Turn, narrate
from planets_agents.play.choices import choice
from planets_agents.replay.chances import noted_chances
from planets_agents.replay.preferences import noted_preferences
from planets_agents.replay.scenes import Scene, Turns, Viewer, checked_viewer, thinned
from planets_agents.replay.story import ending, headline
from planets_env import Record, View
from planets_env.core.records import FORFEIT_NAME
from planets_env.drawing.pieces import seat_color
from planets_env.kit import seat_names
from planets_env.utils.files import write_atomically
from planets_env.utils.progress import progress_bar

MAX_STEPS = 10_000
"""It bounds a page's size and the time that it takes to write."""

_HERE = Path(__file__).parent
_STYLES = _pages.FOLDER / "pages.css", _HERE / "page.css"
_SCRIPTS = (
    *(_pages.FOLDER / name for name in ("dom.js", "zoom.js", "picture.js")),
    *(_HERE / name for name in ("chart.js", "decision.js", "page.js")),
)


def write_page(
    record: Record,
    path: str | os.PathLike[str],
    seat: Viewer = None,
    *,
    turns: Turns = None,
    progress: bool = False,
) -> None:
    """Write a page with a slider, a seat selector, a chart, and what agents have noted.

    Args:
        seat: Put only what this seat saw into the file.
        turns: Show only these, given as the first and the last. A game of more than
            `MAX_STEPS` moves is shown turn by turn.
    """
    viewer = checked_viewer(record, seat)
    _pages.check_drawn(record.ruleset, "a page")
    data = json.dumps(page_data(record, viewer, turns, progress), separators=(",", ":"))
    # The modules become one, in an order that makes their imports needless.
    style, script = _read(*_STYLES), re.sub(r"(?m)^import .*\n", "", _read(*_SCRIPTS))
    page = Template(_read(_HERE / "page.html")).substitute(
        title=escape(headline(record, viewer)),
        data=base64.b64encode(gzip.compress(data.encode(), mtime=0)).decode(),
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
    )
    write_atomically(path, page)


def page_data(
    record: Record, viewer: Viewer = None, turns: Turns = None, progress: bool = False
) -> dict[str, Any]:
    """What the page's script reads: a track of scenes for each viewer, and their shared strings."""
    seats, reel = range(record.ruleset.players), _Reel(record)
    tracks = [_Track(reel, at) for at in ([None, *seats] if viewer is None else [viewer])]
    count, shown = thinned(record, turns, MAX_STEPS)
    moves, turn_numbers = [], []
    with progress_bar("scenes", count, progress) as bar:
        for scene in shown:
            moves.append(scene.steps)
            turn_numbers.append(scene.game.turns)
            for track in tracks:
                track.add(scene)
            bar.advance(1)
    return {
        "agents": record.agents,
        "colors": [seat_color(seat) for seat in seats],
        "sources": _shown_to(viewer, reel.preferences.sources),
        "ranked": _shown_to(viewer, reel.preferences.ranked),
        "critics": _shown_to(viewer, reel.chances.critics),
        "moves": moves,
        "turns": turn_numbers,
        "tracks": [{"seat": track.viewer, "scenes": track.scenes} for track in tracks],
        "strings": list(reel.strings),
    }


def _shown_to(viewer: Viewer, by_seat: Sequence[object]) -> list[object]:
    """A seat is not told what the others thought, or even whether they did."""
    return [each if viewer in (None, seat) else None for seat, each in enumerate(by_seat)]


class _Reel:
    """What all tracks share."""

    def __init__(self, record: Record) -> None:
        self.agents = record.agents
        self.preferences, self.chances = noted_preferences(record), noted_chances(record)
        self.strings: dict[str, int] = {}

    def number(self, string: str) -> int:
        return self.strings.setdefault(string, len(self.strings))


class _Track:
    """The game as one viewer saw it. A picture is kept as its lines that differ from the last."""

    def __init__(self, reel: _Reel, viewer: Viewer) -> None:
        self.viewer = viewer
        self.scenes: list[dict[str, Any]] = []
        self._reel = reel
        self._lines: list[int] = []

    def add(self, scene: Scene) -> None:
        view, number = scene.view(self.viewer), self._reel.number
        lines = [number(line) for line in view.svg(self._reel.agents).split("\n")]
        changes = [
            (at, line) for at, line in enumerate(lines) if self._lines[at : at + 1] != [line]
        ]
        self._lines = lines
        self.scenes.append(
            {
                "lines": len(lines),
                "changes": changes,
                "news": self._news(scene, view),
                "scores": view.scores,
                "decision": self._decision(scene),
                "chances": _shown_to(self.viewer, self._reel.chances.at(scene.moves, scene.game)),
            }
        )

    def _news(self, scene: Scene, view: View) -> list[tuple[int, int | None, bool]]:
        """At least one line of the story: its words, its seat, and whether it is a heading."""
        lines: list[tuple[str, int | None, bool]] = [
            (entry.heading(seat_names(view)), entry.seat, True)
            if isinstance(entry, Turn)
            else (narrate(entry, view), entry.seat, False)
            for entry in scene.entries
        ]
        if not scene.coming:
            lines.append((ending(view), None, False))
        if not lines:
            lines.append(("Play went on." if scene.steps else "The game was dealt.", None, False))
        return [(self._reel.number(words), seat, heading) for words, seat, heading in lines]

    def _decision(self, scene: Scene) -> dict[str, Any] | None:
        """The coming step. Of a draft, the options are those of its first move."""
        if not scene.coming:
            return None
        first, last = scene.coming[0], scene.coming[-1]
        if self.viewer not in (None, first.seat):
            return {"seat": first.seat}  # Even the number of its options would tell of its hand.
        reel, view = self._reel, scene.game.view(first.seat)
        names = [view.action_names[action] for action in view.legal_actions()]
        if first.name == FORFEIT_NAME:
            names.append(FORFEIT_NAME)
        shares = reel.preferences.decisions[first.decision] if first.chosen else None
        closing = scene.coming[-2].game.view(last.seat) if last is not first else view
        meaning = "" if last.name == FORFEIT_NAME else choice(closing, last.action).label
        return {
            "seat": first.seat,
            "actions": reel.number(", ".join(move.name for move in scene.coming)),
            "meaning": reel.number(meaning),
            "options": [reel.number(name) for name in names],
            "played": names.index(first.name),
            "shares": shares and [shares.get(name, 0) for name in names],
        }


def _read(*paths: Path) -> str:
    return "".join(path.read_text(encoding="utf-8") for path in paths)


def _hash(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
