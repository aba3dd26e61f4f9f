from collections import Counter

import numpy as np
import pytest

import planets_env as pe
from planets_agents import make_agent
from planets_agents.bots import GreedyBot, Ladder, RandomBot


@pytest.mark.parametrize("slips", [0, 0.3, 1])
def test_a_share_of_the_moves_is_that_of_random(slips):
    views, seeds = pe.Batch("mission_planets", 4000).views(), np.arange(4000)
    bots = make_agent(f"greedy:slips={slips}"), GreedyBot(), RandomBot()
    played, best, random = (bot.act_views(views, seeds) for bot in bots)
    assert ((played == best) | (played == random)).all()
    assert np.mean((played == random)[best != random]) == pytest.approx(slips, abs=0.03)


@pytest.mark.parametrize("slips", [-0.1, 1.5, float("nan"), True, "often"])
def test_slips_are_a_share(slips):
    with pytest.raises(pe.InvalidInput, match="slips must be a number from 0 to 1"):
        GreedyBot(slips=slips)


def test_the_rungs_are_equally_likely():
    drawn = Counter(Ladder().slips_in(np.arange(5000)).tolist())
    assert drawn.keys() == set(Ladder.rungs) and min(drawn.values()) > 900


@pytest.mark.parametrize("name", ["mission_planets", "mission_planets-v1"])
def test_an_episode_against_the_ladder_is_one_against_a_single_rung(name):
    def episode(opponents, seed):
        env, seen = pe.gym_env(name, opponents=opponents, max_rounds=12), []
        (_, info), over = env.reset(seed=seed), False
        while not over:
            observation, _, ended, cut, info = env.step(info["action_mask"].argmax())
            seen.append(observation.tobytes())
            over = ended or cut
        return seen

    met = set()
    for seed in range(8):
        played = episode("ladder", seed)
        same = [each for each in Ladder.rungs if episode(f"greedy:slips={each}", seed) == played]
        assert same
        met.add(same[0])
    assert len(met) > 2
