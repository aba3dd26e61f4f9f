"""`planets replay`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from planets_agents.cli._showing import (
    Fps,
    Gif,
    Html,
    InWindow,
    MaxFrames,
    Seat,
    Showing,
    TurnRange,
    Zoom,
    parse_turns,
)
from planets_agents.replay.animation import FPS, MAX_FRAMES, ZOOM
from planets_agents.replay.preferences import installed_agents, with_preferences
from planets_env import InvalidInput, Record


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A game's record.")],
    html: Html = None,
    gif: Gif = None,
    window: InWindow = False,
    seat: Seat = None,
    turns: TurnRange = None,
    ask: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[SEAT=]AGENT",
            help="Show this agent's preferences on the page, for one seat or all. May be repeated.",
        ),
    ] = None,
    fps: Fps = FPS,
    zoom: Zoom = ZOOM,
    max_frames: MaxFrames = MAX_FRAMES,
) -> None:
    """Tell the story of a recorded game, or make a page or a GIF of it."""
    if ask and not html:
        raise InvalidInput("--ask needs --html, since only the page shows preferences.")
    record = Record.load(file)
    showing = Showing(gif, html, window, seat, parse_turns(turns), fps, zoom, max_frames)
    showing.check(record.ruleset.players, file)
    if html:
        asked = installed_agents(record) | _by_seat(ask or [], record.ruleset.players)
        # A page for one seat leaves out the others' preferences.
        if asked := {at: agent for at, agent in asked.items() if seat in (None, at)}:
            record = with_preferences(record, asked, progress=True)
    showing.show(record)


def _by_seat(options: list[str], players: int) -> dict[int, str]:
    """Read `--ask`. An agent for one seat goes before one for all."""
    named: dict[int | None, str] = {}
    for option in options:
        found = re.fullmatch(r"([0-9]{1,9})=(.+)", option)
        seat, agent = (int(found[1]), found[2]) if found else (None, option)
        if named.setdefault(seat, agent) != agent:
            raise InvalidInput(f"--ask: {named[seat]!r} and {agent!r} are for the same seat.")
    everywhere = dict.fromkeys(range(players), named[None]) if None in named else {}
    return everywhere | {seat: agent for seat, agent in named.items() if seat is not None}
