"""The offers and deals of a match: a CSV row for each, and each seat's gain from them."""

import logging
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from planets_agents._evaluation.matches.critic import Critic
from planets_agents._evaluation.matches.luck import by_step
from planets_agents._evaluation.matches.schedule import Schedule
from planets_agents.knowledge import knowledge_of
from planets_agents.knowledge.trade_log import Trade, TradeLog
from planets_agents.reports.formats import csv_lines
from planets_env import AgentSource, InvalidInput, Ruleset
from planets_env.kit import FORFEIT, Array
from planets_env.utils.files import atomic_path, check_writable, partial_path

GAINS = "trade_gain", "partners_gain"
_DIGITS = 6


class TradeStudy:
    """Replays finished games to list their trades. A copy of it works in another process."""

    def __init__(self, ruleset: Ruleset, critic: AgentSource | None) -> None:
        self._ruleset = ruleset
        self._new_log(0)  # It refuses rules without trade.
        self.critic = Critic(True if critic is None else critic, ruleset, "Valuing trades")

    def _new_log(self, size: int) -> TradeLog:
        if (new_log := knowledge_of(self._ruleset.engine).trade_log) is None:
            raise InvalidInput(f"{self._ruleset.id} has no trades to write.")
        return new_log(self._ruleset, size, lambda games, slots: self.critic.values(games, slots))

    def __call__(
        self,
        schedule: Schedule,
        histories: Sequence[Sequence[int]],
        names: Sequence[str],
        first_game: int,
    ) -> tuple[dict[str, Array], str]:
        """Each of the `GAINS` as (games, seats), and the lines for the file."""
        trades = self._replay(schedule, histories)
        own, partners = np.zeros((2, *schedule.seated.shape))
        for deal in trades:
            if deal.kind == "deal":
                sides = deal.slot, [deal.seat, deal.partner]
                own[sides] += deal.gain, deal.partner_gain
                partners[sides] += deal.partner_gain, deal.gain
        seated = [[names[index] for index in game] for game in schedule.seated.tolist()]
        rows = (_cells(trade, first_game + trade.slot, seated[trade.slot]) for trade in trades)
        return dict(zip(GAINS, (own, partners), strict=True)), csv_lines(rows)

    def _replay(self, schedule: Schedule, histories: Sequence[Sequence[int]]) -> list[Trade]:
        """Forced moves are played one by one, since many answers are among them."""
        size, skipped_forced = len(histories), self._ruleset.options.skip_forced
        games = schedule.deal(self._ruleset, auto_reset=False, skip_forced=False)
        log, slots, played = self._new_log(size), np.arange(size), np.zeros(size, int)
        chosen = by_step([[*history, FORFEIT] for history in histories])
        skips = np.zeros(schedule.seated.shape, bool)
        while True:
            seats = games.to_act.copy()
            forced = skips[slots, seats] & (games.masks.sum(axis=1, dtype=np.int16) == 1)
            actions = np.where(forced, games.masks.argmax(axis=1), chosen[played, slots])
            if not (moving := actions != FORFEIT).any():
                return log.trades()
            played += moving & ~forced
            skips[slots[moving], seats[moving]] = skipped_forced  # But never a seat's first.
            log.step(games, actions, moving)


def _columns(players: int) -> list[str]:
    return [
        *("game", "turn", "kind", "seat", "agent", "partner", "partner_agent", "give", "want"),
        *("chance", "gain", "partner_chance", "partner_gain"),
        *(f"{fact}_{seat}" for fact in ("answer", "agent") for seat in range(players)),
    ]


def _cells(trade: Trade, game: int, agents: Sequence[str]) -> list[object]:
    partner_agent = None if trade.partner is None else agents[trade.partner]
    figures = trade.chance, trade.gain, trade.partner_chance, trade.partner_gain
    return [
        *(game, trade.turn, trade.kind, trade.seat, agents[trade.seat]),
        *(trade.partner, partner_agent, trade.give, trade.want),
        *(figure and round(figure, _DIGITS) for figure in figures),
        *map(trade.answers.get, range(len(agents))),
        *agents,
    ]


def check_trade_file(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike) or Path(path).suffix.lower() != ".csv":
        raise InvalidInput(f"trades must be a file whose name ends in .csv, not {str(path)!r}.")
    check_writable(path)
    return Path(path)


@contextmanager
def writing_trades(path: Path, players: int) -> Iterator[IO[str]]:
    """Yield a stream for the rows. If the match is cut short, they are saved under another name."""
    with TemporaryFile("w+", encoding="utf-8", newline="") as rows:
        try:
            yield rows
        except BaseException:
            if rows.tell():
                _save(rows, partial := partial_path(path), players)
                logging.getLogger(__name__).warning("The trades so far are in %s.", partial)
            raise
        _save(rows, path, players)


def _save(rows: IO[str], path: Path, players: int) -> None:
    rows.seek(0)
    with atomic_path(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.write(csv_lines([_columns(players)]))
        shutil.copyfileobj(rows, file)
