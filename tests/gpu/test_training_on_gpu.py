"""Training with games and features on a GPU. Without one, that path runs on CPU tensors."""

import numpy as np
import pytest
import torch
from gpu_tools import DEVICE, KUHN, gpu, only_simulated
from training_tools import LEAGUE, flat, tiny

from planets_training import SelfPlayLookahead, SelfPlayPPO, devices, self_play_env
from planets_training.run.checkpoint import load_checkpoint, save_checkpoint
from planets_training.run.learner import Learner
from planets_training.run.logs import History

if DEVICE and not torch.cuda.is_available():
    pytest.skip("this torch cannot use a GPU", allow_module_level=True)

PIRATES = pytest.param("space_pirates", marks=pytest.mark.slow)
methods = pytest.mark.parametrize("method", ["lookahead", "ppo"])


@pytest.fixture
def learner_on(monkeypatch):
    """Makes a learner on the CPU or the GPU. The latest one decides where CPU tensors lie."""

    def make(on_gpu, name=KUHN, **changes):
        if not DEVICE:
            monkeypatch.setattr(devices, "gpu_for", lambda _: gpu() if on_gpu else None)
        rules = {} if name == KUHN else {"players": [2, 3]}
        place = gpu().name if on_gpu and DEVICE else "cpu"
        config = tiny(name, league=LEAGUE, rules=rules, device=place, **changes)
        learner = Learner(config, opponents=LEAGUE["opponents"])
        assert learner.env.batch.device == (gpu().name if on_gpu else "cpu")
        return learner

    return make


def weights_after(learner, rollouts):
    for _ in range(rollouts):
        learner.improve(0.5)
    return flat(learner.model.policy)


def assert_same_run(expected, found):
    """A real GPU draws other random numbers and rounds its sums differently."""
    assert found.isfinite().all() if DEVICE else torch.equal(expected, found)


@methods
@pytest.mark.parametrize("name", [KUHN, PIRATES])
def test_it_learns_what_the_cpu_learns(learner_on, name, method):
    expected = weights_after(learner_on(False, name, algorithm=method), 4)
    learner = learner_on(True, name, algorithm=method)
    untrained, found = weights_after(learner, 0), weights_after(learner, 4)
    assert not torch.equal(untrained, found)
    assert_same_run(expected, found)


@methods
@pytest.mark.parametrize("from_gpu", [True, False])
def test_a_checkpoint_moves_between_devices(learner_on, method, from_gpu, tmp_path):
    first = learner_on(from_gpu, algorithm=method)
    saved = weights_after(first, 2)
    save_checkpoint(tmp_path / "checkpoint", first, History())
    games = np.array(first.env.batch.states())
    expected = weights_after(first, 2)

    second = learner_on(not from_gpu, algorithm=method)
    load_checkpoint(tmp_path / "checkpoint", second)
    assert torch.equal(weights_after(second, 0), saved)
    assert np.array_equal(second.env.batch.states(), games)
    assert_same_run(expected, weights_after(second, 2))


@only_simulated
@pytest.mark.parametrize("algorithm", [SelfPlayLookahead, SelfPlayPPO])
@pytest.mark.parametrize(
    ("name", "policy"),
    [(KUHN, "MlpPolicy"), pytest.param("space_pirates", "ScorerPolicy", marks=pytest.mark.slow)],
)
def test_nothing_wide_goes_through_the_host(name, policy, algorithm, monkeypatch):
    monkeypatch.setattr(devices, "gpu_for", lambda _: gpu())
    env = self_play_env(name, 16, device=gpu())
    model = algorithm(policy, env, device="cpu").learn(1)
    moved = []
    monkeypatch.setattr(gpu(), "transfers", moved)
    model.learn(1, reset_num_timesteps=False)
    wide = [x for x in moved if x.ndim > 1 and x.dtype == np.int8]
    assert moved and not wide
