"""All that agents know of particular games: one folder for each engine, behind `knowledge_of`."""

from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from planets_agents._games.knowledge import Knowledge
from planets_env import Ruleset
from planets_env.kit import Engine, rule

_FOLDERS = ("space_pirates", "mission_planets")
_PACKAGES = {folder: folder for folder in _FOLDERS} | {"mission_planets_v1": "mission_planets.v1"}
"""By the engine's name."""


@cache
def knowledge_of(engine: Engine) -> Knowledge:
    """Of a game from outside, agents know only the heuristic that it may bring."""
    if (heuristic := engine.heuristic) is not None:

        @rule
        def choose(state: Any, skills: int) -> int:
            return heuristic(state)

        return Knowledge(greedy=choose)
    if engine.name not in _PACKAGES:
        return Knowledge()
    knowledge: Knowledge = import_module(f"{__name__}.{_PACKAGES[engine.name]}").KNOWLEDGE
    return knowledge


def shipped_policy(agent_id: str, ruleset: Ruleset) -> Path | None:
    """The file with an agent's weights for a game, if one ships."""
    folder, names = knowledge_of(ruleset.engine).folder, (ruleset.id, ruleset.name)
    files = [folder / agent_id / f"{name}.safetensors" for name in names if folder]
    return next((file for file in files if file.exists()), None)


def component_readers() -> list[ModuleType]:
    """The `components` of every folder."""
    return [import_module(f"{__name__}.{name}.components") for name in _FOLDERS]
