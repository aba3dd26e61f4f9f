"""What happens when an agent raises an error or plays an illegal action."""

import traceback
from collections.abc import Sequence
from typing import Any

from planets_env import Game, PlanetsError, Record

ON_ERROR = ("raise", "forfeit")
AGENT_ERRORS = (Exception, SystemExit)
"""All that an agent's code may raise, short of Ctrl-C."""


class AgentFailed(PlanetsError):
    """An agent raised an error or played an illegal action.

    Attributes:
        agent: Its name.
        record: The game up to that decision. Its notes hold the `seat`, the `agent_seed` that
            `reset` was given, and the `traceback`.
    """

    def __init__(self, message: str, agent: str, record: Record) -> None:
        super().__init__(message)
        self.agent, self.record = agent, record

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (str(self), self.agent, self.record.to_json())


def _restore(message: str, agent: str, record: str) -> AgentFailed:
    return AgentFailed(message, agent, Record.from_json(record))


def blame(game: Game, names: Sequence[str], agent_seed: int, error: BaseException) -> AgentFailed:
    """Lay an error at the door of the seat to act. `names` has the agent of each seat."""
    seat, cause = game.to_act, describe(error)
    notes = {
        "seat": seat,
        "agent_seed": agent_seed,
        "error": cause,
        "traceback": "".join(traceback.format_exception(error)),
    }
    return AgentFailed(
        f"The agent {names[seat]!r} failed in seat {seat}, at move {len(game.history) + 1} "
        f"of the game with seed {game.seed}: {cause}",
        names[seat],
        game.record(names, notes),
    )


def describe(error: BaseException) -> str:
    """An error in a line, with the place where it was raised unless it explains itself."""
    if isinstance(error, PlanetsError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
