"""Reads a model that Stable-Baselines3 saved, without running its pickles."""

import base64
import io
import pickle
import pickletools
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box
from stable_baselines3.common.torch_layers import FlattenExtractor

from planets_agents.policies.files import Header
from planets_env import InvalidInput, ruleset
from planets_env.core.registry import game_ids
from planets_env.envs.menu import count_with_menu
from planets_env.kit import Array
from planets_env.utils.checks import validated
from planets_env.utils.files import parse_json
from planets_training.sb3.mlp_weights import ACTIVATIONS, MLP_POLICIES, actor_layers
from planets_training.sb3.traces import could_come_from

# `weights_only` could run code before 2.6 (CVE-2025-32434) and corrupt memory before 2.10
# (CVE-2026-24747).
_SAFE_TORCH = "2.10"
_MAX_MEMBER_BYTES = 2**30
_MLP_MODULES = [each.__module__ for each in MLP_POLICIES] + ["planets_training.lean"]
"""The last is in the models that release 0.1.0 saved."""


def read_sb3_zip(path: Path, unwrapped: bool = False) -> tuple[Header, dict[str, Array]]:
    """Rebuild the MLP in a saved model from its JSON and its bare weights, running no pickle.

    `unwrapped` vouches that no wrapper changed its observations, where the file cannot tell.
    """
    if torch.__version__ < _SAFE_TORCH:  # It compares as a version, not as text.
        raise InvalidInput(
            f"{path}: torch {torch.__version__} cannot read a .zip safely (CVE-2026-24747). "
            f'Run: pip install "torch>={_SAFE_TORCH}"'
        )
    try:
        with zipfile.ZipFile(path) as archive:
            data = parse_json(_member(archive, "data"), f"{path}: data")
            content = io.BytesIO(_member(archive, "policy.pth"))
        settings = {"activation_fn": str(torch.nn.Tanh), **data.get("policy_kwargs", {})}
        obstacle = _network_obstacle(data, settings) or _observation_obstacle(data, unwrapped)
        weights = None if obstacle else torch.load(content, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise InvalidInput(f"{path}: policy.pth holds more than weights, or is damaged.") from None
    except (
        zipfile.BadZipFile, zlib.error, OSError, EOFError, LookupError, RuntimeError, TypeError,
        ValueError, AttributeError,
    ) as error:  # fmt: skip
        cause = f"is not a whole Stable-Baselines3 model: {error!s:.200}"
        raise InvalidInput(f"{path}: {cause}") from None
    if obstacle:
        raise InvalidInput(
            f"{path}: cannot be rebuilt without unpickling it: {obstacle}. If you trust it, load "
            "it with its env and wrappers, and use planets_training.as_agent(model)."
        )
    activation = ACTIVATIONS[settings["activation_fn"]]
    header = {"game": None, "layout": None, "network": "mlp", "activation": activation}
    return validated(Header, header, str(path)), actor_layers(str(path), weights)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > _MAX_MEMBER_BYTES:
        raise ValueError(f"{name} is larger than {_MAX_MEMBER_BYTES >> 20} MiB")
    return archive.read(name)


def _network_obstacle(data: Any, settings: dict[str, Any]) -> str | None:
    module = data["policy_class"]["__module__"]
    if module not in _MLP_MODULES:
        return f"its policy comes from {module!r:.80}"
    actions = int(data["action_space"]["n"])
    with_menus = (game for game in map(ruleset, game_ids()) if game.spec.menu)
    if any(count_with_menu(game) == actions for game in with_menus):
        return "it chooses among whole offers"
    if data.get("play_temperature") is not None:
        return "it plays at another temperature than its weights have"
    if settings.get("features_extractor_class", str(FlattenExtractor)) != str(FlattenExtractor):
        return "it has a features extractor of its own"
    if settings["activation_fn"] not in ACTIVATIONS:
        known = ", ".join(ACTIVATIONS.values())
        return f"it uses the activation {settings['activation_fn']!s:.80}, not one of {known}"
    return None


def _observation_obstacle(data: Any, unwrapped: bool) -> str | None:
    """A file names no wrappers, but its space and its last observations give most of them away."""
    space = data["observation_space"]
    if (
        space[":type:"] != str(Box)
        or space["dtype"] not in ("float32", "float64")
        or (_bounds(space, "low"), _bounds(space, "high")) != ({0}, {1})
    ):
        return "its observation space is not the envs' own, of floats from 0 to 1"
    normalized, last = data.get("_last_original_obs") is not None, data.get("_last_obs")
    if last is not None:
        rows = _numbers(last, space["dtype"]).reshape(-1, *space["_shape"])
        actions = int(data["action_space"]["n"])
        games = (game for game in map(ruleset, game_ids()) if game.action_count == actions)
        if any(could_come_from(rows, game) for game in games):
            return None
    if normalized:
        return "it was trained under VecNormalize, whose statistics the file does not hold"
    if unwrapped or not data["num_timesteps"]:
        return None
    doubt = "it holds no observations" if last is None else "its observations are not a game's own"
    return f"{doubt}, so a wrapper may have changed them. If none did, name it FILE:unwrapped=true"


def _bounds(space: Any, side: str) -> set[float]:
    text = space.get(f"{side}_repr") or space[side]
    return {float(number) for number in re.findall(r"-?(?:inf|\d[\d.]*(?:e[+-]\d+)?)", text)}


def _numbers(array: Any, dtype: str) -> Array:
    """The content of a pickled array. `pickletools` lists a pickle's parts, and runs none."""
    parts = pickletools.genops(base64.b64decode(array[":serialized:"]))
    blocks = (part for _, part, _ in parts if isinstance(part, bytes | bytearray))
    return np.frombuffer(max(blocks, key=len), dtype)
