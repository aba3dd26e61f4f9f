"""One run in two processes, on the loopback."""

import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import loopback
import psutil
import pytest
from stable_baselines3.common.callbacks import ConvertCallback
from training_tools import LEAGUE, ROLLOUT, column, tiny, weights

from planets_agents.jobs import WorkerLost
from planets_env import InvalidInput
from planets_training import train, train_seeds
from planets_training.selfplay.workers import Workers

pytestmark = pytest.mark.usefixtures("quick_curves")
CLUSTER = "planets_agents.jobs.cluster"


def test_two_workers_survive_a_kill_and_end_as_unbroken_ones(tmp_path, monkeypatch):
    (scratch := tmp_path / "a space & a %20").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))

    def kill_the_other(seen, _):
        if seen["self"].num_timesteps > 2 * ROLLOUT:
            for child in set(psutil.Process().children()) - earlier:
                with suppress(psutil.Error):  # It may be dead already.
                    if "popen_loky" in " ".join(child.cmdline()):
                        child.kill()
        return True

    config = tiny(rollouts=4, checkpoint_seconds=0, league=LEAGUE)
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    earlier = set(psutil.Process().children())
    with pytest.raises(WorkerLost):
        train(config, broken, workers=2, callbacks=[ConvertCallback(kill_the_other)])
    assert 0 < int(column(broken / "progress.csv", "steps")[-1]) < config.steps
    train(config, broken, workers=2, resume=True)
    train(config, whole, workers=2)
    assert weights(broken) == weights(whole)
    longer = tiny(rollouts=6, checkpoint_seconds=0, league=LEAGUE)
    assert train(longer, whole, resume=True).steps >= longer.steps


LOADED_IN_A_GROUP = """
import os, pathlib, torch.distributed as dist
from planets_training import SelfPlayPPO, self_play_env
SelfPlayPPO("MlpPolicy", self_play_env("kuhn_poker", 8), device="cpu").save("model")
rank = int(os.fork() == 0)
# As one of NCCL, this group has no backend for the CPU.
dist.init_process_group("cuda:gloo", store=dist.FileStore("store", 2), rank=rank, world_size=2)
env = self_play_env("kuhn_poker", 8, seed=rank)
model = SelfPlayPPO.load("model", env, "cpu", distributed=True).learn(256)
total = sum(weights.sum().item() for weights in model.policy.parameters())
pathlib.Path(f"learned-{rank}").write_text(f"{model.num_timesteps} {total}")
model.workers.total(0)
os._exit(0) if rank else os.wait()
"""


def test_a_loaded_model_learns_with_the_others_in_a_group_of_any_backend(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # OpenMP's threads do not survive a fork.
    command = [sys.executable, "-c", LOADED_IN_A_GROUP]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=300)
    assert done.returncode == 0, done.stderr
    first, second = (file.read_text() for file in tmp_path.glob("learned-*"))
    assert first == second and first.startswith("256 ")


def test_an_error_of_its_own_is_not_blamed_on_another_process(monkeypatch):
    monkeypatch.setattr("torch.distributed.all_reduce", Mock(side_effect=RuntimeError("no memory")))
    with pytest.raises(RuntimeError, match="no memory"):
        Workers(count=3).total(1)


@pytest.mark.slow
@pytest.mark.parametrize("nodes", [1, 2])
def test_torchrun_gives_the_run_of_local_workers(tmp_path, nodes):
    if reason := loopback.why_unavailable():
        pytest.skip(reason)
    config = tiny(rollouts=4)
    (tmp_path / "config.json").write_text(config.model_dump_json())
    torchrun = shlex.quote(str(Path(sys.executable).with_name("torchrun")))
    each = (
        f"{torchrun} --nnodes {nodes} --node-rank RANK --nproc-per-node {2 // nodes} "
        "--master-addr 127.0.0.1 -m planets_training space_pirates --config config.json "
        "--out torchrun"
    )
    script = f"seq 0 {nodes - 1} | xargs -P {nodes} -I RANK {each}"
    inside = [sys.executable, loopback.__file__, "env", "GLOO_SOCKET_IFNAME=lo"]
    done = subprocess.run(
        [*inside, "sh", "-c", script], capture_output=True, text=True, cwd=tmp_path
    )
    assert (done.returncode, done.stdout.count("Saved in")) == (0, 1), done.stderr
    train(config, tmp_path / "local", workers=2)
    assert weights(tmp_path / "torchrun") == weights(tmp_path / "local")


def test_a_seed_for_cuda_asks_ray_for_a_gpu(tmp_path, monkeypatch):
    ray = Mock(is_initialized=lambda: True, cluster_resources=lambda: {"CPU": 2})
    monkeypatch.setitem(sys.modules, "ray", ray)
    monkeypatch.setitem(sys.modules, CLUSTER, None)  # So that it is put back as it was.
    del sys.modules[CLUSTER]
    with pytest.raises(InvalidInput, match="has no GPU"):
        train_seeds(tiny(device="cuda"), tmp_path, 2, ray="auto")
    assert ray.remote.call_args.kwargs["num_gpus"] == 1
