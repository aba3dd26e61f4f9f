"""What critics made of a seat's chance of winning at each decision, kept in a record's notes.

An agent offers this as `win_chance(view)`: a number from 0 to 1, or `None` if it has no critic.
"""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Annotated, Any, Literal

from pydantic import Field

from planets_agents.replay.decisions import decisions, seated_players
from planets_env import AgentSource, Game, InvalidInput, Record
from planets_env.players.player import instances
from planets_env.utils.checks import Model, validated
from planets_env.utils.errors import brief

NOTE = "win_chances"


class WinChances(Model):
    """The note's layout."""

    version: Literal[1] = 1
    critics: list[str | None]
    """For each seat, whose estimates these are."""
    decisions: list[Annotated[float, Field(ge=0, le=1)] | None]
    """For each action of the record, the chance of the seat that was about to choose it."""


def noted_chances(record: Record) -> WinChances:
    """A record's note, or a blank one."""
    players, count = record.ruleset.players, len(record.actions)
    if NOTE not in record.notes:
        return WinChances(critics=[None] * players, decisions=[None] * count)
    subject = f"The record's notes.{NOTE}"
    noted = validated(WinChances, record.notes[NOTE], subject)
    if (len(noted.critics), len(noted.decisions)) != (players, count):
        raise InvalidInput(f"{subject}: they are not for {players} seats and {count} moves.")
    return noted


def with_win_chances(
    record: Record, critics: Mapping[int, AgentSource], *, if_offered: bool = False
) -> Record:
    """A copy of a record that notes the chances of some seats, each judged from its own view.

    Args:
        critics: Whom to ask, by seat. It need not be who played there.
        if_offered: Pass over an agent that has no critic, where the default is to refuse it.
    """
    noted, players = noted_chances(record), seated_players(record, critics)
    names, chances = list(noted.critics), list(noted.decisions)
    agents = dict(zip(players, instances([*players.values()]), strict=True))
    for index, game in enumerate(decisions(record)):
        if (seat := game.to_act) not in agents:
            continue
        if (chance := win_chance(agents[seat], game)) is not None:
            names[seat], chances[index] = players[seat].name, chance
        elif not if_offered:
            raise InvalidInput(f"{players[seat].name} has no critic. A trained policy has one.")
    note = WinChances(critics=names, decisions=chances).model_dump()
    return replace(record, notes={**record.notes, NOTE: note}) if any(names) else record


def win_chance(agent: Any, game: Game) -> float | None:
    """An agent's estimate for the seat to act, if it offers one."""
    answer = agent.win_chance(game.view(game.to_act)) if hasattr(agent, "win_chance") else None
    if answer is None:
        return None
    if not isinstance(answer, Real) or not 0 <= float(answer) <= 1:
        raise InvalidInput(
            f"{type(agent).__name__}.win_chance must be from 0 to 1 or None, not {brief(answer)}."
        )
    return round(float(answer), 4)
