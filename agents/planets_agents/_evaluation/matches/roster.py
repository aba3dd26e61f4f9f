"""The agents of a match or a tournament, and the quickest way to play them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from planets_agents._agents import digest_of
from planets_agents._evaluation.matches.critic import Critic
from planets_agents._evaluation.matches.lineup import Lineup, sum_up, without_instances
from planets_agents._evaluation.matches.luck import measure_luck
from planets_agents._evaluation.matches.natively import is_native, play_natively
from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.matches.overlapping import play_overlapping
from planets_agents._evaluation.matches.record_folder import RecordFolder
from planets_agents._evaluation.matches.regret import measure_regret
from planets_agents._evaluation.matches.schedule import Deals, Schedule, whole_deals
from planets_agents._evaluation.matches.trades import TradeStudy
from planets_agents.knowledge import knowledge_of
from planets_agents.policies import AfterstatePolicy
from planets_agents.solver import Solution
from planets_env import AgentSource, InvalidInput, Record, Ruleset
from planets_env.kit import Array, find_device, win_reward
from planets_env.players.abilities import BatchAgent, RecurrentAgent, offers
from planets_env.players.player import instances, make_players
from planets_env.utils.checks import one_of

ON_ERROR = ("raise", "forfeit")

# Games a job. They must not depend on the workers: a network's sums may round differently in a
# batch of another size.
_NATIVE_GAMES = 4096
_NETWORK_GAMES = 512
_GPU_GAMES = 16_384
_SLOW_GAMES = 24
_GAMES_A_THREAD = 4

REPLIES = "replies."
"""Begins the name of each metric that is one of an agent's `reply_counts`."""


class Played(NamedTuple):
    """What a job gives back."""

    outcomes: Outcomes
    metrics: dict[str, Array]
    """What is known of each game beside its outcome, with a column a seat."""
    records: list[str]
    """Each game's record as JSON, if those were asked for."""
    trades: str = ""
    """Likewise the lines of CSV for their trades."""


class Roster:
    """Plays deals among its agents. A copy of it can do so in another process."""

    critic: Critic | None = None
    """If set, each game's `luck` is among the metrics."""
    solution: Solution | None = None
    """Likewise for its `regret`."""
    trades: TradeStudy | None = None
    """Likewise for each seat's gains from trade."""
    folder: RecordFolder | None = None
    """If set, each game is saved there as it ends, and one that is there is not played again."""

    def __init__(
        self,
        ruleset: Ruleset,
        sources: Sequence[AgentSource],
        on_error: str = "raise",
        keep_records: bool = False,
        count_trades: bool = False,
        device: str = "cpu",
    ) -> None:
        self.ruleset, self._device, self.on_gpu = ruleset, device, find_device(device) is not None
        self._forfeit = one_of("on_error", on_error, ON_ERROR) == "forfeit"
        self._keep_records = keep_records
        self._count_trades = knowledge_of(ruleset.engine).count_trades if count_trades else None
        if count_trades and not self._count_trades:
            raise InvalidInput(f"{ruleset.id} has no trades to count.")
        self._sources, self._players = sources, make_players(sources, ruleset)
        instances(self._players)  # Refuse now one that is listed twice and cannot be copied.
        self.names = [player.name for player in self._players]
        self.has_provider = any(player.concurrency for player in self._players)
        self._noted_digests = self._digests_to_note() if keep_records or self.has_provider else []

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_sources": (), "_players": without_instances(self._players)}

    def digests(self) -> tuple[str | None, ...]:
        """What each agent is. Ask before they play, which changes their attributes."""
        pairs = zip(self._sources, self._players, strict=True)
        return tuple(digest_of(source, player.agent) for source, player in pairs)

    def _digests_to_note(self) -> list[str | None]:
        """A provider's model cannot be hashed, and the cure for its error may be new code."""
        pairs = zip(self._players, self.digests(), strict=True)
        return ["provider" if player.concurrency else digest for player, digest in pairs]

    def jobs(self, lineup: tuple[int, ...], seed: int, deals: range) -> Iterator[Deals]:
        """Cut a lineup's deals into jobs."""
        players = [self._players[index] for index in lineup]
        games = min(self._games_a_job(player.agent) for player in players)
        if self.on_gpu and games > _SLOW_GAMES and not self._lists_moves:
            games = _GPU_GAMES
        games = max(games, _GAMES_A_THREAD * self.lineup(lineup).concurrency)
        size = whole_deals(games, len(lineup))
        if all(player.in_batches for player in players):
            # At a step, an agent is to act in about one game of each deal.
            size = max(size, *(player.batch_rows for player in players))
        for start in range(0, len(deals), size):
            yield Deals(lineup, seed, deals[start : start + size])

    def lineup(self, indices: Sequence[int]) -> Lineup:
        """The agents with these places in the roster."""
        players = [self._players[index] for index in indices]
        digests = [self._noted_digests[index] for index in indices] if self._noted_digests else []
        return Lineup(self.ruleset, players, self._forfeit, self._device, digests)

    def __call__(self, deals: Deals) -> Played:
        lineup, schedule = self.lineup(deals.lineup), deals.schedule()
        if all(self._plays_natively(player.agent) for player in lineup.players):
            outcomes, rewards = play_natively(lineup, schedule)
            return Played(outcomes, self._metrics(rewards), [])
        played: Iterable[Sequence[int]]
        if finished := self._play_singly(lineup, schedule, deals):
            outcomes, rewards, played = sum_up(schedule, map(Record.replay, finished))
        else:
            outcomes, rewards, played = lineup.play(schedule)
        histories = list(played) if self._needs_moves else []
        records = []
        if self._keep_records and not self.folder:
            records = [lineup.record(schedule, *game).to_json() for game in enumerate(histories)]
        metrics = self._metrics(rewards) | (_replies(finished) if lineup.concurrency else {})
        trades = ""
        if self.trades:
            names = [player.name for player in lineup.players]
            gains, trades = self.trades(schedule, histories, names, deals.first_game)
            metrics |= gains
        if self.critic:
            metrics["luck"] = measure_luck(self.critic, lineup, schedule, histories)
        if self.solution:
            metrics["regret"] = measure_regret(self.solution, self.ruleset, schedule, histories)
        if count := self._count_trades:
            moves = (lineup.moves(schedule, *game) for game in enumerate(histories))
            games = [count(each, self.ruleset.players) for each in moves]
            metrics |= {name: np.array([g[name] for g in games], np.int32) for name in games[0]}
        return Played(outcomes, metrics, records, trades)

    def _play_singly(self, lineup: Lineup, schedule: Schedule, deals: Deals) -> list[Record]:
        """The games, if they are too dear to play twice or in turn. Otherwise none."""
        if self.folder:
            return self.folder.complete(lineup, schedule, deals.first_game)
        if not lineup.concurrency:
            return []
        records = dict(play_overlapping(lineup, schedule, range(deals.games)))
        return [records[row] for row in range(deals.games)]

    def _metrics(self, rewards: Array) -> dict[str, Array]:
        """The usual rewards tell no more than the outcomes do."""
        return {} if self.ruleset.engine.rules.payoff is win_reward else {"reward": rewards}

    @property
    def _needs_moves(self) -> bool:
        return bool(self._lists_moves or self.critic or self.solution)

    @property
    def _lists_moves(self) -> bool:
        """Whether they are gone through one by one in Python, which is too slow for a large job."""
        return bool(self._keep_records or self._count_trades or self.trades)

    def _plays_natively(self, agent: Any) -> bool:
        """The native loop keeps no actions."""
        return not self._needs_moves and is_native(agent, self.ruleset)

    def _games_a_job(self, agent: Any) -> int:
        if is_native(agent, self.ruleset):
            return _NATIVE_GAMES if self._plays_natively(agent) else _NETWORK_GAMES
        is_network = offers(agent, BatchAgent, RecurrentAgent) or isinstance(
            agent, AfterstatePolicy
        )
        return _NETWORK_GAMES if is_network else _SLOW_GAMES


def _replies(records: Sequence[Record]) -> dict[str, Array]:
    games = [record.notes["replies"] for record in records]
    names = dict.fromkeys(name for seat in games[0] for name in seat)
    return {
        REPLIES + name: np.array([[seat.get(name, 0) for seat in game] for game in games])
        for name in names
    }
