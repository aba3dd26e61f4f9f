"""The `greedy` bot, the reference opponent.

Its choices are frozen as `greedy-v0` and `greedy-v1`: published results depend on them. Improve it
under a new version only.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planets_agents.knowledge import knowledge_of
from planets_agents.knowledge.skills import BARGAINING, Skill
from planets_agents.seeded import CompiledAgent
from planets_env import Batch, DeviceArray, InvalidInput, Ruleset, Views
from planets_env.kit import Array, DeviceKernel, Engine, derive, expect, kernel, random_legal, rule
from planets_env.utils.checks import integers, real

ALWAYS = 2**31
"""The `slip_threshold` at which every move is random."""
_NO_SLIPS = np.zeros(0, np.int64), np.zeros(0, np.int64)


class GreedyBot(CompiledAgent):
    """A heuristic with no search. It is deterministic unless it slips.

    Args:
        powers: Use treasures' powers, Bangs included (Space Pirates).
        bridges: Cross rope bridges (advanced Space Pirates).
        space_cards: Play space cards, fuel included (Mission Planets).
        trade: Make and accept offers (Mission Planets).
        slips: The share of its moves that it plays at random, as `random` would from its seed.
    """

    name = "greedy"
    reads_events = False
    skills = 0
    slips = 0.0

    def __init__(
        self,
        powers: bool = True,
        bridges: bool = True,
        space_cards: bool = True,
        trade: bool = True,
        slips: float = 0.0,
    ) -> None:
        self.slips = real("greedy: slips", slips, 0, 1)
        for skill, enabled in zip(Skill, (powers, bridges, space_cards, trade), strict=True):
            if not isinstance(enabled, bool):
                raise InvalidInput(f"greedy: {skill.label} is true or false, not {enabled!r}.")
            self.skills |= enabled << skill

    def bind(self, ruleset: Ruleset) -> None:
        """Refuse a game that it has no rule for."""
        greedy_rule(ruleset.engine)
        no_views = Views([ruleset], ruleset.templates[:0].copy())
        expect(_kernel(ruleset.engine), lambda: act_greedily(no_views, self.skills, *_NO_SLIPS))

    def act_views(self, views: Views, seeds: Array) -> Array:
        return act_greedily(views, self.skills, *self._slipping(seeds, len(views)))

    def act_on_device(self, batch: Batch, slots: ArrayLike | None = None, seeds: Any = None) -> Any:
        """Choose in all of a batch's slots or in some. The actions are where its arrays are."""
        if not isinstance(batch.to_act, DeviceArray):
            return self.act_views(batch.views(slots), seeds)
        states, device = batch.known_states(slots), batch.to_act.device
        actions = DeviceArray.empty(device, len(states), np.int64)
        choose, slipping = _device_kernel(batch.ruleset.engine), self._slipping(seeds, len(states))
        choose(device, len(states), states, self.skills, *slipping, actions)
        return actions

    def _slipping(self, seeds: Any, rows: int) -> tuple[Array, Array]:
        """Each row's `slip_threshold` and seed. A bot that never slips needs neither."""
        if not self.slips:
            return _NO_SLIPS
        return slip_threshold(np.full(rows, self.slips)), integers("seeds", seeds, rows)


class GreedyV1(GreedyBot):
    """Plays as `GreedyBot` does and takes its settings, but is harder to exploit in trade."""

    name = "greedy-v1"
    skills = 1 << BARGAINING


def greedy_rule(engine: Engine) -> Callable[[Any, int], int]:
    """The bot's choice as a compiled rule of a state and a set of skills."""
    if (choose := knowledge_of(engine).greedy) is None:
        raise InvalidInput(
            f"greedy cannot play {engine.name}, which brings no heuristic. "
            "Use random, search or an agent of your own."
        )
    return choose


def slip_threshold(slips: Array) -> Array:
    """Shares of random moves as the whole numbers that `does_slip` takes."""
    thresholds: Array = np.round(slips * ALWAYS).astype(np.int64)
    return thresholds


@rule
def does_slip(threshold: int, seed: int) -> bool:
    """Whether the decision with a seed is left to chance."""
    return derive(seed, 0) >> 32 < threshold


def act_greedily(views: Views, skills: int, thresholds: Array, seeds: Array) -> Array:
    """The bot's action in each view. With no `thresholds`, it slips nowhere."""
    actions = np.empty(len(views), np.int64)
    _kernel(views.ruleset.engine)(views.states, skills, thresholds, seeds, actions)
    return actions


def _row_rule(engine: Engine) -> Callable[..., None]:
    state_type, choose = engine.state, greedy_rule(engine)

    @rule
    def choose_in_row(
        row: int, states: Array, skills: int, thresholds: Array, seeds: Array, actions: Array
    ) -> None:
        state = state_type(states[row])
        if len(thresholds) and does_slip(thresholds[row], seeds[row]):
            actions[row] = random_legal(state.legal, seeds[row])
        else:
            actions[row] = choose(state, skills)

    return choose_in_row


@cache
def _kernel(engine: Engine) -> Callable[..., None]:
    choose_in_row = _row_rule(engine)

    def choose_greedily(
        states: Array, skills: int, thresholds: Array, seeds: Array, actions: Array
    ) -> None:
        for row in range(len(states)):
            choose_in_row(row, states, skills, thresholds, seeds, actions)

    return kernel(choose_greedily, engine.name)


@cache
def _device_kernel(engine: Engine) -> DeviceKernel:
    return DeviceKernel(_row_rule(engine), engine.name)
