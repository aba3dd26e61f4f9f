"""`planets watch`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from planets_agents.cli._outputs import check_outputs, save_partial
from planets_agents.cli._showing import (
    Critics,
    Fps,
    Gif,
    Html,
    InWindow,
    MaxFrames,
    Seat,
    Showing,
    TurnRange,
    Zoom,
    by_seat,
    parse_turns,
)
from planets_agents.cli.common import (
    AGENT_FORMS,
    GameName,
    Rules,
    Seed,
    parse_rules,
    running_agents,
)
from planets_agents.interrupts import Unfinished
from planets_agents.replay import play_game
from planets_agents.replay.animation import FPS, MAX_FRAMES, ZOOM
from planets_agents.replay.playing import ruleset_for


def watch(
    name: GameName,
    agents: Annotated[
        list[str], typer.Argument(metavar="AGENT...", help=f"One per seat, in order: {AGENT_FORMS}")
    ],
    seed: Seed = 0,
    rule: Rules = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save the game's record.")
    ] = None,
    html: Html = None,
    gif: Gif = None,
    window: InWindow = False,
    seat: Seat = None,
    turns: TurnRange = None,
    fps: Fps = FPS,
    zoom: Zoom = ZOOM,
    max_frames: MaxFrames = MAX_FRAMES,
    critic: Critics = None,
) -> None:
    """Play one game, and tell its story or make a page or a GIF of it."""
    rules, critics = parse_rules(rule, name), by_seat("--critic", critic, len(agents))
    showing = Showing(gif, html, window, seat, parse_turns(turns), fps, zoom, max_frames, critics)
    showing.check(ruleset_for(name, agents, rules), record)
    check_outputs([record, html, gif], [*agents, *critics.values()], rules)
    try:
        with running_agents(can_forfeit=False):
            played = play_game(name, agents, seed, preferences=bool(html or record), **rules)
    except Unfinished as unfinished:
        if record:
            save_partial(unfinished.partial, record)
        raise
    if record:
        played.save(record)
        print(f"Wrote {record}", file=sys.stderr)
    showing.show(played)
