"""A game that `greedy` cannot play, and that has a payoff of its own."""

import json

import pytest

import planets_env as pe
from planets_agents import balance, match

GAME = "kuhn_poker"


class Bettor:
    def act(self, view):
        return "bet"


class Folder:
    def act(self, view):
        return "pass"


def test_the_default_agent_is_greedy_where_it_can_play_and_random_elsewhere(tmp_path):
    for name, expected in [(GAME, "random"), ("space_pirates", "greedy")]:
        assert pe.vector_env(name, 1).learner_batch.players[0].name == expected
        assert balance(name, games=2).agent == expected
    env = pe.gym_env(GAME, record_to=tmp_path)
    env.reset(seed=0)
    assert env.step("bet")[2]
    assert "random" in pe.Record.load(next(tmp_path.iterdir())).agents


def test_greedy_is_refused_when_it_is_asked_for(planets):
    with pytest.raises(pe.InvalidInput, match="greedy cannot play kuhn_poker"):
        pe.gym_env(GAME, "greedy")
    code, _, err = planets(f"balance {GAME} --agent greedy")
    assert code == 1
    assert "greedy cannot play" in err
    assert json.loads(planets(f"balance {GAME} --games 10 --json")[1])["agent"] == "random"


def test_a_match_shows_the_mean_reward():
    result = match(GAME, [Bettor, Folder], 100)
    bettor, folder = result.to_dict()["agents"]
    assert (bettor["mean_reward"], folder["mean_reward"]) == (1, -1)
    assert 0.5 < bettor["reward_low"] < 1 < bettor["reward_high"] < 1.5
    assert "+1.000" in str(result)
    assert "reward" not in str(match("space_pirates", ["random", "random"], 2).to_dict())


def test_mean_rewards_are_those_of_the_saved_games(tmp_path):
    result = match(GAME, ["search:simulations=20", "random"], 40, records=tmp_path)
    records = [pe.Record.load(path) for path in tmp_path.iterdir()]
    paid = [each.replay().rewards[each.agents.index("random")] for each in records]
    assert result.agents[1].reward.value == pytest.approx(sum(paid) / 40)
    assert all(seed.isdigit() for seed in records[0].notes["agent_seeds"])
