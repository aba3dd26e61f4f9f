"""Reading a board or a universe, and saying what is in it."""

import os
from pathlib import Path
from typing import Any

from planets_agents._games import component_readers, knowledge_of
from planets_env import Game, InvalidInput, Ruleset
from planets_env._util.files import write_atomically
from planets_env.core.definition.components import read_user_file
from planets_env.core.ruleset import make_ruleset
from planets_env.drawing.raster import to_png


def ruleset_for(file: str | os.PathLike[str], rules: dict[str, Any]) -> Ruleset:
    """Check a file, as a universe or as a board, whichever its keys are more like."""
    data = read_user_file(file)
    keys = set(data) if isinstance(data, dict) else set()
    likeliest = max(component_readers(), key=lambda reader: len(keys & reader.KEYS))
    if not keys & likeliest.KEYS:
        raise InvalidInput(f"{file}: has none of the keys of a board or of a universe.")
    name, option = likeliest.GAME, likeliest.OPTION
    if option in rules:
        raise InvalidInput(f"The {option} is the file that is being checked, so it is no rule.")
    return make_ruleset(name, {**rules, option: Path(file)})


def draw(game: Game, path: str | os.PathLike[str]) -> None:
    """Save a game as a spectator sees it, as `.svg` or `.png`."""
    suffix, svg = Path(path).suffix.lower(), game.spectate().svg()
    if suffix not in (".svg", ".png"):
        raise InvalidInput(f"{path}: the name must end in .svg or .png.")
    write_atomically(path, svg if suffix == ".svg" else to_png(svg))


def describe(game: Game) -> list[str]:
    """What a game's components amount to, and what is allowed but probably not meant."""
    reader: Any = knowledge_of(game.ruleset.engine).components
    return list(reader.describe(game.spectate().world, game.ruleset))
