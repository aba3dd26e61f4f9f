"""Values an action as the mean over its successors, for a game that brings no `Cases`."""

from collections.abc import Callable
from typing import Any

from planets_agents.knowledge import knowledge_of
from planets_agents.knowledge.observation_features import observation_featurizer
from planets_agents.knowledge.seat_network import (
    Activations,
    Weights,
    encode,
    share_out,
    value_head,
)
from planets_env.kit import TOO_MANY, Array, Engine, copy, fill, move, rule

_SAMPLES = 32
"""So many plays stand in for the successors of an action that has too many."""


def successor_rules(engine: Engine) -> tuple[Callable[..., None], Callable[..., None]]:
    """The rules `value_action` and `describe_outcome`, for the kernel that assesses actions."""
    state_type, list_successors = engine.state, engine.list_successors
    apply, allow_actions = engine.rules.apply, engine.rules.allow_actions
    describe = _featurizer(engine)

    @rule
    def sample_successors(workspace: Any, action: int) -> int:
        found = workspace.successors
        for row in range(_SAMPLES):
            copy(found.states[row], workspace.root)
            state_type(found.states[row]).seed = row
            move(state_type(found.states[row]), action, apply, allow_actions)
            found.probabilities[row] = 1 / _SAMPLES
        return _SAMPLES

    @rule
    def value_action(
        weights: Weights,
        activations: Activations,
        workspace: Any,
        action: int,
        home: bool,
        stale: bool,
    ) -> None:
        found = workspace.successors
        listed = list_successors(found, workspace.root, action)
        if listed == TOO_MANY:
            listed = sample_successors(workspace, action)
        fill(workspace.chances, 0)
        for row in range(listed):
            after = state_type(found.states[row])
            if after.done:
                share_out(after, activations.chances)
            else:
                for seat in range(after.players):
                    describe(after, seat, home, workspace.observation, activations.features[seat])
                    encode(weights, activations, seat)
                value_head(weights, activations, after.players)
            for seat in range(after.players):
                workspace.chances[seat] += found.probabilities[row] * activations.chances[seat]

    @rule
    def describe_outcome(workspace: Any, cells: Array, action: int, home: bool, out: Array) -> None:
        """A learner needs the successor that will come true, so this plays the game's own dice."""
        copy(workspace.trial, cells)
        after = state_type(workspace.trial)
        after.narrating = 0
        move(after, action, apply, allow_actions)
        for seat in range(after.players):
            describe(after, seat, home, workspace.observation, out[seat])
        if after.done:
            out[0, 0] = 0

    return value_action, describe_outcome


def _featurizer(engine: Engine) -> Callable[[Any, int, bool, Array, Array], None]:
    """The game's own features if it has some, and else those of its observation."""
    game: Any = knowledge_of(engine).afterstates
    if (own := game.describe) is None:
        return observation_featurizer(engine)

    @rule
    def describe(state: Any, seat: int, home: bool, observation: Array, out: Array) -> None:
        own(state, seat, 0, home, out)

    return describe
