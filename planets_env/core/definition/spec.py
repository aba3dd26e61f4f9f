"""What a game supplies to the core."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from planets_env.core.definition.events import EventForms
from planets_env.core.definition.integrity import check_turn
from planets_env.core.definition.options import BaseOptions
from planets_env.core.engine._numba.fingerprints import names_used
from planets_env.core.engine.batch_kernels import BatchKernels, build_batch_kernels
from planets_env.core.engine.chance_kernels import ChanceKernels, build_chance_kernels
from planets_env.core.engine.dice import DIE_FACES
from planets_env.core.engine.game_kernels import GameKernels, build_game_kernels
from planets_env.core.engine.gpu.batch_kernels import DeviceKernels
from planets_env.core.engine.previews import observe_with_previews
from planets_env.core.engine.rules import Rules
from planets_env.core.engine.state import BaseState
from planets_env.core.engine.structs import Features
from planets_env.core.engine.successors import Successors
from planets_env.utils.arrays import Array


class NoFeatures(Features):
    """For a game that has no map, or hides nothing."""


@dataclass(frozen=True, eq=False)
class Engine:
    """A state, the rules that run on it, and the features they write. Modes of a game share one."""

    name: str
    state: type[BaseState]
    rules: Rules
    action_count: int
    observation: type[Features]
    graph: type[Features] = NoFeatures
    """Follows the observation under `observe_graph=True`."""
    secrets: type[Features] = NoFeatures
    """Follows the observation in `state()`."""
    heuristic: Callable[[Any], int] | None = None
    """A rule that picks a good legal action from what the seat to act knows, and changes nothing.

    `greedy` plays it, and `search` uses it for its playouts.
    """
    max_payoff: float = 1.0
    """No seat's `payoff` lies further from zero."""
    perfect_recall: bool = False
    """Whether a seat's observation at a decision tells all that it has seen and done so far."""
    memory_fields: tuple[str, ...] = ()
    """Fields that only note who has seen what. No move depends on them, so a solver skips them."""
    previews: type[Features] = NoFeatures
    """What `Rules.preview` writes. Follows the observation and graph under `observe_previews`."""

    @cached_property
    def with_previews(self) -> "Engine":
        """The same engine, whose kernels append the previews to what they observe."""
        assert self.rules.preview
        sizes = self.observation.size, self.graph.size
        observe = observe_with_previews(self.rules.observe, self.rules.preview, *sizes)
        return replace(self, rules=self.rules._replace(observe=observe))

    @cached_property
    def game_kernels(self) -> GameKernels:
        return build_game_kernels(self.name, self.state, self.rules, self.action_count)

    @cached_property
    def chance_kernels(self) -> ChanceKernels:
        return build_chance_kernels(self.name, self.state, self.rules)

    @property
    def list_successors(self) -> Callable[[Successors, Array, int], int]:
        """`Game.successors` as a rule, of a `Successors`, a state's bytes and a legal action.

        It returns how many it has listed, or `TOO_MANY`.
        """
        return self.chance_kernels.list_successors

    @cached_property
    def counts_time(self) -> bool:
        """Whether the game's own rules use the number of rounds or turns, beside the cap."""
        rules, clock = self.rules, {"round", "turns", "max_rounds"}
        return any(
            names & clock and not function.__module__.startswith("planets_env.core.")
            for entry in (rules.deal, rules.apply, rules.allow_actions, rules.payoff)
            for function, names in names_used(entry).items()
        )

    @cached_property
    def batch_kernels(self) -> BatchKernels:
        return build_batch_kernels(self.name, self.state, self.rules, self.action_count)

    @cached_property
    def device_kernels(self) -> DeviceKernels:
        return DeviceKernels(self.name, self.state, self.rules, self.action_count)


@dataclass(frozen=True, eq=False)
class MenuSpec:
    """Compound actions that an env lists after the game's own, under `whole_offers=True`."""

    size: int
    most_steps: int
    replaces: Sequence[int]
    """The ids that begin one, and are masked."""
    features: type[Features]
    fill: Callable[[Any, Array, Array], None]
    """A rule that writes the features into a zeroed row, and each place's steps into another.

    It reads only what the seat to act knows. No step but the last may pay or pass the move.
    """
    read: Callable[[Mapping[str, Array], int, Any], Any]
    """From the named features, a place and the view to a `CompoundAction`."""


@dataclass(frozen=True, eq=False)
class GameSpec:
    """One playable game. Its functions take the game's own kinds of options and state."""

    engine: Engine
    options: type[BaseOptions] = BaseOptions
    view: type[Any] | None = None
    """A subclass of `View` with named facts, words of its own or a picture."""
    position: type[Any] | None = None
    """A subclass of `BasePosition`, for `Game.from_position`."""
    worlds: Callable[[Any], Sequence[Any]] = lambda options: [None]
    """The sets of components that the options allow. Each game is dealt on one of them."""
    prepare: Callable[[Any, Any, Any], None] = lambda state, options, world: None
    """Write the options and one world into a blank state, which becomes a template."""
    action_names: Callable[[Any], tuple[str, ...]] = lambda world: ()
    """Name the action ids, given a world. An id whose target it lacks is `kind:#n`."""
    event_forms: Callable[[Any], EventForms] = lambda world: {}
    """Say how to decode events, given a world."""
    restore: Callable[[Any], None] = lambda state: check_turn(state, DIE_FACES)
    """Check a state from outside with `require`, and rebuild the fields that are not saved."""
    menu: MenuSpec | None = None
