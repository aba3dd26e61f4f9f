"""One training run, from an empty folder or a checkpoint to the final matches."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import torch

from planets_agents import match
from planets_agents._evaluation.reports.formats import printable
from planets_agents._evaluation.reports.table import percent
from planets_agents._progress import progress_bar
from planets_agents.policies.files import POLICY_FILE
from planets_env._players.player import Player
from planets_env.kit import Domain, derive, resolve_seed
from planets_training import folder as files
from planets_training.checkpoint import load_checkpoint, save_checkpoint
from planets_training.config import Config
from planets_training.curves import draw_curve
from planets_training.learner import Learner
from planets_training.logs import Evaluation, History, Logs
from planets_training.results import RunResult


def train(
    config: Config,
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> RunResult:
    """Train a policy, and keep it with its logs and checkpoint in the folder `out`.

    Args:
        config: From `make_config`.
        out: A new or empty folder, unless one of the next two is set.
        resume: Go on from the folder's last checkpoint.
        overwrite: Replace the run in the folder.
        progress: Show a bar and each regular match on standard error.
    """
    check_agents(config)
    with _torch_threads(config.threads):
        learner = Learner(config)  # A config that cannot work fails before the folder is touched.
        with files.claim(Path(out), config, resume, overwrite):
            return _Run(learner, Path(out), progress).complete()


def check_agents(config: Config) -> None:
    """Refuse an agent that cannot play now, and not after hours of training."""
    named = [*config.league.opponents, *config.evaluation.opponents]
    named += [*config.evaluation.final_opponents, *filter(None, [config.warm_start.agent])]
    for agent in dict.fromkeys(named):
        Player(agent, *config.rulesets)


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
    def __init__(self, learner: Learner, folder: Path, shown: bool) -> None:
        self.learner, self.config = learner, learner.config
        self.folder, self.shown = folder, shown
        self.resumed = (folder / files.CHECKPOINT).exists()
        self.history = (
            load_checkpoint(folder / files.CHECKPOINT, learner) if self.resumed else History()
        )
        self.logs = Logs(folder, self.history, learner.steps)
        self._clocks = time.monotonic(), time.process_time()

    def complete(self) -> RunResult:
        config, history = self.config, self.history
        with closing(self.logs):
            if not self.resumed:
                self._begin()
            self._improve()
        settings = config.evaluation
        finals = list(self._matches(settings.final_opponents, settings.final_games, final=True))
        result = RunResult(
            config.game, config.seed, self.learner.steps, history.seconds, history.cpu_seconds,
            finals, history.evaluations,
        )  # fmt: skip
        files.write_json(self.folder / files.RESULTS, result.to_dict())
        return result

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
            while (progress := self._progress()) < 1:
                bar.advance(int(progress * total) - shown)
                shown, before = int(progress * total), learner.steps
                figures = learner.improve(progress)
                self._tick()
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
        before, self._clocks = self._clocks, (time.monotonic(), time.process_time())
        self.history.seconds += self._clocks[0] - before[0]
        self.history.cpu_seconds += self._clocks[1] - before[1]

    def _evaluate(self) -> None:
        settings = self.config.evaluation
        for row in self._matches(settings.opponents, settings.games, final=False):
            self.logs.add_evaluation(row)
            if self.shown:
                print(
                    f"seed {self.config.seed} {row.seconds:6.0f} s {row.steps:12,} steps  "
                    f"{percent(row.win_rate):>6} against {printable(row.opponent)}",
                    file=sys.stderr,
                )

    def _matches(self, opponents: Sequence[str], games: int, final: bool) -> Iterator[Evaluation]:
        """Regular matches have the fewest players; final ones, every count and new deals."""
        config, history, policy = self.config, self.history, self.learner.snapshot("trained")
        counts = sorted({ruleset.players for ruleset in config.rulesets})
        seed = derive(resolve_seed(config.seed), int(final))
        for opponent in opponents:
            for players in counts if final else counts[:1]:
                result = match(
                    config.game, [policy, *[opponent] * (players - 1)], games, seed,
                    domain=Domain.EVALUATION, progress=final and self.shown,
                    **{**config.rules, "players": players},
                )  # fmt: skip
                own = result.agents[0]
                yield Evaluation(
                    steps=self.learner.steps,
                    seconds=history.seconds,
                    cpu_seconds=history.cpu_seconds,
                    opponent=opponent,
                    players=players,
                    games=result.games,
                    win_rate=own.win_rate,
                    low=own.low,
                    high=own.high,
                )

    def _save(self) -> None:
        save_checkpoint(self.folder / files.CHECKPOINT, self.learner, self.history)
        self.learner.snapshot().save(self.folder / POLICY_FILE)
        self.logs.flush()
        draw_curve(self.folder / files.CURVE, self.config.game, [self.history.evaluations])
