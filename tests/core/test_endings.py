"""Truncation and forfeits."""

import warnings

import numpy as np
import pytest
from interface_tools import NAMES, finished, masked_action, pick

import planets_env as pe

WARNING = "A masked action was played"


@pytest.mark.parametrize("name", NAMES)
def test_truncation_is_no_loss(name):
    game = finished(pe.Game(name, players=3, max_rounds=1))
    assert (game.truncated, game.winners, game.rewards, game.turns) == (True, (), (0, 0, 0), 3)

    env, last = pe.env(name, players=3, max_rounds=1), {}
    env.reset(seed=0)
    for agent in env.agent_iter():
        seen, *last[agent] = env.last()
        env.step(None if env.game.done else pick(*seen.values()))
    assert list(last.values()) == [[0.0, False, True, {}]] * 3

    single = pe.gym_env(name, max_rounds=1)
    observation, _ = single.reset(seed=0)
    while not single.game.done:
        observation, *result, info = single.step(pick(observation, single.action_masks()))
    assert result == [0.0, False, True]
    assert observation.any()
    assert not info["action_mask"].any()


@pytest.mark.parametrize("name", NAMES)
def test_the_others_share_the_win_of_a_forfeit(name):
    game = pe.Game(name, players=3)
    loser = game.to_act
    game.forfeit()
    assert (game.forfeiter, game.truncated, game.legal_actions()) == (loser, False, [])
    assert game.rewards == tuple(-0.5 if seat == loser else 0.25 for seat in range(3))
    with pytest.raises(pe.GameOver):
        game.forfeit()


def test_aec_flags_a_forfeit_and_warns_once():
    env = pe.env("mission_planets", on_illegal="forfeit")
    with pytest.warns(UserWarning, match=WARNING) as shown:
        for seed in range(3):
            env.reset(seed=seed)
            seen, *_, info = env.last()
            loser = env.agent_selection
            assert info == {"forfeit": False}
            env.step(masked_action(seen["action_mask"]))
            assert env.rewards == {agent: -1 if agent == loser else 1 for agent in env.agents}
            assert env.last()[2:] == (True, False, {"forfeit": True})
    assert len(shown) == 1


def test_gymnasium_forfeits_by_default_and_the_flag_does_not_outlive_the_episode():
    env = pe.gym_env("space_pirates")
    env.reset(seed=0)
    with pytest.warns(UserWarning, match=WARNING):
        _, *result, info = env.step(masked_action(env.action_masks()))
    assert (result, info["forfeit"]) == ([-1.0, True, False], True)
    assert env.reset()[1]["forfeit"] is False


def test_a_forfeit_ends_only_its_own_slot(tmp_path):
    env = pe.vector_env("mission_planets", 3, on_illegal="forfeit", record_to=tmp_path)
    env.reset(seed=0)
    actions = env.action_masks().argmax(axis=1)
    actions[1] = masked_action(env.action_masks()[1])
    with pytest.warns(UserWarning, match=WARNING):
        _, rewards, terminated, _, info = env.step(actions)
    assert rewards.tolist() == [0, -1, 0]
    assert terminated.tolist() == info["final_info"]["forfeit"].tolist() == [False, True, False]
    (path,) = tmp_path.iterdir()
    assert pe.Record.load(path).replay().forfeiter == info["final_info"]["seat"][1]

    _, rewards, terminated, _, info = env.step(env.action_masks().argmax(axis=1))
    assert not np.any([rewards, terminated, info["forfeit"]])
    assert "final_obs" not in info


def test_a_warning_set_to_raise_leaves_the_game_running():
    env = pe.gym_env("space_pirates")
    env.reset(seed=0)
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning, match=WARNING):
        env.step(masked_action(env.action_masks()))
    assert not env.game.done
