"""Playing games whose agents wait for a provider: many at once, and each handed on as it ends."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from planets_agents._evaluation.matches.lineup import Lineup, without_instances
from planets_agents._evaluation.matches.schedule import Schedule
from planets_env import PlanetsError, Record
from planets_env.players.failures import AgentFailed
from planets_env.players.game_seats import GameSeats
from planets_env.players.player import Player


class _Table:
    """A game under way, between instances that no other running game has."""

    def __init__(
        self, lineup: Lineup, players: Sequence[Player], schedule: Schedule, row: int
    ) -> None:
        self._lineup, self.players, self.row = lineup, players, row
        self._seated = [players[index] for index in schedule.seated[row]]
        self.seats = GameSeats(self._seated, schedule.agent_seeds[row].tolist(), as_in_a_batch=True)
        self.game = lineup.rebuild(schedule, row, ())
        self._digest_notes = lineup.digest_notes(schedule, row)

    def advance(self, answer: Future[int] | None) -> None:
        """Play an answer, and on until an agent that waits for a provider is to act."""
        game = self.game
        try:
            if answer:
                game.step(answer.result())
            while not game.done and not self._seated[game.to_act].concurrency:
                game.step(self.seats.choose(game))
        except AgentFailed as failure:
            self._lineup.forfeit(game, failure)

    def record(self) -> Record:
        notes = self.seats.notes() | self._digest_notes
        if self._lineup.concurrency:
            notes["replies"] = self.seats.reply_counts()
        return self.game.record(self.seats.names, notes)


def play_overlapping(
    lineup: Lineup, schedule: Schedule, rows: Iterable[int]
) -> Iterator[tuple[int, Record]]:
    """Give each row with its record as it ends. Only the waiting happens in other threads.

    After an error no game is begun. Those under way are played out, and then it is raised.
    """
    unplayed, spare = deque(rows), [lineup.players]
    waiting: dict[Future[int], _Table] = {}
    errors: list[PlanetsError] = []
    most = max(lineup.concurrency, 1)
    threads = ThreadPoolExecutor(most)
    try:
        while waiting or (unplayed and not errors):
            if unplayed and not errors and len(waiting) < most:
                players = spare.pop() if spare else without_instances(lineup.players)
                table, answer = _Table(lineup, players, schedule, unplayed.popleft()), None
            else:
                answer = wait(waiting, return_when=FIRST_COMPLETED).done.pop()
                table = waiting.pop(answer)
            try:
                table.advance(answer)
            except PlanetsError as error:
                errors.append(error)
                continue
            if table.game.done:
                yield table.row, table.record()
                spare.append(table.players)
            else:
                waiting[threads.submit(table.seats.choose, table.game)] = table
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    if errors:
        raise errors[0]
