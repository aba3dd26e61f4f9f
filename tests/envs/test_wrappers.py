"""The wrappers for other trainers."""

import pickle

import numpy as np
import pytest
from interface_tools import pick
from pettingzoo import test as zoo

import planets_env as pe
from planets_env.envs.wrappers import RLlibObservations, ScaledObservations


@pytest.mark.parametrize("dtype", [np.int8, np.float64])
@pytest.mark.parametrize(
    ("wrapper", "key"), [(ScaledObservations, "observation"), (RLlibObservations, "observations")]
)
def test_observations_are_scaled_and_all_else_is_kept(wrapper, key, dtype):
    rules = {"players": 3, "max_rounds": 3, "reward": "points"}
    plain, env = (
        pe.env("mission_planets", **rules),
        wrapper(pe.env("mission_planets", dtype=dtype, **rules)),
    )
    plain.reset(seed=0)
    env.reset(seed=0)
    for agent in plain.agent_iter():
        (raw, *expected), (seen, *result) = plain.last(), env.last()
        assert (env.agent_selection, result) == (agent, expected)
        assert env.observation_space(agent).contains(seen)
        assert env.state_space.contains(env.state())
        bounds = plain.observation_space(agent)["observation"].high
        assert np.allclose(seen[key] * bounds, raw["observation"])
        assert np.array_equal(env.observe(agent)[key], seen[key])
        assert np.array_equal(seen["action_mask"], raw["action_mask"])
        action = None if plain.game.done else pick(*raw.values())
        plain.step(action)
        env.step(action)
    assert not env.agents


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_wrapped_env_conforms_and_pickles():
    env = ScaledObservations(pe.env("space_pirates", max_rounds=5))
    zoo.api_test(env)
    env.reset(seed=3)
    assert pickle.loads(pickle.dumps(env)).game.to_json() == env.game.to_json()


def test_only_the_aec_env_can_be_wrapped():
    with pytest.raises(pe.InvalidInput, match=r"wraps planets_env\.env"):
        ScaledObservations(pe.parallel_env("space_pirates"))


@pytest.mark.parametrize("inner", [ScaledObservations, RLlibObservations])
@pytest.mark.parametrize("outer", [ScaledObservations, RLlibObservations])
def test_observations_are_never_scaled_twice(inner, outer):
    with pytest.raises(pe.InvalidInput, match="changed them already"):
        outer(inner(pe.env("space_pirates")))
