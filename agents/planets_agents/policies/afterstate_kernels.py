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
    Appraiser,
    Weights,
    encode,
    share_out,
    value_head,
)
from planets_agents.policies.kernels import gumbel
from planets_agents.policies.successor_values import successor_rules
from planets_env import Ruleset
from planets_env.kit import (
    MAX_SEATS,
    NO_ACTION,
    Array,
    Engine,
    Successors,
    bit,
    copy,
    derive,
    fill,
    has,
    hide_from,
    kernel,
    list_actions,
    lowest,
    refresh_legal,
    rest,
    rule,
)

_MOST_OUTCOMES = 16


class Decisions(NamedTuple):
    """A cell for each decision, which is in one of the `rows` of some states."""

    rows: Array
    seeds: Array
    open_hands: Array
    """Where the secrets are read, and not erased first."""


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

    @classmethod
    def blank(cls, ruleset: Ruleset, size: int, players: int, described: bool = False) -> Self:
        return cls(
            np.full((size, ruleset.action_count), -1, np.float32),
            np.zeros((size, players), np.float32),
            np.zeros(size, np.int64),
            np.zeros((size, players), np.float32),
            np.zeros((size if described else 0, players, MOST_FEATURES + 1), np.int16),
        )


class Workspace(NamedTuple):
    """Two states, the legal actions, and chances: weighted for each outcome, and in sum."""

    root: Array
    trial: Array
    actions: Array
    outcomes: Array
    chances: Array
    successors: Successors
    observation: Array

    @classmethod
    def of(cls, ruleset: Ruleset) -> Self:
        return cls(
            root=np.zeros(ruleset.state_size, np.int8),
            trial=np.zeros(ruleset.state_size, np.int8),
            actions=np.zeros(ruleset.action_count, int),
            outcomes=np.zeros((_MOST_OUTCOMES, MAX_SEATS)),
            chances=np.zeros(MAX_SEATS),
            successors=Successors.of(ruleset.engine.state),
            observation=np.zeros(ruleset.observation.size, np.int8),
        )


@rule
def _keep(target: Array, chances: Array, players: int, factor: float) -> None:
    for seat in range(players):
        target[seat] = factor * chances[seat]


@rule
def _one_case(state: Any, action: int) -> int:
    return 1


@rule
def _always(action: int) -> bool:
    return True


@rule
def _described_already(workspace: Any, cells: Array, action: int, home: bool, out: Array) -> None:
    pass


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
                _keep(workspace.outcomes[outcome], activations.chances, players, probability)
            met |= bit(outcome)
        fill(workspace.chances, 0)
        while met:
            for other in range(players):
                workspace.chances[other] += workspace.outcomes[lowest(met), other]
            met = rest(met)

    return value_action


@cache
def assess_kernel(engine: Engine) -> Callable[..., None]:
    """Fills in `valued`. A `temperature` above 0 samples the action, and 0 takes the best.

    `homes` tells for each world whether it is the network's home.
    """
    game: Any = knowledge_of(engine).afterstates
    state_type, conceal = engine.state, engine.rules.conceal
    if game.cases:
        count_cases, changes_rivals = game.cases.count_cases, game.cases.changes_rivals
        value_action, describe_outcome = _case_rule(engine), _described_already
    else:
        count_cases, changes_rivals = _one_case, _always
        value_action, describe_outcome = successor_rules(engine)

    def assess(
        weights: Weights,
        activations: Activations,
        workspace: Workspace,
        states: Array,
        homes: Array,
        decisions: Decisions,
        temperature: float,
        valued: ActionValues,
    ) -> None:
        root, trial = state_type(workspace.root), state_type(workspace.trial)
        for index in range(len(decisions.rows)):
            copy(workspace.root, states[decisions.rows[index]])
            seat, players = root.to_act, root.players
            root.narrating = 0
            if not decisions.open_hands[index]:
                hide_from(root, seat, conceal)
            copy(workspace.trial, workspace.root)
            home, stale = homes[root.world], True
            best, leading = -1.0, -math.inf  # Without the noise, and with it.
            for number in range(list_actions(root.legal, workspace.actions)):
                action = workspace.actions[number]
                cases = count_cases(root, action)
                if not cases:
                    continue
                value_action(
                    weights, activations, workspace, action, home, stale or changes_rivals(action)
                )
                stale = changes_rivals(action) or trial.done != 0
                value = workspace.chances[seat]
                valued.values[index, action] = value
                if value > best:
                    best = value
                    _keep(valued.best[index], workspace.chances, players, 1.0)
                if temperature:
                    value += temperature * gumbel(decisions.seeds[index], action)
                if value > leading:
                    leading = value
                    valued.actions[index] = action
                    _keep(valued.played[index], workspace.chances, players, 1.0)
                    if len(valued.features):
                        copy(valued.features[index, :players], activations.features)
                        if cases > 1 or trial.done:
                            valued.features[index, 0, 0] = 0  # A count of zero: no features.
            if len(valued.features):
                cells, action = states[decisions.rows[index]], valued.actions[index]
                describe_outcome(workspace, cells, action, home, valued.features[index])

    return kernel(assess, engine.name)


@cache
def bargain_kernel(engine: Engine) -> Callable[..., None]:
    """Where a step of a trade is due, it replaces the action, and is the only one with a value."""
    bargain: Any = knowledge_of(engine).bargain
    state_type, conceal = engine.state, engine.rules.conceal

    def trade(
        appraiser: Appraiser,
        known: Array,
        states: Array,
        rows: Array,
        offers: bool,
        valued: ActionValues,
    ) -> None:
        state = state_type(known)
        for index in range(len(rows)):
            copy(known, states[rows[index]])
            hide_from(state, state.to_act, conceal)
            action = bargain(appraiser, state, offers)
            if action != NO_ACTION:
                for other in range(valued.values.shape[1]):
                    valued.values[index, other] = 1 if other == action else -1
                valued.actions[index] = action

    return kernel(trade, engine.name)


@cache
def sample_kernel(engine: Engine) -> Callable[..., None]:
    """Fills rows with samples of what a seat knows, whether or not it is to act."""
    state_type, rules = engine.state, engine.rules
    sample_hidden, allow_actions = rules.sample_hidden, rules.allow_actions

    def sample(known: Array, seat: int, samples: Array) -> None:
        for row in range(len(samples)):
            copy(samples[row], known)
            state = state_type(samples[row])
            state.seed, state.narrating = derive(0, row), 0
            sample_hidden(state, seat)
            refresh_legal(state, allow_actions)

    return kernel(sample, engine.name)
