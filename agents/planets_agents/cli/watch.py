"""`planets watch`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from planets_agents._agents import list_agents, ruleset_seating
from planets_agents.cli import _showing, common
from planets_agents.cli._outputs import check_outputs, save_partial
from planets_agents.cli._showing import Showing, by_seat, parse_turns
from planets_agents.interrupts import Unfinished
from planets_agents.replay import play_game
from planets_agents.replay.animation import FPS, MAX_FRAMES, ZOOM


def watch(
    name: common.GameName,
    agents: Annotated[
        list[str],
        typer.Argument(metavar="AGENT...", help=f"One per seat, in order: {common.AGENT_FORMS}"),
    ],
    seed: common.Seed = 0,
    rule: common.Rules = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save the game's record.")
    ] = None,
    html: _showing.Html = None,
    gif: _showing.Gif = None,
    window: _showing.InWindow = False,
    seat: _showing.Seat = None,
    turns: _showing.TurnRange = None,
    fps: _showing.Fps = FPS,
    zoom: _showing.Zoom = ZOOM,
    max_frames: _showing.MaxFrames = MAX_FRAMES,
    critic: _showing.Critics = None,
) -> None:
    """Play one game, and tell its story or make a page or a GIF of it."""
    rules, critics = common.parse_rules(rule, name), by_seat("--critic", critic, len(agents))
    showing = Showing(gif, html, window, seat, parse_turns(turns), fps, zoom, max_frames, critics)
    showing.check(ruleset_seating(name, list_agents(agents, "A game"), rules), record)
    check_outputs([record, html, gif], [*agents, *critics.values()], rules)
    try:
        with common.running_agents(can_forfeit=False):
            played = play_game(name, agents, seed, preferences=bool(html or record), **rules)
    except Unfinished as unfinished:
        if record:
            save_partial(unfinished.partial, record)
        raise
    if record:
        played.save(record)
        print(f"Wrote {record}", file=sys.stderr)
    showing.show(played)
