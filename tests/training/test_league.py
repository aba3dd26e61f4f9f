import numpy as np
import pytest
from corpus import midgame
from training_tools import LEAGUE, tiny

from planets_training.run.learner import Learner


def test_snapshots_stay_frozen_and_the_league_stays_small():
    learner = Learner(tiny(league={"snapshots": 2, "snapshot_steps": 1}))
    first = learner.league.snapshots[0].agent
    weights = {name: tensor.copy() for name, tensor in first.tensors.items()}
    for _ in range(12):
        learner.improve(0.0)
        assert sum(not past.retired for past in learner.league.snapshots) == 2
    assert len(learner.env.seating.players) == len(learner.league.snapshots) <= 6
    assert all(np.array_equal(first.tensors[name], weights[name]) for name in weights)
    assert not np.array_equal(learner.agent().tensors["choice.weight"], weights["choice.weight"])


def halved(observations, ruleset):
    return observations / 2


def test_a_snapshot_without_a_policy_file_plays_as_the_agent_did_even_when_restored():
    cooling = {"ent_coef": 0.1, "final_ent_coef": 0.01, "play_temperature": 0.005}
    network = {"observation": f"{__name__}:halved"}
    learner = Learner(tiny(network=network, learner=cooling, averaging=0.9))
    games = midgame("space_pirates")
    learner.improve(0.0)
    learner.improve(0.1)
    agent, snapshot = learner.agent(), learner.snapshot()
    learner.improve(0.9)
    expected = agent.probabilities(games.observations, games.masks)
    for each in snapshot, learner.snapshot(snapshot.weights):
        assert np.array_equal(each.agent.probabilities(games.observations, games.masks), expected)


def test_the_draw_favors_those_that_the_learner_loses_to():
    named = {"opponents": ["greedy", "random"], "opponent_share": 0.4}
    learner = Learner(tiny(league=LEAGUE | named), opponents=named["opponents"])
    league, env = learner.league, learner.env
    league.admit(learner.snapshot(), env)
    env.record[2:] = (8, 8), (8, 2)
    assert league.take_record(env) == (16, 10)
    assert env.seat_probabilities == pytest.approx([0.3, 0.2, 0.2, 0.27, 0.03])
    league.admit(learner.snapshot(), env)
    assert [past.retired for past in league.snapshots].count(False) == 2
    assert league.snapshots[0].losses == 4
    assert all(past.retired or past.losses != 1 for past in league.snapshots)


def test_without_snapshots_the_named_opponents_have_all_other_seats():
    env = Learner(tiny(league={"snapshots": 0, "opponents": ["greedy"]}), opponents=["greedy"]).env
    assert ((env.seating.seated == 0).sum(axis=1) == 1).all()


def test_pure_self_play_meets_no_bot_with_any_player_count():
    learner = Learner(tiny("mission_planets", rules={"players": [2, 3, 4, 5, 6]}))
    learner.improve(0.0)
    assert (learner.env.seating.players, learner.steps) == ([], 64)
    assert set(learner.env.batch.players) == {2, 3, 4, 5, 6}


def test_trade_comes_in_after_the_curriculum():
    curriculum = {"share": 0.5, "rules": {"max_offers": 0}}
    learner = Learner(tiny("mission_planets", curriculum=curriculum))
    learner.improve(0.4)
    assert learner.env.ruleset.options.max_offers == 0
    learner.improve(0.5)
    assert learner.env.ruleset.options.max_offers == 2
