"""What a game supplies to the core."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planets_env.core.engine.batch_kernels import BatchKernels, build_batch_kernels
from planets_env.core.engine.compiler import ENGINE_DIGEST, digest
from planets_env.core.engine.game_kernels import GameKernels, build_game_kernels
from planets_env.core.engine.play import Rules
from planets_env.core.engine.state import BaseState
from planets_env.core.engine.structs import Features
from planets_env.core.events import EventForms
from planets_env.core.options import BaseOptions

if TYPE_CHECKING:
    from planets_env.core.position import BasePosition
    from planets_env.core.view import View

_NEVER_COMPILED = ("text", "drawing")


def source_digest(folder: Path) -> str:
    """Fingerprint the engine and all of a game's folder that could reach compiled code."""
    sources = (
        path
        for path in folder.rglob("*.py")
        if Path(path.relative_to(folder).parts[0]).stem not in _NEVER_COMPILED
    )
    return digest(sources, ENGINE_DIGEST)


@dataclass(frozen=True, eq=False)
class Engine:
    """A state, the rules that run on it, and the features they write. Modes of a game share one."""

    name: str
    sources: str
    """The `source_digest` of the game's folder."""
    state: type[BaseState]
    rules: Rules
    action_count: int
    observation: type[Features]
    graph: type[Features]
    """Follows the observation under `observe_graph=True`."""
    secrets: type[Features]
    """Follows the observation in `state()`."""

    @cached_property
    def game_kernels(self) -> GameKernels:
        return build_game_kernels(
            self.name, self.sources, self.state, self.rules, self.action_count
        )

    @cached_property
    def batch_kernels(self) -> BatchKernels:
        return build_batch_kernels(
            self.name, self.sources, self.state, self.rules, self.action_count
        )


@dataclass(frozen=True, eq=False)
class GameSpec:
    """One playable game. Its functions take the game's own kinds of options and state."""

    engine: Engine
    options: type[BaseOptions]
    view: "type[View]"
    position: "type[BasePosition]"
    worlds: Callable[[Any], Sequence[Any]]
    """The sets of components that the options allow. Each game is dealt on one of them."""
    prepare: Callable[[Any, Any, Any], None]
    """Write the options and one world into a blank state, which becomes a template."""
    action_names: Callable[[Any], tuple[str, ...]]
    """Name the action ids, given a world. All worlds of one ruleset must give the same names."""
    event_forms: Callable[[Any], EventForms]
    """Say how to decode events, given a world."""
    restore: Callable[[Any], None]
    """Check a state from outside with `require`, and rebuild the fields that are not saved."""
