"""`history=N` in the PettingZoo envs."""

import numpy as np
import pytest
from pettingzoo import test as zoo

import planets_env as pe
from planets_env.envs.wrappers import ScaledObservations

GAME = "space_pirates_advanced"
RULES = {"players": 3, "max_rounds": 8, "history": 6, "skip_forced": False}


def test_the_agent_to_act_sees_what_a_batch_shows():
    env, both = ScaledObservations(pe.env(GAME, **RULES)), pe.parallel_env(GAME, **RULES)
    batch, overflows = pe.Batch(GAME, 1, seed=2, auto_reset=False, **RULES), set()
    env.reset(seed=2)
    everyones = both.reset(seed=2)[0]
    while not batch.done[0]:
        agent = env.agent_selection
        for each, seen in [(env, env.last()[0]), (both, everyones[agent])]:
            assert each.observation_space(agent).contains(seen)
            assert np.array_equal(seen["history"], batch.history[0])
            assert seen["history_length"] == batch.history_lengths
            assert seen["history_overflow"] == batch.history_overflow
        overflows.add(batch.history_overflow[0])
        batch.step(actions := batch.random_actions())
        env.step(actions[0])
        everyones = both.step({agent: actions[0]})[0]
    assert overflows == {False, True}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_envs_conform():
    zoo.api_test(pe.env(GAME, **RULES))
    zoo.parallel_api_test(pe.parallel_env(GAME, **RULES), 50)
    with pytest.raises(pe.InvalidInput, match="history"):
        pe.env(GAME, history=-1)
