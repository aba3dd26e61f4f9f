"""`planets compile`."""

from typing import Annotated

import typer

from planets_agents.cli.common import Workers
from planets_env.core.registry import find_game, game_ids
from planets_env.utils.progress import progress_bar


def compile(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Default: every installed game."),
    ] = None,
    workers: Workers = 1,
) -> None:
    """Compile games and their agents now, so that no later run waits."""
    from planets_agents.compiling import compile_game
    from planets_agents.jobs import open_runner

    games = list(dict.fromkeys(find_game(name)[0] for name in names or game_ids()))
    lines = []
    with open_runner(workers) as runner, progress_bar("games", len(games)) as bar:
        for game, agents in zip(games, runner.map(compile_game, games), strict=True):
            lines.append(f"{game} is compiled, with {', '.join(agents)}.")
            bar.advance(1)
    print(*lines, sep="\n")
