"""One training run, from an empty folder or a checkpoint to the final matches."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any, cast

from stable_baselines3.common.callbacks import BaseCallback

from planets_agents.policies.files import POLICY_FILE
from planets_agents.reports.formats import printable
from planets_agents.reports.table import percent
from planets_env import AgentSource, InvalidInput
from planets_env.core.ruleset import make_rulesets
from planets_env.players.player import Player
from planets_env.utils.progress import progress_bar
from planets_training.run import folder as files
from planets_training.run.agents import Agents
from planets_training.run.checkpoint import check_state, load_checkpoint, save_checkpoint
from planets_training.run.config import Config
from planets_training.run.curves import draw_curve
from planets_training.run.evaluation import evaluate, listeners_in
from planets_training.run.launch import assembled, is_leader
from planets_training.run.learner import Learner
from planets_training.run.logs import Evaluation, History, open_logger
from planets_training.run.results import RunResult
from planets_training.run.signals import deferred_signals
from planets_training.run.suitability import check_league
from planets_training.run.threads import working_threads
from planets_training.run.tuning import revised
from planets_training.sb3.export import has_policy_file
from planets_training.selfplay.workers import Workers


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
        overwrite: Replace the run in the folder, once this one has finished.
        progress: Show a bar and each regular match on standard error.
    """
    if not isinstance(callbacks, list | tuple) or not isinstance(opponents, list | tuple):
        raise InvalidInput("callbacks and opponents must be lists.")
    if strays := [each for each in callbacks if not isinstance(each, BaseCallback)]:
        raise InvalidInput(f"A callback must be a BaseCallback, unlike {type(strays[0]).__name__}.")
    folder, job = Path(out), None
    if is_leader():
        if not resume:
            check_league(config.league, len(opponents))
        agents = Agents(config, opponents, folder if resume else None)
        job = Job(config, folder, agents, resume, overwrite)
    with assembled(workers, _follow) as team:
        return cast(Job, team.share(job)).run(team, callbacks, progress)


def _follow(team: Workers) -> None:
    cast(Job, team.share(None)).run(team)


def load_run(folder: str | os.PathLike[str]) -> Any:
    """The agent of a run's last checkpoint, also where its network is too special for a file.

    This imports the code that the run's config names, so use it only on runs that you trust.
    """
    learner = Learner(revised(files.read_manifest(Path(folder)).config, {"device": "cpu"}))
    load_checkpoint(Path(folder) / files.CHECKPOINT, learner, games=False)
    return learner.agent(os.fspath(folder))


@dataclass(frozen=True)
class Job:
    """A run as it is sent to other processes.

    Attributes:
        stop_file: Once this exists, it is as if Ctrl-C had reached the process.
    """

    config: Config
    folder: Path
    agents: Agents
    resume: bool = False
    overwrite: bool = False
    stop_file: Path | None = None

    @property
    def is_called_off(self) -> bool:
        return self.stop_file is not None and self.stop_file.exists()

    def run(
        self, workers: Workers, callbacks: Sequence[BaseCallback] = (), shown: bool = False
    ) -> RunResult:
        config = self.config
        with working_threads(config, workers):
            # A config that cannot work fails before the folder is touched.
            learner = Learner(config, workers, self.agents.league)
            check_state(learner.model)
            held_out = make_rulesets(config.game, config.held_out_rules)
            Player(learner.agent("The trained policy"), *held_out)
            claim = files.claim(self.folder, config, self.agents, self.resume, self.overwrite)
            with claim if workers.leads else nullcontext():
                return _Run(self, learner, callbacks, shown and workers.leads).complete()


class _Run:
    """Every worker goes through the same steps. The leader alone plays matches and writes."""

    def __init__(
        self, job: Job, learner: Learner, callbacks: Sequence[BaseCallback], shown: bool
    ) -> None:
        self.job, self.config, self.folder = job, job.config, job.folder
        self.learner, self.model, self.workers = learner, learner.model, learner.workers
        self.callbacks, self.shown = list(callbacks), shown
        self.stopped = self.interrupted = False
        self.signaled = Event()
        checkpoint = self.folder / files.CHECKPOINT
        self.resumed = self.workers.share(checkpoint.exists())
        self.history = load_checkpoint(checkpoint, learner) if self.resumed else History()
        self._clocks = time.monotonic(), time.process_time()

    def complete(self) -> RunResult:
        config, history, steps = self.config, self.history, self.learner.steps
        if self.workers.leads:
            self.model.set_logger(open_logger(self.folder, history, steps))
        with closing(self.model.logger):
            left = max((config.steps or 0) - steps, 0)
            callback = self.model.begin_learning(left, self.callbacks, reset_num_timesteps=False)
            if not self.resumed:
                self._begin()
            self._train_and_save(callback)
            if callback:
                callback.on_training_end()
        result = RunResult(
            game=config.game,
            algorithm=config.algorithm,
            seed=config.seed,
            steps=self.learner.steps,
            seconds=history.seconds,
            cpu_seconds=history.cpu_seconds,
            matches=self._matches(final=True),
            curve=history.evaluations,
        )
        if self.workers.leads:
            files.write_json(self.folder / files.RESULTS, result.to_dict())
        return self.workers.share(result)

    def _begin(self) -> None:
        """The first match also compiles what is needed, so the clock starts after it."""
        self._evaluate()
        self._clocks = time.monotonic(), time.process_time()
        if (agent := self.config.warm_start.agent) is not None:
            with progress_bar("imitated", self.config.warm_start.decisions, self.shown) as bar:
                for decisions in self.learner.warm_start(self.job.agents.named[agent]):
                    bar.advance(decisions)
            self._tick()
            self._evaluate()
            self._save()

    def _train_and_save(self, callback: BaseCallback | None) -> None:
        start = self.learner.steps
        with deferred_signals(self.signaled.set):
            try:
                self._improve(callback)
            except BaseException:
                # Other workers cannot be asked for their games, nor half an update be kept.
                is_whole = self.workers.count == 1 and not self.learner.is_updating
                if is_whole and self.learner.steps > start and self.history.seen:
                    self._save()
                raise
            self._save()
        if self.interrupted:  # In a worker that the signal did not reach.
            raise KeyboardInterrupt

    def _improve(self, callback: BaseCallback | None) -> None:
        """Train until the budget is spent, a callback says stop, or any worker is interrupted."""
        config, learner, history = self.config, self.learner, self.history
        every, saved_at, shown = config.evaluation.every_steps, history.seconds, 0
        total = config.steps or max(round(60 * (config.minutes or 0)), 1)
        with progress_bar("steps" if config.steps else "seconds", total, self.shown) as bar:
            while (progress := self._progress()) < 1 and not (self.stopped or self.interrupted):
                bar.advance(int(progress * total) - shown)
                shown, before = int(progress * total), learner.steps
                self.stopped = not learner.improve(progress, callback)
                self._tick()
                with files.writing(self.folder / files.TENSORBOARD):
                    self.model.dump_logs()
                is_due = learner.steps // every > before // every or self._progress() >= 1
                if is_due and not self.stopped:
                    self._evaluate()
                if history.seconds - saved_at >= config.checkpoint_seconds:
                    self._save()
                    saved_at = history.seconds

    def _progress(self) -> float:
        if self.config.minutes is not None:
            return self.history.seconds / (60 * self.config.minutes)
        return self.learner.steps / (self.config.steps or 1)

    def _tick(self) -> None:
        """Agree on the leader's time on the wall, everybody's on the processor, and interrupts."""
        before, self._clocks = self._clocks, (time.monotonic(), time.process_time())
        seconds, cpu_seconds, interrupts = self.workers.total(
            self._clocks[0] - before[0] if self.workers.leads else 0,
            self._clocks[1] - before[1],
            self.signaled.is_set() or self.job.is_called_off,
        )
        self.history.seconds += seconds
        self.history.cpu_seconds += cpu_seconds
        self.interrupted = interrupts > 0

    def _evaluate(self) -> None:
        self.learner.check()
        listeners = [each for callback in self.callbacks for each in listeners_in(callback)]
        for row in self._matches(final=False):
            self.history.evaluations.append(row)
            key = f"win_rate/{row.label} ({row.players} players)"
            self.model.logger.record(key, row.win_rate, exclude="csv")
            if row.regret:
                key = f"regret/{row.label}"
                self.model.logger.record(key, row.regret[0], exclude="csv")
            self.model.logger.dump(row.steps)
            if self.shown:
                regret = f", regret {row.regret[0]:.5f}" if row.regret else ""
                print(
                    f"seed {self.config.seed} {row.seconds:6.0f} s {row.steps:12,} steps  "
                    f"{percent(row.win_rate):>6} against {printable(row.label)}{regret}",
                    file=sys.stderr,
                )
            self.stopped |= False in [each.on_evaluation(row) for each in listeners]
        self.stopped = self.workers.share(self.stopped)

    def _matches(self, final: bool) -> list[Evaluation]:
        if not self.workers.leads:
            return []
        clocks = self.history.model_dump(include={"seconds", "cpu_seconds"})
        trained, agents = self.learner.agent("trained"), self.job.agents
        steps = self.learner.steps
        return list(
            evaluate(self.config, trained, agents, final, self.shown, steps=steps, **clocks)
        )

    def _save(self) -> None:
        save_checkpoint(self.folder / files.CHECKPOINT, self.learner, self.history)
        if self.workers.leads:
            with files.writing(self.folder):  # It would be that of earlier weights.
                (self.folder / files.RESULTS).unlink(missing_ok=True)
            if has_policy_file(agent := self.learner.agent()):
                agent.save(self.folder / POLICY_FILE)
            self.history.write_csv(self.folder)
            draw_curve(self.folder / files.CURVE, self.config.game, [self.history.evaluations])
