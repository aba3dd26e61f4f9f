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

pytestmark = pytest.mark.usefixtures("quick_curves")
CLUSTER = "planets_agents.jobs.cluster"


def test_two_workers_survive_a_kill_and_end_as_unbroken_ones(tmp_path):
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
