import numpy as np
import pytest
from training_tools import ROLLOUT, tiny

from planets_training.learner import Learner


def test_past_selves_stay_frozen_and_the_league_stays_small():
    learner = Learner(tiny())
    first = learner.league.selves[0].policy
    weights = {name: tensor.copy() for name, tensor in first.tensors.items()}
    for _ in range(12):
        learner.improve(0.0)
        assert sum(not past.retired for past in learner.league.selves) == 2
    assert learner.steps == 12 * ROLLOUT
    assert len(learner.env.learner_batch.players) == len(learner.league.selves) <= 5
    assert all(np.array_equal(first.tensors[name], weights[name]) for name in weights)
    assert not np.array_equal(learner.snapshot().tensors["choice.weight"], weights["choice.weight"])


def test_the_odds_favor_those_that_the_learner_loses_to():
    learner = Learner(tiny(league={"opponents": ["greedy", "random"], "opponent_share": 0.4}))
    league, learner_batch = learner.league, learner.env.learner_batch
    league.admit(learner.snapshot(), learner_batch)
    league.record(
        np.array([[-1, 2]] * 8 + [[3, -1]] * 8), np.array([1.0] * 8 + [0, 0, 0, 0, 0, 0, 1, 1])
    )
    assert league.odds() == pytest.approx([0.2, 0.2, 0.54, 0.06])
    league.admit(learner.snapshot(), learner_batch)
    assert [past.retired for past in league.selves].count(False) == 2
    assert league.selves[0].losses == 4
    assert all(past.retired or past.losses != 1 for past in league.selves)


def test_pure_self_play_meets_no_bot_with_any_player_count():
    learner = Learner(tiny("mission_planets", rules={"players": [2, 3, 4, 5, 6]}))
    learner.improve(0.0)
    assert {player.name for player in learner.env.learner_batch.players} == {"self"}
    assert set(learner.env.learner_batch.batch.players) == {2, 3, 4, 5, 6}


def test_trade_comes_in_after_the_curriculum():
    learner = Learner(tiny("mission_planets", curriculum={"share": 0.5}))
    learner.improve(0.4)
    assert learner.env.ruleset.options.max_offers == 0
    learner.improve(0.5)
    assert learner.env.ruleset.options.max_offers == 2


def test_shaping_adds_nothing_to_a_whole_game():
    env = Learner(tiny(shaping={"lead": 0.25}, rules={"max_rounds": 500})).env
    returns = env.potential(env.learner_batch.batch.observations)
    ended, shaped = np.zeros(env.num_envs, bool), 0
    while not ended.all():
        _, rewards, dones, _ = env.step(env.learner_batch.batch.random_actions())
        returns += rewards * ~ended
        shaped += np.count_nonzero(rewards[~dones])
        ended |= dones
    assert shaped > 20
    assert set(returns.tolist()) <= {-1, 0, 1}
