"""Reading a board or a universe, and saying what is in it."""

import os
from pathlib import Path
from typing import Any

from planets_agents.knowledge import knowledge_of, world_files
from planets_agents.reports.formats import checked_suffix
from planets_env import Game, InvalidInput, Ruleset
from planets_env.core.definition.components import read_user_file
from planets_env.core.ruleset import make_ruleset
from planets_env.drawing.raster import to_png
from planets_env.utils.files import write_atomically


def ruleset_for(file: str | os.PathLike[str], rules: dict[str, Any]) -> Ruleset:
    """Check a file, as a universe or as a board, whichever its keys are more like."""
    data = read_user_file(file)
    keys = set(data) if isinstance(data, dict) else set()
    # Among kinds that know as many of its keys, the one with the fewest others is the closest.
    likeliest = max(world_files(), key=lambda kind: (len(keys & kind.keys), -len(kind.keys)))
    if not keys & likeliest.keys:
        raise InvalidInput(f"{file}: has none of the keys of a board or of a universe.")
    name, option = likeliest.game, likeliest.option
    if option in rules:
        raise InvalidInput(f"The {option} is the file that is being checked, so it is no rule.")
    return make_ruleset(name, {**rules, option: Path(file)})


def draw(game: Game, path: str | os.PathLike[str]) -> None:
    """Save a game as a spectator sees it, as `.svg` or `.png`."""
    suffix, svg = checked_suffix(path, (".svg", ".png")), game.spectate().svg()
    write_atomically(path, svg if suffix == ".svg" else to_png(svg))


def describe(game: Game) -> list[str]:
    """What a game's components amount to, and what is allowed but probably not meant."""
    kind = knowledge_of(game.ruleset.engine).world_file
    return kind.describe(game.spectate().world, game.ruleset) if kind else []
