"""`planets tournament`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import planets_agents
from planets_agents.cli import common


def tournament(
    name: common.GameName,
    agents: Annotated[
        list[str], typer.Argument(metavar="AGENT...", help=f"Two or more: {common.AGENT_FORMS}")
    ],
    games: Annotated[int, typer.Option(help="For each lineup, rounded up to whole deals.")] = 1000,
    seed: common.Seed = 0,
    rule: common.Rules = None,
    out: Annotated[
        Path,
        typer.Option(metavar="DIR", help="Where to save the games and the result."),
    ] = Path("runs/tournament-{id}"),
    resume: Annotated[
        bool, typer.Option("--resume", help="Play only the games that an earlier run has left.")
    ] = False,
    adjust_luck: common.AdjustLuck = False,
    critic: common.Critic = None,
    on_error: common.OnError = "raise",
    workers: common.Workers = 1,
    ray: common.Ray = None,
    as_json: common.AsJson = False,
) -> None:
    """Play a round robin, and rate the agents."""
    try:
        with common.running_agents():
            result = planets_agents.tournament(
                name,
                agents,
                games,
                seed,
                out=out,
                resume=resume,
                adjust_luck=adjust_luck if critic is None else critic,
                on_error=on_error,
                workers=workers,
                ray=ray,
                progress=True,
                **common.parse_rules(rule, name),
            )
    except KeyboardInterrupt:
        print("To go on from the finished games, add --resume.", file=sys.stderr)
        raise
    common.print_report(result, as_json)
    print(f"Saved in {result.folder}", file=sys.stderr)
