"""`planets match`."""

from typing import Annotated

import typer

from planets_agents.cli.common import (
    AGENT_FORMS,
    AsJson,
    GameName,
    Rules,
    Seed,
    parse_rules,
    print_json,
)


def match(
    name: GameName,
    agents: Annotated[
        list[str], typer.Argument(metavar="AGENT...", help=f"One a seat: {AGENT_FORMS}")
    ],
    games: Annotated[int, typer.Option(help="Rounded up to whole deals.")] = 1000,
    seed: Seed = 0,
    rule: Rules = None,
    as_json: AsJson = False,
) -> None:
    """Play agents against each other, and give win rates with 95% intervals."""
    import planets_agents

    result = planets_agents.match(
        name, agents, games=games, seed=seed, progress=True, **parse_rules(rule, name)
    )
    if as_json:
        print_json(result.to_dict())
    else:
        result.show()
