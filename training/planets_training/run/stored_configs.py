"""Configs in the layout of release 0.1.0, where `ppo` held every algorithm's settings."""

from collections.abc import Mapping
from typing import Any

from planets_env import InvalidInput
from planets_env.core.definition.components import as_keyword, unversioned
from planets_env.kit import tidy_keys

_VERSION_1 = {
    "algorithm": "ppo",
    "learner": {"optimizer": "adam"},
    "league": {"snapshots": 3, "snapshot_share": 1.0},
}
"""A config of version 1 means the trainer of its time."""
_MOVED = {
    ("ppo", "num_envs"): (None, "num_envs"),
    ("lookahead", "critic"): ("learner", "critic_arch"),
    ("lookahead", "pull"): ("learner", "kl_coef"),
    ("shaping", "lead"): ("learner", "lead"),
    ("league", "past_selves"): ("league", "snapshots"),
    ("league", "past_share"): ("league", "snapshot_share"),
}
_LOOKAHEAD_ONLY = "critic_arch", "kl_coef", "sharpness", "play_temperature"
_NEVER_READ = {
    "afterstate": ("gamma", "clip_range", "vf_coef", "lead", *_LOOKAHEAD_ONLY),
    "lookahead": ("clip_range", "lead"),
    "ppo": _LOOKAHEAD_ONLY,
}
"""A config that the trainer wrote lists these too."""
_WRITTEN_TABLES = {"game", "network", "ppo", "shaping", "league", "curriculum", "evaluation"}


class Written(dict[str, Any]):
    """A whole config that the trainer wrote. It opens even if some setting had no effect."""


def migrated(document: Any) -> list[dict[str, Any]]:
    """A config or a part of one, as changes in the present layout."""
    table = unversioned(document)
    if not isinstance(table, dict):
        raise InvalidInput(f"must be a table of settings, not {table!r:.60}.")
    is_first = tidy_keys(document).get("version") == 1
    is_whole = table.keys() >= _WRITTEN_TABLES
    table = {key: tidy_keys(value) for key, value in table.items()}
    _name_the_algorithm(table, "ppo" if is_first else None)
    _move_keys(table)
    if is_whole:
        for key in _NEVER_READ.get(table.get("algorithm", ""), ()):
            table.get("learner", {}).pop(key, None)
        table = Written(table)
    return [_VERSION_1, table] if is_first else [table]


def _name_the_algorithm(table: dict[str, Any], default: str | None) -> None:
    enabled = _part(table, "lookahead").pop("enabled", None)
    if enabled is None and default is None:
        return
    if not isinstance(enabled, bool | None):
        raise InvalidInput(f"lookahead.enabled is true or false, not {enabled!r:.60}.")
    algorithm = "lookahead" if enabled else "ppo"
    if as_keyword(_part(table, "network").get("kind")) == "afterstate":
        algorithm = "afterstate"
    if table.setdefault("algorithm", algorithm) != algorithm and enabled is not None:
        raise InvalidInput("give algorithm or lookahead.enabled, not both.")


def _move_keys(table: dict[str, Any]) -> None:
    moves = {
        (old, key): ("learner", key) for old in ("ppo", "lookahead") for key in _part(table, old)
    }
    for (old, old_key), (new, new_key) in (moves | _MOVED).items():
        if old_key in _part(table, old):
            target = table if new is None else table.setdefault(new, {})
            if not isinstance(target, dict) or new_key in target:
                raise InvalidInput(f"{old}.{old_key} is set twice: it is now called {new_key}.")
            target[new_key] = table[old].pop(old_key)
    table.pop("ppo", None)
    table.pop("lookahead", None)


def _part(table: Mapping[str, Any], name: str) -> dict[str, Any]:
    part = table.get(name, {})
    if not isinstance(part, dict):
        raise InvalidInput(f"{name} must be a table of settings, not {part!r:.60}.")
    return part
