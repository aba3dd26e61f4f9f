"""Agents choose in games on a GPU as they do on the CPU."""

from typing import ClassVar

import numpy as np
import pytest
from gpu_tools import KUHN, SLOW_GAMES, gpu, step_both, twins

import planets_env as pe
from planets_agents import match
from planets_agents.bots import GreedyBot
from planets_agents.policies import Policy
from planets_agents.policies.features import Featurizer, legal_pairs
from planets_agents.policies.files import Header
from planets_agents.policies.on_device import device_featurizer
from planets_env.players.player import Player


def random_mlp():
    ruleset, draw = pe.ruleset(KUHN), np.random.default_rng(0).standard_normal
    widths, tensors = (ruleset.observation.size, 23, 9, ruleset.action_count), {}
    for layer in range(3):
        tensors[f"layers.{layer}.weight"] = draw((widths[layer + 1], widths[layer]), np.float32) / 3
        tensors[f"layers.{layer}.bias"] = draw(widths[layer + 1], np.float32) / 3
    return Policy(Header(game=KUHN, layout=None, network="mlp", activation="relu"), tensors)


def assert_same_result(name, agents, games):
    results = [match(name, agents, games, device=device) for device in ("cpu", gpu())]
    assert results[0].to_dict()["agents"] == results[1].to_dict()["agents"]
    assert all(map(np.array_equal, results[0].outcomes, results[1].outcomes))


def test_a_policy_takes_arrays_from_a_gpu():
    on_cpu, on_gpu = twins()
    step_both(on_cpu, on_gpu, 3)
    (policy := random_mlp()).bind(on_cpu.ruleset)
    expected, found = (policy.probabilities(b.observations, b.masks) for b in (on_cpu, on_gpu))
    assert expected.tobytes() == found.tobytes()


def test_a_match_has_the_same_games():
    class Lowest:
        devices: ClassVar = []

        def act(self, view):
            return view.legal_actions()[0]

        def act_batch(self, observations, masks, seeds):
            return masks.argmax(axis=1)

        def act_on_device(self, batch, slots, seeds):
            self.devices.append(batch.device)
            return batch.masks[slots].argmax(axis=1)

    assert_same_result(KUHN, [random_mlp(), Lowest()], 60)
    assert set(Lowest.devices) == {gpu().name}


def test_a_subclass_that_chooses_differently_is_asked_its_own_way():
    class Contrary(GreedyBot):
        def act_views(self, views, seeds):
            return [view.legal_actions()[-1] for view in views]

    ruleset = pe.ruleset("space_pirates")
    assert Player("greedy-v1", ruleset).on_device and not Player(Contrary(), ruleset).on_device


@pytest.mark.parametrize("name", SLOW_GAMES)
def test_the_scorers_features(name):
    batch = pe.Batch(name, 70, players=[2, 3, 4])
    featurizers = Featurizer(batch.ruleset), device_featurizer(batch.ruleset, gpu())
    for _ in range(20):
        for _ in range(25):
            batch.step(batch.random_actions())
        pairs = legal_pairs(batch.masks)
        expected, found = (describe(batch.observations, *pairs) for describe in featurizers)
        assert [each.tobytes() for each in expected] == [each.tobytes() for each in found]


@pytest.mark.slow
def test_the_baseline_against_greedy():
    assert_same_result("space_pirates", ["baseline", "greedy"], 8)
