"""What critics made of each seat's chance of winning in each position, kept in a record's notes.

An agent offers this as `win_chance(view)`: a number from 0 to 1, or `None` if it cannot tell. It is
asked while its seat is to act, and also in between if its `win_chance_while_waiting` is true.
"""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Annotated, Any, Literal

from pydantic import Field

from planets_agents.abilities import WinEstimator, estimates_while_waiting
from planets_agents.replay.decisions import seated_players
from planets_env import AgentSource, Game, InvalidInput, Record, View
from planets_env.players.abilities import offers
from planets_env.players.player import instances
from planets_env.utils.checks import Model, validated
from planets_env.utils.errors import brief

NOTE = "win_chances"

Chance = Annotated[float, Field(ge=0, le=1)] | None


class WinChances(Model):
    """The note's layout."""

    version: Literal[2] = 2
    critics: list[str | None]
    """For each seat, whose estimates these are."""
    positions: list[list[Chance]]
    """Each seat's chance after the deal and after every move, forced ones included."""

    def at(self, moves: int, game: Game) -> list[float | None]:
        """The chances in a game after so many moves. At its end they are the shares of the win."""
        if not game.done:
            return self.positions[moves]
        shares = dict.fromkeys(game.winners, 1 / max(len(game.winners), 1))
        return [shares.get(seat, 0) if name else None for seat, name in enumerate(self.critics)]


class _FirstWinChances(Model):
    version: Literal[1] = 1
    critics: list[str | None]
    decisions: list[Chance]
    """For each action of the record, the chance of the seat that was about to choose it."""


class Critics:
    """Asks each seat's critic about one position after another, in that seat's own view."""

    def __init__(self, agents: Mapping[int, Any], names: Mapping[int, str], players: int) -> None:
        self._agents, self._names, self._seats = agents, names, range(players)
        self.noted = WinChances(critics=[None] * players, positions=[])
        self._latest: dict[int, tuple[View, float | None]] = {}

    def judge(self, game: Game) -> None:
        chances = [self._ask(seat, game) for seat in self._seats]
        self.noted.positions.append(chances)
        for seat, chance in enumerate(chances):
            if chance is not None:
                self.noted.critics[seat] = self._names[seat]

    def _ask(self, seat: int, game: Game) -> float | None:
        agent = self._agents.get(seat)
        if agent is None or game.done or not offers(agent, WinEstimator):
            return None
        if seat != game.to_act and not estimates_while_waiting(agent):
            return None
        view = game.view(seat)
        if seat not in self._latest or self._latest[seat][0] != view:
            self._latest[seat] = view, _checked_chance(agent, view)
        return self._latest[seat][1]


def noted_chances(record: Record) -> WinChances:
    """A record's note, or a blank one."""
    players, count = record.ruleset.players, 1 + sum(1 for _ in record.moves())
    blank = WinChances(critics=[None] * players, positions=[[None] * players for _ in range(count)])
    if NOTE not in record.notes:
        return blank
    subject = f"The record's notes.{NOTE}"
    if has_first_layout(record):
        first = validated(_FirstWinChances, record.notes[NOTE], subject)
        if len(first.decisions) != len(record.actions):
            raise InvalidInput(f"{subject}: they are not for {len(record.actions)} moves.")
        for chances, move in zip(blank.positions, record.moves(), strict=False):
            chances[move.seat] = first.decisions[move.decision] if move.chosen else None
        noted = WinChances(critics=first.critics, positions=blank.positions)
    else:
        noted = validated(WinChances, record.notes[NOTE], subject)
    widths = {len(noted.critics), *map(len, noted.positions)}
    if widths != {players} or len(noted.positions) != count:
        raise InvalidInput(f"{subject}: they are not for {players} seats and {count} positions.")
    return noted


def has_first_layout(record: Record) -> bool:
    """Whether its note has a chance only where a seat chose."""
    note = record.notes.get(NOTE)
    return isinstance(note, Mapping) and note.get("version", 1) == 1


def with_win_chances(
    record: Record, critics: Mapping[int, AgentSource], *, if_offered: bool = False
) -> Record:
    """A copy of a record that notes the chances of some seats, each judged from its own view.

    Args:
        critics: Whom to ask, by seat. It need not be who played there.
        if_offered: Pass over an agent that has no critic, where the default is to refuse it.
    """
    noted, players = noted_chances(record), seated_players(record, critics)
    agents = dict(zip(players, instances([*players.values()]), strict=True))
    names = {seat: player.name for seat, player in players.items()}
    asked, acted = Critics(agents, names, record.ruleset.players), set()
    asked.judge(record.start())
    for move in record.moves():
        asked.judge(move.game)
        acted.add(move.seat)
    for seat, name in names.items():
        if asked.noted.critics[seat]:
            noted.critics[seat] = name
            for chances, fresh in zip(noted.positions, asked.noted.positions, strict=True):
                chances[seat] = fresh[seat]
        elif seat in acted and not if_offered:
            raise InvalidInput(f"{name} has no critic. A trained policy has one.")
    if not any(noted.critics):
        return record
    return replace(record, notes={**record.notes, NOTE: noted.model_dump()})


def _checked_chance(agent: Any, view: View) -> float | None:
    if (answer := agent.win_chance(view)) is None:
        return None
    if not isinstance(answer, Real) or not 0 <= float(answer) <= 1:
        raise InvalidInput(
            f"{type(agent).__name__}.win_chance must be from 0 to 1 or None, not {brief(answer)}."
        )
    return round(float(answer), 4)
