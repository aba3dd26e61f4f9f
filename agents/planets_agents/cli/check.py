"""`planets check`."""

from pathlib import Path
from typing import Annotated

import typer

from planets_agents.cli.common import Rules, Seed, parse_rules
from planets_agents.reports.formats import printable
from planets_env import Game


def check(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A board or a universe, as TOML or JSON.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="PICTURE",
            help="An .svg or .png file. Default: FILE's name with -check.svg, in this folder.",
        ),
    ] = None,
    seed: Seed = 0,
    rule: Rules = None,
) -> None:
    """Check a board or a universe, and draw a game on it."""
    from planets_agents._evaluation.balance.checking import describe, draw, ruleset_for

    game = Game(ruleset_for(file, parse_rules(rule)), seed)
    picture = out or Path(f"{file.stem}-check.svg")
    draw(game, picture)
    for line in (f"{file} is valid.", *describe(game), f"Picture: {picture}"):
        print(printable(line))
