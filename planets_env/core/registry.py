"""Games by name and version."""

import re
from contextlib import suppress
from importlib.metadata import entry_points
from pkgutil import resolve_name

from planets_env.core.definition.spec import GameSpec
from planets_env.core.engine.state import MAX_SEATS
from planets_env.utils.errors import InvalidInput, unknown

_SPECS: dict[str, GameSpec | str] = {}


def add_game(game_id: str, spec: GameSpec | str) -> None:
    """Make a game known by name. Users call `planets_env.register_game`, which adds its envs."""
    if not isinstance(game_id, str) or not re.fullmatch(r"\w+-v\d+", game_id):
        raise InvalidInput(f"A game id looks like 'my_game-v0', not {game_id!r}.")
    if _SPECS.get(game_id, spec) != spec:
        raise InvalidInput(f"The game {game_id!r} is registered already.")
    if not isinstance(spec, GameSpec | str):
        raise InvalidInput(f"A game is a GameSpec or the 'module:name' of one, not {spec!r}.")
    _SPECS[game_id] = spec


def installed_games() -> list[tuple[str, str]]:
    """The id and `module:name` of each game that a package offers. None of them is imported."""
    offered = entry_points(group="planets_env.games")
    return sorted({(versioned(entry.name), entry.value) for entry in offered})


def registered_games() -> dict[str, GameSpec | str]:
    """Each game as it was given to `add_game`."""
    return dict(_SPECS)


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
    return game_id, _load(game_id, spec) if isinstance(spec, str) else spec


def player_counts(name: str) -> list[int]:
    """The numbers of seats that a game allows, with its other options at their defaults."""
    options, counts = find_game(name)[1].options, []
    for players in range(2, MAX_SEATS + 1):
        with suppress(ValueError):
            counts.append(options.model_validate({"players": players}).players)
    return counts


def _load(game_id: str, path: str) -> GameSpec:
    failure = f"The game {game_id!r} cannot be loaded from {path!r}"
    try:
        spec = resolve_name(path)
    except Exception as error:  # Importing runs another package's code, which may raise anything.
        raise InvalidInput(f"{failure}: {type(error).__name__}: {error}") from error
    if not isinstance(spec, GameSpec):
        raise InvalidInput(f"{failure}: that is a {type(spec).__name__}, not a GameSpec.")
    return spec
