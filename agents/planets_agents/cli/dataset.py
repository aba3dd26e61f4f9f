"""`planets dataset`."""

from pathlib import Path
from typing import Annotated

import typer

from planets_agents.cli import common
from planets_agents.cli._outputs import check_outputs
from planets_env import InvalidInput


def dataset(
    name: common.GameName,
    agents: Annotated[
        list[str],
        typer.Argument(
            metavar="AGENT...", help=f"One per seat, or one for all: {common.AGENT_FORMS}"
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .npz or .safetensors file.")],
    games: Annotated[int, typer.Option(help="How many games to play.")] = 1000,
    seed: common.Seed = 0,
    rule: common.Rules = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
) -> None:
    """Save agents' games as observations, masks, actions, seats and returns."""
    from planets_agents.dataset import write_dataset

    if out.exists() and not overwrite:
        raise InvalidInput(f"{out} exists already. Pass --overwrite to replace it.")
    rules = common.parse_rules(rule, name)
    check_outputs([out], agents, rules)
    with common.running_agents(can_forfeit=False):
        saved = write_dataset(out, name, agents, games, seed, progress=True, **rules)
    print(f"Saved {len(saved.actions):,} decisions from {games:,} games in {out}")
