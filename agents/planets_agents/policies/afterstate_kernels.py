"""The kernels of an afterstate policy: for its decisions, playouts, trades and samples."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from planets_agents.knowledge import knowledge_of
from planets_agents.knowledge.seat_network import Activations, Appraiser, Weights, share_out
from planets_agents.policies.action_values import (
    ActionValues,
    Manner,
    Workspace,
    decision_rule,
    keep_chances,
)
from planets_agents.policies.successor_values import successor_rules
from planets_env.kit import (
    NO_ACTION,
    Array,
    Engine,
    SharedRows,
    claim_row,
    copy,
    derive,
    hide_from,
    is_legal,
    kernel,
    move,
    prefetch,
    refresh_legal,
    rule,
)


class Decisions(NamedTuple):
    """A cell for each decision, which is in one of the `rows` of some states."""

    rows: Array
    seeds: Array
    open_hands: Array


@rule
def _described_already(workspace: Any, cells: Array, action: int, home: bool, out: Array) -> None:
    pass


@cache
def assess_kernel(engine: Engine) -> Callable[..., None]:
    """Fills in `valued`. `homes` tells for each world whether it is the network's home."""
    game: Any = knowledge_of(engine).afterstates
    state_type, assess_root = engine.state, decision_rule(engine)
    describe_outcome = _described_already if game.cases else successor_rules(engine)[1]

    def assess(
        shared: SharedRows,
        weights: Weights,
        activations: Activations,
        workspace: Workspace,
        states: Array,
        homes: Array,
        decisions: Decisions,
        temperature: float,
        only_actions: bool,
        valued: ActionValues,
    ) -> None:
        root, index = state_type(workspace.root), claim_row(shared)
        while index >= 0:
            cells = states[decisions.rows[index]]
            following = decisions.rows[min(index + 1, len(decisions.rows) - 1)]
            copy(workspace.root, cells)
            prefetch(states[following], states.shape[1])
            home, seed = homes[root.world], decisions.seeds[index]
            manner = Manner(decisions.open_hands[index], only_actions, temperature, seed)
            assess_root(weights, activations, workspace, home, manner, valued, index)
            if len(valued.features):
                action = valued.actions[index]
                describe_outcome(workspace, cells, action, home, valued.features[index])
            index = claim_row(shared)

    return kernel(assess, engine.name)


@cache
def playout_kernel(engine: Engine) -> Callable[..., None]:
    """In rows of states, plays one of `actions` and then the best until `depth` turns have begun.

    It fills in `chances`, except in a row where it meets a trade. `latest` has one row.
    """
    state_type, assess_root = engine.state, decision_rule(engine)
    apply, allow_actions = engine.rules.apply, engine.rules.allow_actions

    def play_out(
        shared: SharedRows,
        weights: Weights,
        activations: Activations,
        workspace: Workspace,
        states: Array,
        homes: Array,
        actions: Array,
        depth: int,
        latest: ActionValues,
        chances: Array,
    ) -> None:
        row = claim_row(shared)
        while row >= 0:
            game = state_type(states[row])
            game.narrating, home, last_turn = 0, homes[game.world], game.turns + depth
            action = actions[row]
            while is_legal(game.legal, action):
                while action != NO_ACTION:
                    action = move(game, action, apply, allow_actions)
                if game.done:
                    share_out(game, chances[row])
                    break
                is_last = game.turns >= last_turn
                manner = Manner(
                    open_hands=is_last, only_actions=not is_last, temperature=0.0, seed=0
                )
                copy(workspace.root, states[row])
                latest.actions[0] = NO_ACTION
                assess_root(weights, activations, workspace, home, manner, latest, 0)
                if latest.trading[0] or latest.actions[0] == NO_ACTION:
                    break
                if is_last:
                    keep_chances(chances[row], latest.best[0], game.players, 1.0)
                    break
                action = latest.actions[0]
            row = claim_row(shared)

    return kernel(play_out, engine.name)


@cache
def bargain_kernel(engine: Engine) -> Callable[..., None]:
    """Where a step of a trade is due, it replaces the action, and is the only one with a value."""
    bargain: Any = knowledge_of(engine).bargain
    state_type, conceal = engine.state, engine.rules.conceal

    def trade(
        shared: SharedRows,
        appraiser: Appraiser,
        known: Array,
        states: Array,
        rows: Array,
        offers: bool,
        valued: ActionValues,
    ) -> None:
        state = state_type(known)
        index = claim_row(shared)
        while index >= 0:
            copy(known, states[rows[index]])
            hide_from(state, state.to_act, conceal)
            action = bargain(appraiser, state, offers)
            if action != NO_ACTION:
                for other in range(valued.values.shape[1]):
                    valued.values[index, other] = 1 if other == action else -1
                valued.actions[index] = action
            index = claim_row(shared)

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
