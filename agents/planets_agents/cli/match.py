"""`planets match`."""

import os
from pathlib import Path
from typing import Annotated

import typer

import planets_agents
from planets_agents.cli import common
from planets_agents.cli._outputs import check_outputs, keeping_partial_report
from planets_env import InvalidInput


def match(
    name: common.GameName,
    agents: Annotated[
        list[str], typer.Argument(metavar="AGENT...", help=f"One per seat: {common.AGENT_FORMS}")
    ],
    games: Annotated[
        int | None, typer.Option(help="Rounded up to whole deals.  [default: 1000]")
    ] = None,
    precision: Annotated[
        float | None,
        typer.Option(help="Instead of --games: play until each interval is this tight, as 0.01."),
    ] = None,
    seed: common.Seed = 0,
    rule: common.Rules = None,
    records: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save every game in this folder.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Play only the games that --records lacks.")
    ] = False,
    count_trades: Annotated[
        bool, typer.Option("--count-trades", help="Also show offers, trades, gifts and cards.")
    ] = False,
    trades: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.csv", help="Write every offer and deal, and show the gains from trade."
        ),
    ] = None,
    trade_critic: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Value trades by this critic, not baseline-v1's."),
    ] = None,
    adjust_luck: common.AdjustLuck = False,
    critic: common.Critic = None,
    regret: Annotated[
        bool, typer.Option("--regret", help="Solve the game, and show what each agent gave away.")
    ] = False,
    solution: Annotated[
        str | None, typer.Option(metavar="FILE", help="Show the regret by this saved solution.")
    ] = None,
    on_error: common.OnError = "raise",
    workers: common.Workers = 1,
    ray: common.Ray = None,
    device: Annotated[str, typer.Option(help="cpu, or cuda to run the games on a GPU.")] = "cpu",
    out: common.Out = None,
    as_json: common.AsJson = False,
) -> None:
    """Measure win rates, with 95% intervals."""
    rules = common.parse_rules(rule, name)
    check_outputs([*(out or ()), trades], [*agents, critic, trade_critic, solution], rules)
    if trades and os.path.realpath(trades) in map(os.path.realpath, out or ()):
        raise InvalidInput(f"{trades}: is given for both --trades and --out.")
    with common.running_agents(), keeping_partial_report(out):
        result = planets_agents.match(
            name,
            agents,
            games,
            seed,
            precision=precision,
            adjust_luck=adjust_luck if critic is None else critic,
            regret=regret if solution is None else solution,
            on_error=on_error,
            records=records,
            resume=resume,
            count_trades=count_trades,
            trades=trades,
            trade_critic=trade_critic,
            workers=workers,
            ray=ray,
            device=device,
            progress=True,
            **rules,
        )
    common.print_report(result, as_json, out)
