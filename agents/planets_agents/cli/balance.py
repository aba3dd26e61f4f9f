"""`planets balance`."""

from pathlib import Path
from typing import Annotated

import typer

from planets_agents.cli import common
from planets_agents.cli._outputs import check_outputs, keeping_partial_report
from planets_agents.reports.figure import PLOT_SUFFIXES
from planets_agents.reports.formats import checked_suffix
from planets_env.players.finding import DEFAULT_AGENT

_AGENT = f"Plays every seat: {common.AGENT_FORMS}  [default: greedy if it can, else random]"


def balance(
    name: common.GameName,
    agent: Annotated[str | None, typer.Option(help=_AGENT)] = None,
    games: Annotated[int, typer.Option(help="How many games, each with its own deal.")] = 2000,
    seed: common.Seed = 0,
    rule: common.Rules = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the result as .png, .svg or .pdf.")
    ] = None,
    on_error: common.OnError = "raise",
    out: common.Out = None,
    as_json: common.AsJson = False,
) -> None:
    """Measure a game's length, the advantage by turn order, and the use of each action."""
    from planets_agents._evaluation.balance.balance import balance as measure

    if plot:
        checked_suffix(plot, PLOT_SUFFIXES)
    agent = DEFAULT_AGENT if agent is None else agent
    rules = common.parse_rules(rule, name)
    check_outputs([*(out or ()), plot], [agent], rules)
    with common.running_agents(), keeping_partial_report(out):
        result = measure(name, agent, games, seed, on_error=on_error, progress=True, **rules)
    try:
        common.print_report(result, as_json, out)
    finally:
        if plot:
            result.plot(plot)
