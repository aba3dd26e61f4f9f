"""What happens when an agent raises an error or plays an illegal action."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from planets_env.core.game import Game
from planets_env.core.records import Record
from planets_env.utils.errors import IllegalAction, InvalidInput, PlanetsError

AGENT_ERRORS = (Exception, SystemExit)
"""All that an agent's code may raise, short of Ctrl-C."""


class AgentFailed(PlanetsError):
    """An agent raised an error or played an illegal action.

    Attributes:
        agent: Its name.
        record: The game up to that decision. Its notes hold the `seat`, the `agent_seed` that
            `reset` was given, and the `traceback`. A vector env has one only with `record_to`.
    """

    def __init__(self, message: str, agent: str, record: Record | None) -> None:
        super().__init__(message)
        self.agent, self.record = agent, record

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), str(self), self.agent, self.record and self.record.to_json())


class IllegalChoice(AgentFailed, IllegalAction):
    """An agent's illegal action, which can be caught as either."""


class ProviderError(PlanetsError):
    """The service behind an agent failed, which says nothing of how well the agent plays."""


def _restore(kind: type[AgentFailed], message: str, agent: str, record: str | None) -> AgentFailed:
    return kind(message, agent, None if record is None else Record.from_json(record))


def blame(game: Game, names: Sequence[str], agent_seed: int, error: BaseException) -> AgentFailed:
    """Lay an error at the door of the seat to act. `names` has the agent of each seat."""
    seat, cause = game.to_act, _describe(error)
    when, record = f"in turn {game.turns}", None
    if game.seed is not None:
        when = f"at move {len(game.history) + 1} of the game with seed {game.seed}"
        trace = "".join(traceback.format_exception(error))
        notes = {"seat": seat, "agent_seed": agent_seed, "error": cause, "traceback": trace}
        record = game.record(names, notes)
    message = f"The agent {names[seat]!r} failed in seat {seat}, {when}: {cause}"
    kind = IllegalChoice if isinstance(error, IllegalAction) else AgentFailed
    return kind(message, names[seat], record)


@contextmanager
def making(name: str) -> Iterator[None]:
    """Around the code that loads, makes or binds an agent."""
    try:
        yield
    except PlanetsError:
        raise
    except AGENT_ERRORS as error:
        raise InvalidInput(f"The agent {name!r} cannot be made: {_describe(error)}") from error


def _describe(error: BaseException) -> str:
    """An error in a line, with the place where it was raised unless it explains itself."""
    if isinstance(error, PlanetsError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
