"""From what earlier releases stored to the present layouts: configs, checkpoints and models."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from planets_env import InvalidInput
from planets_env.core.definition.components import as_keyword, unversioned
from planets_env.kit import Array, tidy_keys

MODEL_NAMES = {"_pays_wins": "pays_wins", "pull": "kl_coef", "slow_policy": "ema_policy"}
"""The attributes in a model's `.zip` that were renamed."""
_ARRAY_NAMES = {
    r"network\.": "policy/",
    r"optimizer\.": "policy.optimizer/",
    r"slow\.": "ema_policy/",
    r"(average|critic|critic_optimizer)\.": r"\1/",
    r"self\.(\d+)\.": r"snapshot.\1/",
    r"(worker\.\d+)\.carried\.": r"\1/rollout_buffer/",
    r"(worker\.\d+)\.": r"\1/",
}
"""Those in a checkpoint."""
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


def migrate_model(parts: dict[str, Any]) -> None:
    """Rename a saved model's attributes, or its parameters."""
    for old in parts.keys() & MODEL_NAMES:
        parts[MODEL_NAMES[old]] = parts.pop(old)


def migrate_checkpoint(header: dict[str, Any], arrays: dict[str, Array]) -> dict[str, Array]:
    """The arrays under their present names. The header is changed in place."""
    if header.get("version") == 1:  # It had one worker.
        header["env_seeds"] = [header.pop("env_seed", None)]
        arrays = {name if "." in name else f"worker.0.{name}": x for name, x in arrays.items()}
    if header.get("version") in (1, 2):
        header["snapshots"] = header.pop("past_selves", None)
        arrays = {_present_name(name): array for name, array in arrays.items()}
        arrays["temperature/value"] = np.array(header.pop("temperature", 0.0))
    return arrays


def _present_name(name: str) -> str:
    for pattern, present in _ARRAY_NAMES.items():
        if re.match(pattern, name):
            return re.sub(pattern, present, name, count=1)
    return name


def migrate_config(document: Any) -> list[dict[str, Any]]:
    """A config or a part of one, as changes. Once `ppo` held every algorithm's settings."""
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
        if table.get("algorithm") == "afterstate":  # It had one lambda, whatever is tuned now.
            table["learner"] = {"turn_lambda": None, **_part(table, "learner")}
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
