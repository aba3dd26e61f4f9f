"""`planets play`: a person against agents."""

import sys
import webbrowser
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from planets_agents._pages import check_drawn
from planets_agents.cli.common import AGENT_FORMS, GameName, Rules, parse_rules
from planets_agents.play import HUMAN, HumanGame
from planets_agents.play.record_folder import RecordFolder
from planets_agents.play.terminal import play_in_terminal
from planets_env import InvalidInput, Ruleset
from planets_env.core.ruleset import make_ruleset
from planets_env.players.player import Player
from planets_env.utils.progress import progress_bar


def play(
    name: GameName,
    agents: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[AGENT]...",
            help=f"One per seat: human once, and {AGENT_FORMS} Default: you against expert.",
        ),
    ] = None,
    rules: Rules = None,
    seed: Annotated[
        int | None, typer.Option(help="Fix the first game's deal and dice. Default: a new one.")
    ] = None,
    hint: Annotated[
        str | None,
        typer.Option(
            metavar="AGENT", help="Who gives hints. Default: expert if it can, else search."
        ),
    ] = None,
    records: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save each game's record here, move by move.")
    ] = None,
    terminal: Annotated[
        bool, typer.Option("--terminal", help="Play here, by numbered choices.")
    ] = False,
    port: Annotated[int, typer.Option(help="The page's port. 0 takes a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Play against agents, on a local page or in the terminal."""
    if not terminal:  # A missing extra should show before a game is compiled.
        import_module("planets_agents.play.server")

    folder = None if records is None else RecordFolder(records)
    options = parse_rules(rules)
    ruleset = make_ruleset(name, {"players": len(agents), **options} if agents else options)
    if not terminal:
        check_drawn(ruleset, "the page", "Play it with --terminal.")
    agents = agents or [HUMAN, *[_strongest(ruleset)] * (ruleset.players - 1)]
    print(
        "Dealing. A first run compiles the game and its agents.",
        file=sys.stderr,
    )
    adviser = _strongest(ruleset) if hint is None else hint
    with progress_bar("steps: the game, then the agents", 2) as bar:
        game = HumanGame(name, agents, seed, options, adviser, folder.keep if folder else None)
        bar.advance(1)
        game.warm_up()
    close_record = folder.close if folder else lambda: None
    try:
        if terminal:
            play_in_terminal(game)
        else:
            _serve(game, port, browser, close_record)
    finally:
        close_record()


def _serve(game: HumanGame, port: int, browser: bool, on_end: Callable[[], None]) -> None:
    from planets_agents.play.server import LOOPBACK, create_app, listen

    if game.view.done:  # An agent that fails can end the game before it is shown.
        on_end()
    server = listen(create_app(game, on_end), port)
    address = f"http://{LOOPBACK}:{server.port}/"
    print(f"Play at {address} and press Ctrl-C here to stop.", flush=True)
    if browser:  # Opening some browsers blocks until they close.
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.serve_forever()


def _strongest(ruleset: Ruleset) -> str:
    """`search` plays any game, with or without a trained policy."""
    try:
        return Player("expert", ruleset).name
    except InvalidInput:
        return "search"
