"""`planets benchmark`."""

from typing import Annotated

import typer

import planets_agents
from planets_agents.cli import common
from planets_agents.cli._outputs import check_outputs, keeping_partial_report


def benchmark(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=f"One of: {common.AGENT_FORMS}")],
    game: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this game. May be repeated.")
    ] = None,
    scale: Annotated[int, typer.Option(help="Multiply the number of games by this.")] = 1,
    suite: Annotated[str, typer.Option(metavar="VERSION", help="The suite's version.")] = "v0",
    adjust_luck: common.AdjustLuck = False,
    critic: common.Critic = None,
    on_error: common.OnError = "raise",
    workers: common.Workers = 1,
    ray: common.Ray = None,
    out: common.Out = None,
    as_json: common.AsJson = False,
) -> None:
    """Run the standard benchmark for an agent."""
    check_outputs(out or (), [agent, critic], {})
    with common.running_agents(), keeping_partial_report(out):
        result = planets_agents.benchmark(
            agent,
            game or (),
            suite=suite,
            scale=scale,
            adjust_luck=adjust_luck if critic is None else critic,
            on_error=on_error,
            workers=workers,
            ray=ray,
            progress=True,
        )
    common.print_report(result, as_json, out)
