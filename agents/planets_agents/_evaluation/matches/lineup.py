"""The agents at one table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from planets_agents._evaluation.matches.failures import blame
from planets_agents._evaluation.matches.schedule import Schedule
from planets_env import Game, Record, Ruleset
from planets_env.kit import FORFEIT


@dataclass(frozen=True)
class Lineup:
    """As many agents as there are seats. A schedule says who sits where in each game."""

    ruleset: Ruleset
    agents: list[Any]
    names: list[str]
    may_forfeit: bool

    def rebuild(self, schedule: Schedule, row: int, history: Iterable[int]) -> Game:
        """Deal one of the schedule's games, and play some actions."""
        game = Game(self.ruleset, int(schedule.game_seeds[row]))
        for action in history:
            if action == FORFEIT:
                game.forfeit()
            else:
                game.step(int(action))
        return game

    def record(self, schedule: Schedule, row: int, history: Iterable[int]) -> Record:
        return self.rebuild(schedule, row, history).record(self._seat_names(schedule, row))

    def failure(self, schedule: Schedule, row: int, game: Game, error: BaseException) -> Exception:
        """What to raise when the agent that is to act has failed."""
        agent_seed = int(schedule.agent_seeds[row, game.to_act])
        return blame(game, self._seat_names(schedule, row), agent_seed, error)

    def _seat_names(self, schedule: Schedule, row: int) -> list[str]:
        return [self.names[index] for index in schedule.seated[row]]
