"""Games by name and version."""

import re
from pkgutil import resolve_name

from planets_env._util.errors import InvalidInput, unknown
from planets_env.core.definition.spec import GameSpec

_SPECS: dict[str, GameSpec | str] = {}


def add_game(game_id: str, spec: GameSpec | str) -> None:
    """Make a game known by name. Users call `planets_env.register_game`, which adds its envs."""
    if not re.fullmatch(r"\w+-v\d+", game_id):
        raise InvalidInput(f"A game id looks like 'my_game-v0', not {game_id!r}.")
    if game_id in _SPECS:
        raise InvalidInput(f"The game {game_id!r} is registered already.")
    _SPECS[game_id] = spec


def game_ids() -> tuple[str, ...]:
    """Every registered game, with its version."""
    return tuple(_SPECS)


def versioned(name: str) -> str:
    """A game's or bot's name with its version. A bare name means version 0, for good."""
    return name if re.search(r"-v\d+$", name) else f"{name}-v0"


def find_game(name: str) -> tuple[str, GameSpec]:
    """The id and the spec that a name stands for."""
    if not isinstance(name, str) or (game_id := versioned(name)) not in _SPECS:
        raise InvalidInput(unknown("game", name, (known.removesuffix("-v0") for known in _SPECS)))
    spec = _SPECS[game_id]
    return game_id, resolve_name(spec) if isinstance(spec, str) else spec
