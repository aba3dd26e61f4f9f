"""What PettingZoo, Gymnasium and Stable-Baselines3 expect of an env."""

from contextlib import nullcontext
from functools import partial

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from interface_tools import NAMES, TABLES, pick, short
from pettingzoo import test as zoo

import planets_env as pe

# The checkers play masked actions on purpose, and frown on every observation that has a mask.
pytestmark = pytest.mark.filterwarnings(
    "error",
    "ignore:A masked action was played",
    "ignore:Observation is not a NumPy array",
    "ignore:Observation space for each agent probably should be",
    "ignore:Action mask numpy array is all zeros",
)


@pytest.mark.parametrize("reward", ["win", "points"])
@pytest.mark.parametrize(("name", "players"), TABLES)
def test_pettingzoo_api(name, players, reward):
    env = pe.env(name, players=players, reward=reward, max_rounds=8, **short(name))
    for seed, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(seed)
    zoo.api_test(env, num_cycles=150)


@pytest.mark.parametrize("name", NAMES)
def test_pettingzoo_seeds_states_and_the_parallel_form(name):
    zoo.seed_test(partial(pe.env, name, players=3), num_cycles=50)
    zoo.parallel_api_test(pe.parallel_env(name, players=3, max_rounds=5, reward="points"))
    lenient = {"players": 3, "on_illegal": "forfeit"}
    zoo.parallel_seed_test(partial(pe.parallel_env, name, **lenient))
    zoo.state_test(pe.env(name, **lenient), pe.parallel_env(name, **lenient))


@pytest.mark.parametrize("name", NAMES)
def test_gymnasium_checker(name):
    check_env(gymnasium.make(f"planets/{name}-v0", players=3).unwrapped, skip_render_check=True)


@pytest.mark.parametrize("name", NAMES)
def test_stable_baselines_checker(name):
    checker = pytest.importorskip("stable_baselines3.common.env_checker")
    checker.check_env(pe.gym_env(name, "random"))


@pytest.mark.parametrize(("suffix", "version"), [("", "v0"), ("-v0", "v0"), ("-v1", "v1")])
def test_a_bare_name_means_version_0_in_the_registries_too(suffix, version):
    env_id = f"planets/mission_planets{suffix}"
    envs = [pettingzoo.make(form, env_id) for form in ("aec", "parallel")]
    with nullcontext() if suffix else pytest.warns(match="instead of the unversioned"):
        envs.append(gymnasium.make(env_id, opponents="random"))
    assert {env.unwrapped.ruleset.id for env in envs} == {f"mission_planets-{version}"}


@pytest.mark.parametrize("name", NAMES)
def test_the_registries_make_the_same_envs(name):
    env_id, game = f"planets/{name}-v0", pe.Game(name, 6, players=3)
    for form in ("aec", "parallel"):
        env = pettingzoo.make(form, env_id, players=3, skip_forced=True)
        env.reset(seed=6)
        assert env.unwrapped.game.to_json() == game.to_json()
    first, info = pe.gym_env(name, "random").reset(seed=6)
    env = gymnasium.make(env_id, opponents="random")
    assert np.array_equal(env.reset(seed=6)[0], first)
    assert np.array_equal(env.action_masks(), info["action_mask"])
    vector = gymnasium.make_vec(env_id, 3, opponents="random")
    assert vector.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP
    assert np.array_equal(vector.reset(seed=6)[0][0], first)


@pytest.mark.parametrize("name", NAMES)
def test_spaces_do_not_depend_on_the_player_count(name):
    two, four = pe.env(name), pe.env(name, players=4, **short(name))
    assert two.observation_space("player_0") == four.observation_space("player_3")
    assert two.action_space("player_0") == four.action_space("player_3")
    assert two.state_space == four.state_space


@pytest.mark.parametrize("dtype", [np.int8, "int64", np.float32])
def test_aec_observations_have_the_chosen_type_and_int8_masks(dtype):
    env = pe.env("mission_planets", dtype=dtype)
    env.reset(seed=0)
    for seat, agent in enumerate(env.agents):
        seen = env.observe(agent)
        assert env.observation_space(agent).contains(seen)
        assert (seen["observation"].dtype, seen["action_mask"].dtype) == (dtype, np.int8)
        assert np.array_equal(seen["observation"], env.game.view(seat).observation)
        assert seen["action_mask"].any() == (agent == env.agent_selection)
    assert env.state_space.contains(env.state())


def test_vector_results_are_new_arrays_within_their_spaces():
    env = pe.vector_env("mission_planets", 4, "random", max_rounds=2)
    observations, info = env.reset(seed=0)
    for _ in range(30):
        assert env.observation_space.contains(observations)
        before = observations, info["action_mask"], info["seat"]
        kept = [array.copy() for array in before]
        actions = [pick(*row) for row in zip(observations, info["action_mask"], strict=True)]
        observations, *_, info = env.step(actions)
        assert all(map(np.array_equal, before, kept))


def test_vector_infos_suit_gymnasiums_wrappers():
    env = pe.vector_env("space_pirates", 3, "random", max_rounds=1)
    env = gymnasium.wrappers.vector.DictInfoToList(env)
    _, infos = env.reset(seed=0)
    seats = [info["seat"] for info in infos]
    *_, truncated, infos = env.step(np.array([info["action_mask"].argmax() for info in infos]))
    assert truncated.all()
    assert [info["final_info"]["seat"] for info in infos] == seats
    assert all(env.single_observation_space.contains(info["final_obs"]) for info in infos)


def test_the_learner_gets_every_seat_and_unseeded_envs_differ():
    env = pe.vector_env("space_pirates", 600, "random", players=3)
    assert np.bincount(env.reset(seed=0)[1]["seat"]).min() > 160
    seeds = set()
    for _ in range(3):
        aec = pe.env("space_pirates")
        aec.reset()
        seeds.add(aec.game.seed)
    assert len(seeds) == 3
