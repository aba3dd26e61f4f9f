"""An afterstate network for a game that brings nothing but its rules."""

from dataclasses import replace

import kuhn_poker
import numpy as np
import pig
import pytest

import planets_env as pe
from planets_agents.knowledge import Afterstates, knowledge_of, mark
from planets_agents.knowledge.observation_features import observation_featurizer
from planets_agents.knowledge.seat_network import MOST_FEATURES, Activations
from planets_agents.policies import AfterstatePolicy
from planets_agents.policies.action_values import Workspace
from planets_agents.policies.afterstate import count_features
from planets_agents.policies.files import Header
from planets_agents.policies.successor_values import successor_rules
from planets_env import kit


def random_policy(ruleset):
    rng, square = np.random.default_rng(0), (64, 64)
    shapes = {"embedding": (count_features(ruleset), 64), "hidden": square, "code": square}
    shapes |= {f"{name}_bias": (64,) for name in shapes} | {"strength": (32,)}
    tensors = {name: rng.normal(0, 0.15, shape).astype("f4") for name, shape in shapes.items()}
    header = Header(game=ruleset.id, layout=None, network="afterstate", activation="relu")
    return AfterstatePolicy(header, tensors)


def features(engine, state, seat):
    out = np.zeros(MOST_FEATURES + 1, np.int16)
    observation_featurizer(engine)(state, seat, False, np.zeros(engine.observation.size, "i1"), out)
    return out[: 1 + out[0]].tolist()


def test_only_a_game_without_secrets_that_is_played_to_win_has_them():
    engine = pig.SPEC.engine
    assert knowledge_of(engine).afterstates == Afterstates()
    assert knowledge_of(kuhn_poker.ENGINE).afterstates is None
    for_points = replace(engine, rules=engine.rules._replace(payoff=pig.score))
    assert knowledge_of(for_points).afterstates is None


def test_a_learner_is_told_of_the_successor_that_comes_true_and_values_are_means():
    games = pe.Batch("pig", 32, seed=0, goal=12, skip_forced=False, auto_reset=False)
    ruleset, policy = games.ruleset, random_policy(games.ruleset)
    games.step(games.random_actions())
    rows = np.flatnonzero(games.masks.sum(axis=1) == 2)
    valued = policy.assess(ruleset, games.state_bytes, rows, players=2, described=True)
    assert np.allclose(valued.best.sum(axis=1), 1) and len(set(valued.actions)) == 2
    for index, slot in enumerate(rows):
        game = games.game(slot)
        alone = policy.assess(ruleset, game.view(game.to_act).state_bytes[None], np.arange(1))
        assert alone.values[0] == pytest.approx(valued.values[index])
        game.step(valued.actions[index])
        due = [0] if game.done else features(ruleset.engine, pig.State(game.state_bytes), 0)
        assert valued.features[index, 0, : len(due)].tolist() == due


def test_an_observation_of_many_cells_is_packed_without_loss():
    class Board(kit.Features):
        stones = kit.ints(361, high=2)

    def observe(stones, seat, out):
        out[:] = stones

    engine = replace(pig.SPEC.engine, observation=Board, rules=pig.RULES._replace(observe=observe))
    boards = [np.eye(361, dtype=int)[cell] * (1 + cell % 2) for cell in range(0, 361, 3)]
    marked = {tuple(features(engine, board, 0)) for board in boards}
    assert len(marked) == len(boards)


def test_a_games_own_features_are_used_and_samples_stand_in_for_too_many_successors(monkeypatch):
    def describe(state, seat, moment, at_home, out):
        totals.append(state.turn_total)
        out[0] = 0
        return mark(out, 0, state.turn_total, 7)

    ruleset, totals = pe.ruleset("pig"), []
    weights, workspace = random_policy(ruleset).weights, Workspace.of(ruleset)
    own = replace(knowledge_of(ruleset.engine), afterstates=Afterstates(describe))
    monkeypatch.setattr("planets_agents.policies.successor_values.knowledge_of", lambda _: own)
    workspace.root[:] = pe.Game("pig").state_bytes

    def totals_valued():
        totals.clear()
        value_action = successor_rules(ruleset.engine)[0]
        value_action(
            weights, Activations.of(*weights.widths), workspace, pig.Action.ROLL, False, True
        )
        assert workspace.chances.sum() == pytest.approx(1)
        return totals[::2]

    assert totals_valued() == [0, 2, 3, 4, 5, 6]
    monkeypatch.setattr(kit.Engine, "list_successors", staticmethod(lambda *_: kit.TOO_MANY))
    assert len(totals_valued()) == 32 and len(set(totals)) > 3
