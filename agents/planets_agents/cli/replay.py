"""`planets replay`."""

import sys
from collections.abc import Container
from pathlib import Path
from typing import Annotated

import typer

from planets_agents.abilities import Adviser, WinEstimator
from planets_agents.cli import _showing
from planets_agents.cli._showing import Showing, by_seat, parse_turns
from planets_agents.replay.animation import FPS, MAX_FRAMES, ZOOM
from planets_agents.replay.chances import has_first_layout, noted_chances, with_win_chances
from planets_agents.replay.decisions import installed_agents
from planets_agents.replay.preferences import noted_preferences, with_preferences
from planets_env import InvalidInput, Record


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A game's record.")],
    html: _showing.Html = None,
    gif: _showing.Gif = None,
    window: _showing.InWindow = False,
    seat: _showing.Seat = None,
    turns: _showing.TurnRange = None,
    ask: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[SEAT=]AGENT",
            help="Show this agent's preferences on the page, for one seat or all. May be repeated.",
        ),
    ] = None,
    fps: _showing.Fps = FPS,
    zoom: _showing.Zoom = ZOOM,
    max_frames: _showing.MaxFrames = MAX_FRAMES,
    critic: _showing.Critics = None,
) -> None:
    """Tell the story of a recorded game, or make a page or a GIF of it."""
    if ask and not html:
        raise InvalidInput("--ask needs --html, since only the page shows preferences.")
    record = Record.load(file)
    players = record.ruleset.players
    asked, critics = by_seat("--ask", ask, players), by_seat("--critic", critic, players)
    showing = Showing(gif, html, window, seat, parse_turns(turns), fps, zoom, max_frames, critics)
    showing.check(record.ruleset, file)
    if html:
        # A page for one seat leaves out what the others thought.
        record = _with_opinions(record, asked, range(players) if seat is None else [seat])
    showing.show(record)


def _with_opinions(record: Record, asked: dict[int, str], seats: Container[int]) -> Record:
    """Ask those who were named, and where nothing is noted, the installed agents that played."""

    def unnoted(agents: dict[int, str], noted: list[str | None]) -> dict[int, str]:
        return {at: agent for at, agent in agents.items() if at in seats and not noted[at]}

    asked = {at: agent for at, agent in asked.items() if at in seats}
    record = with_preferences(record, asked, progress=True)
    own = unnoted(installed_agents(record, Adviser), noted_preferences(record).sources)
    record = with_preferences(record, own, progress=True, second_opinions=False)
    for at, agent in unnoted(own, noted_preferences(record).sources).items():
        print(
            f"The ranking behind player_{at}'s moves is lost: {agent} does not make them again. "
            f"--ask {at}={agent} shows a second opinion.",
            file=sys.stderr,
        )
    critics = installed_agents(record, WinEstimator) | asked
    noted = noted_chances(record).critics
    if has_first_layout(record):  # Where the same critic is at hand, it fills the gaps.
        noted = [None if name == critics.get(at) else name for at, name in enumerate(noted)]
    return with_win_chances(record, unnoted(critics, noted), if_offered=True)
