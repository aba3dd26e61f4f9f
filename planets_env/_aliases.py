"""Keeps programs working that import from where release 0.1.0 had things. New code uses `kit`."""

import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from planets_env._util.errors import InvalidInput
from planets_env.core.definition import components, spec
from planets_env.core.engine import rules

_Rule = Callable[..., Any]

_MOVED = {
    "core.actions": ["core.definition.actions"],
    "core.agents": ["_players.finding"],
    "core.checks": ["_util.checks"],
    "core.components": ["core.definition.components"],
    "core.engine.compiler": ["core.engine._numba.compiler"],
    "core.engine.native": ["core.engine._numba.native"],
    "core.engine.templates": ["core.engine._numba.templates"],
    "core.engine.vectors": ["core.engine._numba.vectors"],
    "core.errors": ["_util.errors"],
    "core.events": ["core.definition.events"],
    "core.files": ["_util.files"],
    "core.integrity": ["core.definition.integrity"],
    "core.layout": ["core.definition.layout"],
    "core.options": ["core.definition.options"],
    "core.spec": ["core.definition.spec"],
    "core.text": ["core.definition.words", "core.wording"],
}


class Rules(rules.Rules):
    """`sample_hidden` was called `imagine`."""

    __slots__ = ()

    def __new__(
        cls, deal: _Rule, apply: _Rule, allow_actions: _Rule, finish: _Rule, score: _Rule,
        observe: _Rule, expose: _Rule, conceal: _Rule, imagine: _Rule,
    ) -> Self:  # fmt: skip
        listed = deal, apply, allow_actions, finish, score, observe, expose, conceal, imagine
        return super().__new__(cls, *listed)

    @property
    def imagine(self) -> _Rule:
        return self.sample_hidden


class Engine(spec.Engine):
    """It took a digest of its `sources`, which each kernel now works out for itself."""

    def __init__(
        self, name: str, sources: str, state: Any, rules: Any, action_count: int,
        observation: Any, graph: Any, secrets: Any,
    ) -> None:  # fmt: skip
        super().__init__(name, state, rules, action_count, observation, graph, secrets)
        vars(self)["sources"] = sources

    def check_reroll(self) -> None:
        raise InvalidInput(
            f"{self.name} cannot be rerolled: build its Engine from planets_env.kit, with a "
            "`reshuffle` rule for what lies face down."
        )


def source_digest(folder: Path) -> str:
    return ""


_CHANGED: dict[str, dict[str, Any]] = {
    "core.components": {"read_typed": components.read_user_file},
    "core.engine.play": {"Rules": Rules},
    "core.spec": {"Engine": Engine, "source_digest": source_digest},
}


def install() -> None:
    for old, homes in _MOVED.items():
        alias = sys.modules[f"planets_env.{old}"] = ModuleType(f"planets_env.{old}")
        for home in homes:
            names = vars(import_module(f"planets_env.{home}"))
            vars(alias).update({name: x for name, x in names.items() if not name.startswith("_")})
        parent, _, child = alias.__name__.rpartition(".")
        setattr(sys.modules[parent], child, alias)
    for old, names in _CHANGED.items():
        vars(sys.modules[f"planets_env.{old}"]).update(names)
