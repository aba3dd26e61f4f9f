"""`planets solve`."""

from pathlib import Path
from typing import Annotated

import typer

import planets_agents
from planets_agents.cli import common
from planets_agents.cli._outputs import check_outputs
from planets_agents.reports.provenance import describe_game


def solve(
    name: common.GameName,
    rule: common.Rules = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the solution, as a .safetensors file."),
    ] = None,
    as_json: common.AsJson = False,
) -> None:
    """Solve a two-player game without secrets, and give each seat's share of the win."""
    rules = common.parse_rules(rule, name)
    check_outputs([out], (), rules)
    solution = planets_agents.solve(name, progress=True, **rules)
    if out:
        solution.save(out)
    ruleset, shares = solution.ruleset, solution.start_values
    if as_json:
        facts = {"start_values": shares, "positions": solution.positions}
        common.print_json(facts | {"game": ruleset.id, "rules": ruleset.rules})
    else:
        print(f"{describe_game(ruleset)}: {solution.positions:,} positions.")
        print(f"With best play, seat 0 wins a share of {shares[0]:.6f} and seat 1 {shares[1]:.6f}.")
