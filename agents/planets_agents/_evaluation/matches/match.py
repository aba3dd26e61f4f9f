"""A match: one agent a seat, over paired deals."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from numbers import Real
from pathlib import Path
from typing import IO, Any

import numpy as np

from planets_agents._agents import list_agents, ruleset_seating
from planets_agents._evaluation.matches.critic import find_critic
from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.matches.record_folder import RecordFolder, keeping_games
from planets_agents._evaluation.matches.regret import find_solution
from planets_agents._evaluation.matches.result import MatchResult
from planets_agents._evaluation.matches.roster import Played, Roster
from planets_agents._evaluation.matches.schedule import MAX_GAMES, whole_deals
from planets_agents._evaluation.matches.statistics import deals_for_precision, without_luck
from planets_agents._evaluation.matches.trades import TradeStudy, check_trade_file, writing_trades
from planets_agents._evaluation.partial import keeping_partial
from planets_agents.jobs import Runner, open_runner
from planets_agents.solver.solving import SolutionSource
from planets_env import AgentSource, InvalidInput
from planets_env.kit import Array, Domain, domain_seed, resolve_seed
from planets_env.utils.checks import flag, integer
from planets_env.utils.files import write_atomically
from planets_env.utils.progress import Bar, progress_bar

DEFAULT_GAMES = 1000
FINEST_PRECISION = 0.0005


def match(
    name: str,
    agents: Sequence[AgentSource],
    games: int | None = None,
    seed: int | None = 0,
    *,
    precision: float | None = None,
    adjust_luck: bool | AgentSource = False,
    regret: bool | SolutionSource = False,
    on_error: str = "raise",
    records: str | os.PathLike[str] | None = None,
    resume: bool = False,
    count_trades: bool = False,
    trades: str | os.PathLike[str] | None = None,
    trade_critic: AgentSource | None = None,
    workers: int = 1,
    ray: str | None = None,
    device: str = "cpu",
    domain: Domain = Domain.MATCH,
    progress: bool = False,
    **rules: Any,
) -> MatchResult:
    """Play each deal in every seat rotation, and give each agent's win rate with its interval.

    Args:
        name: The game.
        agents: One for each seat. They set the player count.
        games: How many to play, rounded up to whole deals. The default is 1,000.
        seed: Fixes the deals, the seating and the agents' own seeds. `None` draws one.
        precision: Instead of `games`: play until no interval is wider than twice this.
        adjust_luck: Also give each agent's win rate with the luck taken out, which has the same
            mean and a tighter interval. `precision` then goes by that. `True` uses the critic of
            `baseline-v1`, and an agent that has `win_chances` gives its own.
        regret: Also give the share of the win that each agent's choices gave away. `True` solves
            the game first; a `Solution` or its file saves that time.
        on_error: An agent that raises an error or plays an illegal action stops the match
            with `AgentFailed` under `"raise"`, and loses that game under `"forfeit"`.
        records: A folder in which to save every game as `game-000000.json` and so on.
        resume: Keep the games that `records` holds, and play only the rest. They must have this
            match's rules, seed and agents.
        count_trades: Also give each agent's offers, trades, gifts and so on. Each game is replayed
            in Python for that.
        trades: A `.csv` file for a row on each offer, counter-offer and deal. The result then has
            each agent's gain from trade, and that of its partners.
        trade_critic: The agent whose `win_chances` value those, in place of `baseline-v1`.
        workers: How many local processes share the games. The result does not depend on it.
        ray: The address of a Ray cluster to play on instead.
        device: A GPU, such as `"cuda"`, for the games. The result is the same.
        domain: The purpose of the games. Two purposes share no deals, whatever their seeds.
        progress: Whether to show a progress bar.
        **rules: The game's options.
    """
    agents = list_agents(agents, "A match")
    ruleset = ruleset_seating(name, agents, rules)
    if precision is not None:
        _check_precision(precision, games)
    games = integer("games", DEFAULT_GAMES if games is None else games, 1, MAX_GAMES)
    seed = resolve_seed(seed)
    folder = None if records is None else RecordFolder(Path(records))
    if flag("resume", resume) and folder is None:
        raise InvalidInput("resume needs records, the folder that holds the games so far.")
    if folder:
        folder.check(resume)
    if trade_critic is not None and trades is None:
        raise InvalidInput("trade_critic needs trades, the file to write them to.")
    trade_file = None if trades is None else check_trade_file(trades)
    roster = Roster(ruleset, agents, on_error, folder is not None, count_trades, device)
    saves_each_game = resume or roster.has_provider
    if saves_each_game and (ray is not None or roster.on_gpu):
        raise InvalidInput("A match that resumes or has a language model takes no ray or device.")
    roster.critic = find_critic(adjust_luck, ruleset)
    if trade_file:
        roster.trades = TradeStudy(ruleset, trade_critic)
    roster.solution = find_solution(regret, ruleset, progress)

    with (
        open_runner(workers, ray, gpus=int(roster.on_gpu)) as runner,
        progress_bar("games", 0, progress) as bar,
        keeping_games(folder, seed) if saves_each_game else nullcontext() as roster.folder,
        writing_trades(trade_file, ruleset.players) if trade_file else nullcontext() as trade_rows,
    ):
        series = Series(roster, domain_seed(domain, seed), runner, bar, folder, trade_rows)
        with keeping_partial(series.parts, lambda: series.result(seed)):
            if precision is None:
                deals = whole_deals(games, ruleset.players)
                bar.resize(deals * ruleset.players)
                series.play_up_to(deals)
            else:
                series.play_until(precision)
    return series.result(seed)


class Series:
    """The games of a match so far. The roster has one agent a seat."""

    def __init__(
        self,
        roster: Roster,
        seed: int,
        runner: Runner,
        bar: Bar,
        records: RecordFolder | None = None,
        trade_rows: IO[str] | None = None,
    ) -> None:
        self._roster, self._seed, self._runner = roster, seed, runner
        self._bar, self._records, self._trade_rows = bar, records, trade_rows
        self._lineup = tuple(range(len(roster.names)))
        self.parts: list[Played] = []

    @property
    def deals(self) -> int:
        return sum(part.outcomes.games for part in self.parts) // len(self._lineup)

    def result(self, seed: int) -> MatchResult:
        """The games so far, under the seed that the user knows."""
        roster = self._roster
        critic = roster.critic.name if roster.critic else None
        trade_critic = roster.trades.critic.name if roster.trades else None
        games = self._joined()
        return MatchResult.of(roster.ruleset, seed, roster.names, *games, critic, trade_critic)

    def play_until(self, precision: float) -> None:
        """Play until no interval is wider than twice that."""
        while (deals := deals_for_precision(self._deal_shares(), precision)) > self.deals:
            self._bar.resize(deals * len(self._lineup))
            self.play_up_to(deals)

    def play_up_to(self, deals: int) -> None:
        jobs = self._roster.jobs(self._lineup, self._seed, range(self.deals, deals))
        number = self.deals * len(self._lineup)
        for played in self._runner.map(self._roster, jobs):
            if self._records is not None:
                for offset, record in enumerate(played.records):
                    write_atomically(self._records.file(number + offset), record)
            if self._trade_rows:
                self._trade_rows.write(played.trades)
            self.parts.append(played._replace(records=[], trades=""))
            number += played.outcomes.games
            self._bar.advance(played.outcomes.games)

    def _joined(self) -> tuple[Outcomes, dict[str, Array]]:
        parts, none = self.parts, Outcomes.none(len(self._lineup))
        names = parts[0].metrics if parts else ()
        metrics = {name: np.concatenate([part.metrics[name] for part in parts]) for name in names}
        return Outcomes.join([none, *(part.outcomes for part in parts)]), metrics

    def _deal_shares(self) -> Array:
        """Each agent's mean share of the win, as (deals, agents), less any measured luck."""
        outcomes, metrics = self._joined()
        shares = outcomes.deal_means(outcomes.shares())
        if "luck" in metrics:
            return without_luck(shares, outcomes.deal_means(metrics["luck"]))
        return shares


def _check_precision(precision: Any, games: int | None) -> None:
    if games is not None:
        raise InvalidInput("Give games or precision, not both.")
    if not isinstance(precision, Real) or not FINEST_PRECISION <= float(precision) < 0.5:
        raise InvalidInput(
            f"precision must be at least {FINEST_PRECISION} and below 0.5, not {precision!r}. "
            "One percentage point is 0.01."
        )
