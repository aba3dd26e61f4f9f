"""Values the position that each action leads to, with the engine's rules and a seat network."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from planets_agents.knowledge import knowledge_of
from planets_agents.knowledge.seat_network import (
    MOST_FEATURES,
    Activations,
    Cache,
    Weights,
    encode,
    share_out,
    slot_of,
    value_head,
)
from planets_agents.policies.kernels import gumbel
from planets_agents.policies.successor_values import successor_rules
from planets_env import Ruleset
from planets_env.kit import (
    MAX_SEATS,
    Array,
    Engine,
    Successors,
    bit,
    copy,
    derive,
    fill,
    has,
    hash_row,
    hide_from,
    list_actions,
    lowest,
    rest,
    rule,
)
from planets_env.utils.threads import cache_per_thread

_MOST_OUTCOMES = 16
_ACTIONS_KEPT = 4096


class Manner(NamedTuple):
    """How one decision is made."""

    open_hands: bool
    """The secrets are read, and not erased first."""
    only_actions: bool
    """If it is no choice, or the thread has made it lately, it gets nothing but its action."""
    temperature: float
    """Above 0 the action is sampled, and at 0 it is the best."""
    seed: int


class ActionValues(NamedTuple):
    """A row for each decision. Chances have a column a seat."""

    values: Array
    """For each action, the deciding seat's chance, or -1 if it was not valued."""
    best: Array
    """The chances after the best action."""
    actions: Array
    played: Array
    """The chances after the chosen action."""
    features: Array
    """Each seat's after that action, unless the game ends or it has several cases. May be empty."""
    trading: Array
    """Whether a trade is open, so that the action only stands in for the step that is due."""

    @classmethod
    def blank(cls, ruleset: Ruleset, size: int, players: int, described: bool = False) -> Self:
        return cls(
            np.full((size, ruleset.action_count), -1, np.float32),
            np.zeros((size, players), np.float32),
            np.zeros(size, np.int64),
            np.zeros((size, players), np.float32),
            np.zeros((size if described else 0, players, MOST_FEATURES + 1), np.int16),
            np.zeros(size, bool),
        )


class Workspace(NamedTuple):
    """Two states, the candidate actions, and chances: weighted for each outcome, and in sum."""

    root: Array
    trial: Array
    actions: Array
    outcomes: Array
    chances: Array
    successors: Successors
    observation: Array
    known_actions: Cache
    """A third of the decisions in a search's playouts have been made before."""

    @classmethod
    @cache_per_thread
    def of(cls, ruleset: Ruleset) -> Self:
        return cls(
            root=np.zeros(ruleset.state_size, np.int8),
            trial=np.zeros(ruleset.state_size, np.int8),
            actions=np.zeros(ruleset.action_count, int),
            outcomes=np.zeros((_MOST_OUTCOMES, MAX_SEATS)),
            chances=np.zeros(MAX_SEATS),
            successors=Successors.of(ruleset.engine.state),
            observation=np.zeros(ruleset.observation.size, np.int8),
            known_actions=Cache.blank(_ACTIONS_KEPT, np.int64),
        )


@rule
def keep_chances(target: Array, chances: Array, players: int, factor: float) -> None:
    for seat in range(players):
        target[seat] = factor * chances[seat]


@rule
def _hash_position(cells: Array, weights: Weights, home: bool) -> int:
    hashed, width = int(home), len(weights.hash_factors)
    for start in range(0, len(cells), width):
        hashed = derive(hashed, hash_row(cells[start : start + width], weights.hash_factors))
    return hashed


@rule
def _one_case(state: Any, action: int) -> int:
    return 1


@rule
def _always(action: int) -> bool:
    return True


@rule
def _never(state: Any) -> bool:
    return False


def _case_rule(engine: Engine) -> Callable[..., None]:
    """The rule that puts an action's value into the workspace's `chances`, by the game's cases."""
    game: Any = knowledge_of(engine).afterstates
    count_cases, weigh_case, play_case, changes_rivals = game.cases
    describe = game.describe
    state_type, busy_size = engine.state, engine.state.busy_size

    @rule
    def value_action(
        weights: Weights,
        activations: Activations,
        workspace: Workspace,
        action: int,
        home: bool,
        stale: bool,
    ) -> None:
        """Unless `stale`, the activations hold the rivals' codes for the root."""
        root, trial = state_type(workspace.root), state_type(workspace.trial)
        seat, players, met = root.to_act, root.players, 0
        for case in range(count_cases(root, action)):
            outcome, probability = weigh_case(root, action, case)
            if probability == 0:
                continue
            copy(workspace.trial[:busy_size], workspace.root)
            moment = play_case(trial, action, case)
            for other in range(players):
                if stale or other == seat:
                    describe(trial, other, moment, home, activations.features[other])
                    encode(weights, activations, other)
            stale = changes_rivals(action)
            if trial.done:
                share_out(trial, activations.chances)
            else:
                value_head(weights, activations, players)
            if (
                not has(met, outcome)
                or probability * activations.chances[seat] > workspace.outcomes[outcome, seat]
            ):
                keep_chances(workspace.outcomes[outcome], activations.chances, players, probability)
            met |= bit(outcome)
        fill(workspace.chances, 0)
        while met:
            for other in range(players):
                workspace.chances[other] += workspace.outcomes[lowest(met), other]
            met = rest(met)

    return value_action


@cache
def decision_rule(engine: Engine) -> Callable[..., None]:
    """The rule that fills in one row of `ActionValues`, for the game in the workspace's root."""
    game: Any = knowledge_of(engine).afterstates
    state_type, conceal = engine.state, engine.rules.conceal
    is_trading = knowledge_of(engine).is_trading or _never
    if game.cases:
        count_cases, changes_rivals = game.cases.count_cases, game.cases.changes_rivals
        value_action = _case_rule(engine)
    else:
        count_cases, changes_rivals = _one_case, _always
        value_action, _ = successor_rules(engine)

    @rule
    def list_candidates(root: Any, actions: Array) -> int:
        """The legal actions that can be valued, which offers cannot."""
        found = 0
        for number in range(list_actions(root.legal, actions)):
            if count_cases(root, actions[number]):
                actions[found] = actions[number]
                found += 1
        return found

    @rule
    def decide(
        weights: Weights,
        activations: Activations,
        workspace: Workspace,
        candidates: int,
        home: bool,
        manner: Manner,
        valued: ActionValues,
        index: int,
    ) -> None:
        """Value so many of the workspace's first actions."""
        root, trial = state_type(workspace.root), state_type(workspace.trial)
        seat, players, stale = root.to_act, root.players, True
        copy(workspace.trial, workspace.root)
        best, leading = -1.0, -math.inf  # Without the noise, and with it.
        for number in range(candidates):
            action = workspace.actions[number]
            value_action(
                weights, activations, workspace, action, home, stale or changes_rivals(action)
            )
            stale = changes_rivals(action) or trial.done != 0
            value = workspace.chances[seat]
            valued.values[index, action] = value
            if value > best:
                best = value
                keep_chances(valued.best[index], workspace.chances, players, 1.0)
            if manner.temperature:
                value += manner.temperature * gumbel(manner.seed, action)
            if value > leading:
                leading = value
                valued.actions[index] = action
                keep_chances(valued.played[index], workspace.chances, players, 1.0)
                if len(valued.features):
                    copy(valued.features[index, :players], activations.features)
                    if count_cases(root, action) > 1 or trial.done:
                        valued.features[index, 0, 0] = 0  # A count of zero: no features.

    @rule
    def assess_root(
        weights: Weights,
        activations: Activations,
        workspace: Workspace,
        home: bool,
        manner: Manner,
        valued: ActionValues,
        index: int,
    ) -> None:
        root, known = state_type(workspace.root), workspace.known_actions
        root.narrating, only_actions = 0, manner.only_actions
        if not manner.open_hands:
            hide_from(root, root.to_act, conceal)
        valued.trading[index] = is_trading(root)
        candidates = list_candidates(root, workspace.actions)
        if only_actions and candidates == 1:
            valued.actions[index] = workspace.actions[0]
            return
        hashed = _hash_position(workspace.root, weights, home) if only_actions else 0
        slot = slot_of(known, hashed)
        if only_actions and known.hashes[slot] == hashed:
            valued.actions[index] = known.results[slot]
            return
        decide(weights, activations, workspace, candidates, home, manner, valued, index)
        known.hashes[slot], known.results[slot] = hashed, valued.actions[index]

    return assess_root
