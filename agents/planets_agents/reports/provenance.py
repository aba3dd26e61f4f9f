"""What a reader needs to repeat a result."""

import json
import platform

import numba
import numpy as np

from planets_env import Ruleset, __version__, ruleset


def versions() -> dict[str, str]:
    """The software that played the games."""
    return {
        "planets-env": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "numba": numba.__version__,
    }


def describe_game(rules: Ruleset) -> str:
    """The game, its player count and the options that differ from the defaults, in a line."""
    defaults = ruleset(rules.id).rules
    changed = [
        f"{key}={'custom' if isinstance(value, dict | list) else json.dumps(value)}"
        for key, value in rules.rules.items()
        if key != "players" and value != defaults[key]
    ]
    return ", ".join([rules.id, f"{rules.players} players", *changed])
