"""The agents of a schedule's games, and the two ways of playing those in Python."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.matches.schedule import Schedule
from planets_env import Event, Game, Record, Ruleset
from planets_env.kit import FORFEIT, Array
from planets_env.players.batch_seats import BatchSeats
from planets_env.players.failures import AgentFailed, ProviderError
from planets_env.players.game_seats import GameSeats, seed_notes
from planets_env.players.player import Player, history_for

_IDLE = -2


@dataclass(frozen=True)
class Lineup:
    """As many agents as there are seats. A schedule says who sits where in each game."""

    ruleset: Ruleset
    players: Sequence[Player]
    may_forfeit: bool = False
    device: str = "cpu"
    digests: Sequence[str | None] = ()
    """What each agent is, if the games' records may be resumed from."""

    @property
    def in_batches(self) -> bool:
        return all(player.in_batches for player in self.players)

    @property
    def concurrency(self) -> int:
        """How many games may wait for a provider at once, or 0 if no agent has one."""
        return min((each.concurrency for each in self.players if each.concurrency), default=0)

    def play(self, schedule: Schedule) -> tuple[Outcomes, Array, Iterable[Sequence[int]]]:
        """Each game's outcome, its reward for each seat, and its chosen actions, to read once."""
        if self.in_batches:
            games = SideBySide(self, schedule)
            while games.live.any():
                games.step(games.decide())
            return games.outcomes, games.rewards, map(games.history, range(games.outcomes.games))
        # Otherwise one game at a time, so that an agent needs only one instance a seat.
        games_in_turn = (self._play_one(schedule, row) for row in range(len(schedule.seated)))
        return sum_up(schedule, games_in_turn)

    def rebuild(self, schedule: Schedule, row: int, history: Iterable[int]) -> Game:
        """Deal one of the schedule's games, and play some actions."""
        game = Game(self.ruleset, int(schedule.game_seeds[row]))
        for action in history:
            if action == FORFEIT:
                game.forfeit()
            else:
                game.step(action)
        return game

    def moves(
        self, schedule: Schedule, row: int, history: Iterable[int]
    ) -> Iterator[Sequence[Event]]:
        """The events of each move of a game, forced ones included."""
        game = self.rebuild(schedule, row, ())
        for action in history:
            if action != FORFEIT:
                yield from game.unfold(action)

    def record(self, schedule: Schedule, row: int, history: Iterable[int]) -> Record:
        names = [self.players[index].name for index in schedule.seated[row]]
        notes = seed_notes(schedule.agent_seeds[row], [True] * len(names))
        notes |= self.digest_notes(schedule, row)
        return self.rebuild(schedule, row, history).record(names, notes)

    def digest_notes(self, schedule: Schedule, row: int) -> dict[str, list[str | None]]:
        if not self.digests:
            return {}
        return {"agent_digests": [self.digests[index] for index in schedule.seated[row]]}

    def _play_one(self, schedule: Schedule, row: int) -> Game:
        game = self.rebuild(schedule, row, ())
        players = [self.players[index] for index in schedule.seated[row]]
        seats = GameSeats(players, schedule.agent_seeds[row].tolist(), as_in_a_batch=True)
        try:
            while not game.done:
                game.step(seats.choose(game))
        except AgentFailed as failure:
            self.forfeit(game, failure)
        return game

    def forfeit(self, game: Game, failure: AgentFailed) -> None:
        """End the game of an agent that has failed, or raise if that must not be."""
        if isinstance(failure.__cause__, ProviderError):
            raise ProviderError(str(failure)) from failure.__cause__.__cause__
        if not self.may_forfeit:
            raise failure
        game.forfeit()


def without_instances(players: Sequence[Player]) -> list[Player]:
    """Copies that make their own instances. A player that is listed twice gets one copy."""
    twins = {each: each.without_instances() for each in players}
    return [twins[each] for each in players]


def sum_up(
    schedule: Schedule, games: Iterable[Game]
) -> tuple[Outcomes, Array, list[Sequence[int]]]:
    """What `Lineup.play` gives, from a schedule's finished games."""
    outcomes, rewards = Outcomes.blank(schedule.seated), []
    histories: list[Sequence[int]] = []
    for row, game in enumerate(games):
        outcomes.enter(row, game)
        rewards.append(game.rewards)
        histories.append(game.history)
    return outcomes, np.array(rewards, np.float32), histories


class SideBySide(BatchSeats):
    """All games of a schedule in one batch. Those that still run are `live`."""

    def __init__(self, lineup: Lineup, schedule: Schedule) -> None:
        self.outcomes = Outcomes.blank(schedule.seated)
        self.rewards = np.zeros(schedule.seated.shape, np.float32)
        self.live = np.ones(self.outcomes.games, bool)
        self._lineup, self._schedule = lineup, schedule
        self._steps: list[Array] = []
        history = history_for(lineup.players)
        batch = schedule.deal(lineup.ruleset, history=history, device=lineup.device)
        super().__init__(batch, lineup.may_forfeit)
        for player in lineup.players:
            self.add_player(player)
        self.sit(np.arange(len(batch)), schedule.seated, schedule.agent_seeds, schedule.game_seeds)

    def decide(self) -> Array:
        """An action for each slot. Those of finished games mean nothing."""
        actions, slots = np.full(len(self.live), _IDLE, np.int16), np.flatnonzero(self.live)
        actions[slots] = self.choose(slots)
        return actions

    def step(self, actions: Array) -> None:
        self._steps.append(actions)
        self.play(actions, self.live)
        for slot in np.flatnonzero(self.batch.terminated | self.batch.truncated).tolist():
            self._finish(slot, self.batch.final_game(slot))

    def history(self, slot: int) -> list[int]:
        """The chosen actions of a slot's game."""
        return [int(step[slot]) for step in self._steps if step[slot] != _IDLE]

    def game(self, slot: int) -> Game:
        return self._lineup.rebuild(self._schedule, slot, self.history(slot))

    def fail(self, slot: int, error: BaseException) -> int:
        if not self._may_forfeit:
            super().fail(slot, error)
        game = self.batch.game(slot)
        game.forfeit()
        self._finish(slot, game)
        return FORFEIT

    def _finish(self, slot: int, game: Game) -> None:
        self.outcomes.enter(slot, game)
        self.rewards[slot], self.live[slot] = game.rewards, False
