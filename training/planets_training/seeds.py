"""One config, trained from several seeds."""

import os
import tempfile
from functools import partial
from pathlib import Path

from planets_agents.jobs import open_runner
from planets_env import InvalidInput
from planets_env.utils.checks import integer
from planets_env.utils.files import write_atomically
from planets_training import folder as files
from planets_training.config import Config, revised
from planets_training.curves import draw_curve
from planets_training.evaluation import check_agents
from planets_training.launch import launched_by_torchrun
from planets_training.models import usable_device
from planets_training.results import RunResult, SeedsResult
from planets_training.run import train

Files = dict[str, bytes]


def train_seeds(
    config: Config,
    out: str | os.PathLike[str],
    seeds: int,
    *,
    workers: int = 1,
    ray: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> SeedsResult:
    """Train `seeds` runs, from `config.seed` upward, in the folders `seed-<n>` of `out`.

    They share `workers` local processes, or the Ray cluster at the address `ray`. The other
    arguments are those of `train`.
    """
    seeds, top = integer("seeds", seeds, 1, 1000), Path(out)
    configs = [revised(config, {"seed": config.seed + offset}) for offset in range(seeds)]
    check_agents(config)
    if ray is None:
        usable_device(config.device)
    if launched_by_torchrun():
        raise InvalidInput("torchrun shares one run, so it cannot train several seeds.")
    runner = open_runner(workers, ray, gpus=int(config.device.startswith("cuda")))
    with runner, files.claim(top, config, resume, overwrite, seeds):
        folders = [files.seed_folder(top, each.seed).absolute() for each in configs]
        if ray is None:
            jobs = zip(configs, folders, strict=True)
            runs = list(runner.map(partial(_train_here, progress), jobs))
        else:
            runs, parcels = [], zip(configs, map(_pack, folders), strict=True)
            for folder, (run, made) in zip(folders, runner.map(_train_away, parcels), strict=True):
                _unpack(made, folder)
                runs.append(run)
        result = SeedsResult(runs)
        draw_curve(top / files.CURVE, config.game, [run.curve for run in runs])
        files.write_json(top / files.RESULTS, result.to_dict())
    return result


def _train_here(progress: bool, job: tuple[Config, Path]) -> RunResult:
    config, folder = job
    return train(config, folder, resume=(folder / files.MANIFEST).exists(), progress=progress)


def _train_away(job: tuple[Config, Files]) -> tuple[RunResult, Files]:
    """A cluster shares no disk, so the run's folder travels with the job and with its result."""
    config, begun = job
    with tempfile.TemporaryDirectory() as scratch:
        _unpack(begun, Path(scratch))
        return _train_here(False, (config, Path(scratch))), _pack(Path(scratch))


def _pack(folder: Path) -> Files:
    paths = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _unpack(packed: Files, folder: Path) -> None:
    for name, content in packed.items():
        write_atomically(folder / name, content)
