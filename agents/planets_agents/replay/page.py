"""A recorded game as one HTML file that needs nothing else."""

import base64
import gzip
import hashlib
import json
import os
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from planets_agents._progress import progress_bar
from planets_agents.replay.preferences import Preferences, noted_preferences
from planets_agents.replay.scenes import Scene, Turns, Viewer, checked_viewer, scenes, thinned
from planets_agents.replay.story import ending, headline
from planets_env import Record
from planets_env._util.files import write_atomically
from planets_env.core.records import FORFEIT_NAME
from planets_env.drawing.pieces import seat_color

MAX_PICTURES = 10_000
"""For all viewers together. It bounds a page's size and the time that it takes to write."""


def write_page(
    record: Record,
    path: str | os.PathLike[str],
    seat: Viewer = None,
    *,
    turns: Turns = None,
    progress: bool = False,
) -> None:
    """Write a page with a slider, a seat selector, a score chart and the noted preferences.

    Args:
        seat: Put only what this seat saw into the file.
        turns: Show only these, given as the first and the last. A page that would need more
            than `MAX_PICTURES` steps by turns instead of moves.
    """
    viewer = checked_viewer(record, seat)
    data = json.dumps(page_data(record, viewer, turns, progress), separators=(",", ":"))
    style, script = _asset("page.css"), _asset("page.js")
    page = Template(_asset("page.html")).substitute(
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
    seats, noted = range(record.ruleset.players), noted_preferences(record)
    strings: dict[str, int] = {}
    tracks = [_Track(at, strings) for at in ([None, *seats] if viewer is None else [viewer])]
    every = scenes(record, turns)
    shown = thinned(every, MAX_PICTURES // len(tracks))
    with progress_bar("scenes", len(shown), progress) as bar:
        for scene in shown:
            for track in tracks:
                track.add(scene, record, noted)
            bar.advance(1)
    return {
        "agents": record.agents,
        "colors": [seat_color(seat) for seat in seats],
        "sources": noted.sources,
        "moves": [scene.moves for scene in shown],
        "turns": [scene.game.turns for scene in shown],
        "thinned": len(shown) < len(every),
        "tracks": [{"seat": track.viewer, "scenes": track.scenes} for track in tracks],
        "strings": list(strings),
    }


class _Track:
    """The game as one viewer saw it. A picture is kept as its lines that differ from the last."""

    def __init__(self, viewer: Viewer, strings: dict[str, int]) -> None:
        self.viewer = viewer
        self.scenes: list[dict[str, Any]] = []
        self._strings = strings
        self._lines: list[int] = []

    def add(self, scene: Scene, record: Record, noted: Preferences) -> None:
        view = scene.view(self.viewer)
        lines = [self._number(line) for line in view.svg(record.agents).split("\n")]
        changes = [
            (at, line) for at, line in enumerate(lines) if self._lines[at : at + 1] != [line]
        ]
        news = scene.news(view) + ([] if scene.coming else [ending(view)])
        self._lines = lines
        self.scenes.append(
            {
                "lines": len(lines),
                "changes": changes,
                "news": [self._number(words) for words in news],
                "scores": view.scores,
                "decision": self._decision(scene, noted),
            }
        )

    def _decision(self, scene: Scene, noted: Preferences) -> dict[str, Any] | None:
        if (move := scene.coming) is None:
            return None
        if self.viewer not in (None, move.seat):
            return {"seat": move.seat}  # Even the number of its options would tell of its hand.
        names = [scene.game.action_names[action] for action in scene.game.legal_actions()]
        shares = noted.decisions[move.decision] if move.chosen else None
        if move.name == FORFEIT_NAME:
            names.append(FORFEIT_NAME)
        return {
            "seat": move.seat,
            "options": [self._number(name) for name in names],
            "played": names.index(move.name),
            "shares": shares and [shares.get(name, 0) for name in names],
        }

    def _number(self, string: str) -> int:
        return self._strings.setdefault(string, len(self._strings))


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
