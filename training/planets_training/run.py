"""One training run, from an empty folder or a checkpoint to the final matches."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

import torch
from stable_baselines3.common.callbacks import BaseCallback

from planets_agents.policies import Policy
from planets_agents.policies.files import POLICY_FILE
from planets_agents.reports.formats import printable
from planets_agents.reports.progress import progress_bar
from planets_agents.reports.table import percent
from planets_env import AgentSource, InvalidInput
from planets_env.players.finding import agent_name
from planets_training import folder as files
from planets_training.callbacks import EvaluationCallback
from planets_training.checkpoint import load_checkpoint, save_checkpoint
from planets_training.config import Config, revised
from planets_training.curves import draw_curve
from planets_training.evaluation import check_agents, evaluate
from planets_training.launch import assembled
from planets_training.learner import Learner
from planets_training.logs import Evaluation, History, Logs
from planets_training.results import RunResult
from planets_training.torch_policy import TorchPolicy
from planets_training.workers import Workers


def train(
    config: Config,
    out: str | os.PathLike[str],
    *,
    callbacks: Sequence[BaseCallback] = (),
    opponents: Sequence[AgentSource] = (),
    workers: int = 1,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> RunResult:
    """Train a policy, and keep it with its logs and checkpoint in the folder `out`.

    Args:
        config: From `make_config`.
        out: A new or empty folder, unless `resume` or `overwrite` is set.
        callbacks: Those of Stable-Baselines3, or `EvaluationCallback`s. They run in this process.
        opponents: More agents for the league, which may be objects. To resume, pass them again.
        workers: How many local processes share the run. Under torchrun, its processes do.
        resume: Go on from the folder's last checkpoint. A larger budget extends the run.
        overwrite: Replace the run in the folder.
        progress: Show a bar and each regular match on standard error.
    """
    if not isinstance(callbacks, list | tuple) or not isinstance(opponents, list | tuple):
        raise InvalidInput("callbacks and opponents must be lists.")
    if strays := [each for each in callbacks if not isinstance(each, BaseCallback)]:
        raise InvalidInput(f"A callback must be a BaseCallback, unlike {type(strays[0]).__name__}.")
    work = partial(_work, config, Path(out), opponents, resume, overwrite)
    with assembled(workers, config.device, work) as team:
        return work(team, callbacks, progress)


def load_run(folder: str | os.PathLike[str]) -> Policy:
    """The agent of a run's last checkpoint, also where its network is too special for a file.

    This imports the code that the run's config names, so use it only on runs that you trust.
    """
    config = files.read_manifest(Path(folder)).config
    learner = Learner(revised(config, {"device": "cpu", "league": {"opponents": []}}))
    load_checkpoint(Path(folder) / files.CHECKPOINT, learner, games=False)
    return learner.snapshot(os.fspath(folder))


def _work(
    config: Config,
    folder: Path,
    opponents: Sequence[AgentSource],
    resume: bool,
    overwrite: bool,
    workers: Workers,
    callbacks: Sequence[BaseCallback] = (),
    progress: bool = False,
) -> RunResult:
    config, names = workers.share(config), list(map(agent_name, opponents))
    with _torch_threads(config.threads):
        # A config that cannot work fails before the folder is touched.
        learner = Learner(config, workers, opponents, callbacks)
        check_agents(config, learner.snapshot("The trained policy"))
        holding = files.claim(folder, config, resume, overwrite, opponents=names)
        with holding if workers.leads else nullcontext():
            return _Run(learner, folder, callbacks, progress and workers.leads).complete()


@contextmanager
def _torch_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # The odds of bad actions get that small, which is very slow.
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)


class _Run:
    """Every worker goes through the same steps. The leader alone plays matches and writes."""

    def __init__(
        self, learner: Learner, folder: Path, callbacks: Sequence[BaseCallback], shown: bool
    ) -> None:
        self.learner, self.config, self.workers = learner, learner.config, learner.workers
        self.folder, self.shown, self.stopped = folder, shown, False
        self.listeners = [each for each in callbacks if isinstance(each, EvaluationCallback)]
        checkpoint = folder / files.CHECKPOINT
        self.resumed = self.workers.share(checkpoint.exists())
        self.history = load_checkpoint(checkpoint, learner) if self.resumed else History()
        self.logs = Logs(folder, self.history, learner.steps) if self.workers.leads else None
        self._clocks = time.monotonic(), time.process_time()

    def complete(self) -> RunResult:
        config, history, learner = self.config, self.history, self.learner
        budget = {"self": learner.model, "total_timesteps": config.steps or 0}
        learner.callback.on_training_start(budget, {})
        if not self.resumed:
            self._begin()
        self._improve()
        learner.callback.on_training_end()
        result = RunResult(
            config.game, config.seed, learner.steps, history.seconds, history.cpu_seconds,
            self._matches(final=True), history.evaluations,
        )  # fmt: skip
        if self.workers.leads:
            files.write_json(self.folder / files.RESULTS, result.to_dict())
        return self.workers.share(result)

    def _begin(self) -> None:
        """The first match also compiles what is needed, so the clock starts after it."""
        self._evaluate()
        self._clocks = time.monotonic(), time.process_time()
        if (agent := self.config.warm_start.agent) is not None:
            with progress_bar("imitated", self.config.warm_start.decisions, self.shown) as bar:
                for decisions in self.learner.warm_start(agent):
                    bar.advance(decisions)
            self._tick()
            self._evaluate()
            self._save()

    def _improve(self) -> None:
        config, learner, history = self.config, self.learner, self.history
        every, saved_at, shown = config.evaluation.every_steps, history.seconds, 0
        total = config.steps or max(round(60 * (config.minutes or 0)), 1)
        with progress_bar("steps" if config.steps else "seconds", total, self.shown) as bar:
            while (progress := self._progress()) < 1 and not self.stopped:
                bar.advance(int(progress * total) - shown)
                shown, before = int(progress * total), learner.steps
                figures = learner.improve(progress)
                self._tick()
                if figures is None:
                    break
                if self.logs:
                    self.logs.add_rollout(learner.steps, figures)
                if learner.steps // every > before // every or self._progress() >= 1:
                    self._evaluate()
                if history.seconds - saved_at >= config.checkpoint_seconds:
                    self._save()
                    saved_at = history.seconds
        self._save()

    def _progress(self) -> float:
        if self.config.minutes is not None:
            return self.history.seconds / (60 * self.config.minutes)
        return self.learner.steps / (self.config.steps or 1)

    def _tick(self) -> None:
        """Count the leader's time on the wall, and everybody's on the processor."""
        before, self._clocks = self._clocks, (time.monotonic(), time.process_time())
        own = (self._clocks[0] - before[0]) * self.workers.leads, self._clocks[1] - before[1]
        seconds, cpu_seconds = self.workers.total(*own)
        self.history.seconds += seconds
        self.history.cpu_seconds += cpu_seconds

    def _evaluate(self) -> None:
        self.learner.check()
        for row in self._matches(final=False):
            assert self.logs
            self.logs.add_evaluation(row)
            if self.shown:
                print(
                    f"seed {self.config.seed} {row.seconds:6.0f} s {row.steps:12,} steps  "
                    f"{percent(row.win_rate):>6} against {printable(row.label)}",
                    file=sys.stderr,
                )
            self.stopped |= False in [each.on_evaluation(row) for each in self.listeners]
        self.stopped = self.workers.share(self.stopped)

    def _matches(self, final: bool) -> list[Evaluation]:
        if not self.workers.leads:
            return []
        clocks = self.history.model_dump(include={"seconds", "cpu_seconds"})
        policy = self.learner.snapshot("trained")
        return list(
            evaluate(self.config, policy, final, self.shown, steps=self.learner.steps, **clocks)
        )

    def _save(self) -> None:
        save_checkpoint(self.folder / files.CHECKPOINT, self.learner, self.history)
        if self.logs:
            if not isinstance(policy := self.learner.snapshot(), TorchPolicy):
                policy.save(self.folder / POLICY_FILE)
            self.logs.flush()
            draw_curve(self.folder / files.CURVE, self.config.game, [self.history.evaluations])
