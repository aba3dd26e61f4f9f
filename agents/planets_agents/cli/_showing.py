"""What `planets replay` and `planets watch` share: the ways to show a game."""

import os
import re
import sys
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Annotated

import typer

from planets_agents import replay
from planets_agents._pages import check_drawn
from planets_agents.replay.animation import checked_fps
from planets_agents.replay.scenes import Turns
from planets_env import InvalidInput, Record, Ruleset
from planets_env.drawing.raster import check_rasterizer
from planets_env.utils.checks import integer
from planets_env.utils.files import check_writable

Gif = Annotated[
    Path | None, typer.Option("--gif", metavar="FILE", help="Write a GIF (the render extra).")
]
Html = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", help="Write one self-contained page.")
]
InWindow = Annotated[bool, typer.Option("--window", help="Show it in a window (the render extra).")]
Seat = Annotated[int | None, typer.Option("--seat", help="Show only what this seat saw.")]
TurnRange = Annotated[
    str | None,
    typer.Option("--turns", metavar="FIRST-LAST", help="Show only these, as in 10-20, 10- or 10."),
]
Fps = Annotated[float, typer.Option("--fps", help="Frames a second in the GIF or the window.")]
Zoom = Annotated[float, typer.Option("--zoom", help="The GIF's size; 1 is 1280 by 720.")]
MaxFrames = Annotated[
    int, typer.Option("--max-frames", help="Above this, a GIF has one frame per turn.")
]
Critics = Annotated[
    list[str] | None,
    typer.Option(
        "--critic",
        metavar="[SEAT=]AGENT",
        help="Chart this policy's estimate of the chance of winning, for one seat or all.",
    ),
]


def by_seat(flag: str, options: list[str] | None, players: int) -> dict[int, str]:
    """Read `--ask` or `--critic`. An agent for one seat goes before one for all."""
    named: dict[int | None, str] = {}
    for option in options or ():
        found = re.fullmatch(r"([0-9]{1,9})=(.+)", option)
        seat, agent = (
            (integer("seat", int(found[1]), 0, players - 1), found[2]) if found else (None, option)
        )
        if named.setdefault(seat, agent) != agent:
            raise InvalidInput(f"{flag}: {named[seat]!r} and {agent!r} are for the same seat.")
    everywhere = dict.fromkeys(range(players), named[None]) if None in named else {}
    return everywhere | {seat: agent for seat, agent in named.items() if seat is not None}


def parse_turns(text: str | None) -> Turns:
    """Read `--turns`."""
    if text is None:
        return None
    if not (found := re.fullmatch(r"([0-9]{1,9})(?:(-)([0-9]{1,9})?)?", text.strip())):
        raise InvalidInput(f"--turns must be like 10-20, 10- or 10, not {text!r}.")
    last = found[3] if found[2] else found[1]
    first = int(found[1])
    return first, integer("The last turn", int(last), first) if last else None


@dataclass(frozen=True)
class Showing:
    """The outputs that were asked for. With none, the story is printed."""

    gif: Path | None
    html: Path | None
    window: bool
    seat: int | None
    turns: Turns
    fps: float
    zoom: float
    max_frames: int
    critics: dict[int, str]

    def check(self, ruleset: Ruleset, record_file: Path | None) -> None:
        """Refuse before any work is done or any file is written."""
        for flag, wanted in (("--html", self.html), ("--gif", self.gif), ("--window", self.window)):
            if wanted:
                check_drawn(ruleset, flag, f"Without {flag}, its story is told in words.")
        if self.critics and not self.html:
            raise InvalidInput("--critic needs --html, since only the page has a chart.")
        paths = [path for path in (record_file, self.gif, self.html) if path]
        for path in filter(None, (self.gif, self.html)):
            check_writable(path)
        for first, second in combinations(paths, 2):
            if os.path.realpath(first) == os.path.realpath(second):
                raise InvalidInput(f"{second}: is named twice, and one would overwrite the other.")
        if self.seat is not None:
            integer("seat", self.seat, 0, ruleset.players - 1)
        checked_fps(self.fps)
        integer("max-frames", self.max_frames, 2)
        if self.gif or self.window:
            check_rasterizer(self.zoom)

    def show(self, record: Record) -> None:
        if self.critics:
            record = replay.with_win_chances(record, self.critics)
        if self.html:
            replay.write_page(record, self.html, self.seat, turns=self.turns, progress=True)
            print(f"Wrote {self.html}", file=sys.stderr)
        if self.gif:
            replay.write_gif(
                record,
                self.gif,
                self.seat,
                turns=self.turns,
                fps=self.fps,
                zoom=self.zoom,
                max_frames=self.max_frames,
                progress=True,
            )
            print(f"Wrote {self.gif}", file=sys.stderr)
        if self.window:
            replay.show_in_window(record, self.seat, turns=self.turns, fps=self.fps)
        if not (self.html or self.gif or self.window):
            print(replay.tell_story(record, self.seat, turns=self.turns))
