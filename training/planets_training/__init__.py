"""Self-play with Stable-Baselines3. Everything here needs the `train` extra."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from planets_training.callbacks import EvaluationCallback
    from planets_training.config import Config, make_config
    from planets_training.export import as_agent
    from planets_training.lean import LeanMlpPolicy, LeanRolloutBuffer
    from planets_training.ppo import SelfPlayPPO
    from planets_training.rollouts import SeatRollout
    from planets_training.run import load_run, train
    from planets_training.sb3_zip import read_sb3_zip
    from planets_training.scorer import ScorerPolicy
    from planets_training.seeds import train_seeds
    from planets_training.self_play import SelfPlayEnv, Step, self_play_env
    from planets_training.td import SelfPlayTD
    from planets_training.vec import PlanetsVecEnv, vec_env

__all__ = [
    "Config",
    "EvaluationCallback",
    "LeanMlpPolicy",
    "LeanRolloutBuffer",
    "PlanetsVecEnv",
    "ScorerPolicy",
    "SeatRollout",
    "SelfPlayEnv",
    "SelfPlayPPO",
    "SelfPlayTD",
    "Step",
    "as_agent",
    "load_run",
    "make_config",
    "read_sb3_zip",
    "self_play_env",
    "train",
    "train_seeds",
    "vec_env",
]

# Imported on first use, so that `planets-train --help` is quick and works without the extra.
_HOMES = {
    "Config": "config",
    "EvaluationCallback": "callbacks",
    "LeanMlpPolicy": "lean",
    "LeanRolloutBuffer": "lean",
    "PlanetsVecEnv": "vec",
    "ScorerPolicy": "scorer",
    "SeatRollout": "rollouts",
    "SelfPlayEnv": "self_play",
    "SelfPlayPPO": "ppo",
    "SelfPlayTD": "td",
    "Step": "self_play",
    "as_agent": "export",
    "load_run": "run",
    "make_config": "config",
    "read_sb3_zip": "sb3_zip",
    "self_play_env": "self_play",
    "train": "run",
    "train_seeds": "seeds",
    "vec_env": "vec",
}
_NEEDED = ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "matplotlib", "filelock")


def require_extra(feature: str) -> None:
    """Raise `MissingExtra` unless the `train` extra is installed."""
    if not all(find_spec(package) for package in _NEEDED):
        from planets_env import MissingExtra

        raise MissingExtra(feature, "train")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_extra("Reading a .zip model" if name == "read_sb3_zip" else f"{__name__}.{name}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
