"""What a reader needs to repeat a result."""

import hashlib
import json
import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import numpy as np

from planets_env import Ruleset, __version__, ruleset
from planets_env.utils.exact import same_in_order, with_exact


def versions() -> dict[str, str]:
    """The software that played the games."""
    return {
        "planets-env": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "numba": version("numba"),
    }


def changed_rules(rules: Ruleset) -> dict[str, Any]:
    """The options that differ from the game's defaults."""
    usual = ruleset(rules.id).rules
    return {key: own for key, own in rules.rules.items() if not same_in_order(own, usual.get(key))}


def describe_game(rules: Ruleset) -> str:
    """The game, its player count and the options that differ from the defaults, in a line."""
    changed = {key: value for key, value in changed_rules(rules).items() if key != "players"}
    return ", ".join([rules.id, f"{rules.players} players", *_spell(rules, changed)])


def origin(rules: Ruleset, seed: int, critic: str | None = None) -> dict[str, Any]:
    """The columns that end each row of a CSV file."""
    return {
        **({"critic": critic} if critic else {}),
        "game": rules.id,
        "rules": " ".join(_spell(rules, rules.rules)),
        "seed": seed,
        "versions": spell_versions(versions()),
    }


def result_document(
    kind: str, figures: dict[str, Any], rules: Ruleset, seed: int
) -> dict[str, Any]:
    """A result as JSON data: its figures, then where they come from."""
    source = {
        "game": rules.id,
        "rules": rules.rules,
        "seed": seed,
        "versions": versions(),
        "format": f"planets-{kind}",
        "version": 2,
    }
    return with_exact(figures | source)


def small_print(rules: Ruleset) -> list[str]:
    """Every option and every version, as sentences."""
    return [
        f"Rules: {', '.join(_spell(rules, rules.rules))}.",
        f"Versions: {spell_versions(versions())}.",
    ]


def spell_versions(software: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in software.items())


def fingerprint(data: bytes) -> str:
    """A short hash, to tell contents apart."""
    return f"sha256:{hashlib.sha256(data).hexdigest()[:16]}"


def _spell(rules: Ruleset, options: Mapping[str, Any]) -> list[str]:
    """`key=value` for each. A board or universe is too long, so it is named or hashed."""
    changed, pairs = changed_rules(rules), []
    for key, value in options.items():
        text = json.dumps(value)
        if isinstance(value, dict | list):
            text = fingerprint(text.encode()) if key in changed else "default"
        pairs.append(f"{key}={text}")
    return pairs
