"""One config, trained from several seeds."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from planets_agents.jobs import Runner, open_runner
from planets_env import InvalidInput
from planets_env.utils.checks import integer
from planets_env.utils.files import write_atomically
from planets_training.devices import usable_device
from planets_training.run import folder as files
from planets_training.run.agents import Agents
from planets_training.run.config import Config
from planets_training.run.curves import draw_curve
from planets_training.run.launch import launched_by_torchrun
from planets_training.run.results import RunResult, SeedsResult
from planets_training.run.signals import deferred_signals
from planets_training.run.suitability import check_league
from planets_training.run.training import Job
from planets_training.run.tuning import revised
from planets_training.selfplay.workers import Workers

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
    if launched_by_torchrun():
        raise InvalidInput("torchrun shares one run, so it cannot train several seeds.")
    if not resume:
        check_league(config.league, 0)
    if ray is None:
        usable_device(config.device)
    agents = Agents(config, (), top if resume else None)
    jobs = [Job(each, files.seed_folder(top, each.seed).absolute(), agents) for each in configs]
    runner = open_runner(workers, ray, gpus=int(config.device.startswith("cuda")))
    with runner, files.claim(top, config, agents, resume, overwrite, seeds):
        runs = _run_here(runner, jobs, progress) if ray is None else _run_on_cluster(runner, jobs)
        result = SeedsResult(list(runs))
        draw_curve(top / files.CURVE, config.game, [run.curve for run in result.runs])
        files.write_json(top / files.RESULTS, result.to_dict())
    return result


def _run_here(runner: Runner, jobs: list[Job], progress: bool) -> list[RunResult]:
    """Ctrl-C reaches this process alone, so a file tells the others to save and stop."""
    with tempfile.TemporaryDirectory() as scratch:
        stop = Path(scratch, "stop")
        with deferred_signals(stop.touch):
            stoppable = (replace(job, stop_file=stop) for job in jobs)
            runs = list(runner.map(partial(_train_unless_stopped, progress), stoppable))
    if None in runs:
        raise KeyboardInterrupt
    return cast(list[RunResult], runs)


def _train_unless_stopped(progress: bool, job: Job) -> RunResult | None:
    """To raise would end the other seeds before they have saved."""
    with suppress(KeyboardInterrupt):
        if not job.is_called_off:
            return _train(job, progress)
    return None


def _train(job: Job, progress: bool = False) -> RunResult:
    job = replace(job, resume=(job.folder / files.MANIFEST).exists())
    return job.run(Workers(), shown=progress)


def _run_on_cluster(runner: Runner, jobs: list[Job]) -> Iterator[RunResult]:
    """A cluster shares no disk, so each run's folder travels with its job and with its result."""
    parcels = ((job, _pack(job.folder)) for job in jobs)
    for job, (run, made) in zip(jobs, runner.map(_train_away, parcels), strict=True):
        _unpack(made, job.folder)
        yield run


def _train_away(parcel: tuple[Job, Files]) -> tuple[RunResult, Files]:
    job, begun = parcel
    with tempfile.TemporaryDirectory() as scratch:
        _unpack(begun, Path(scratch))
        return _train(replace(job, folder=Path(scratch))), _pack(Path(scratch))


def _pack(folder: Path) -> Files:
    paths = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _unpack(packed: Files, folder: Path) -> None:
    for name, content in packed.items():
        write_atomically(folder / name, content)
