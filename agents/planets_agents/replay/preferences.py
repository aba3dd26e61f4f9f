"""What agents thought of the legal actions at each decision, kept in a record's notes.

An agent offers this as `preferences(view)`: a share from 0 to 1 for each legal action id.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from planets_agents._progress import progress_bar
from planets_env import AgentSource, Game, InvalidInput, Record
from planets_env._players.finding import installed_id, split_settings
from planets_env._players.game_seats import GameSeats
from planets_env._players.player import Player, make_players
from planets_env._util.checks import Model, as_integer, integer, validated
from planets_env.core.records import FORFEIT_NAME

NOTE = "preferences"

Shares = dict[str, float]


class Preferences(Model):
    """The note's layout."""

    version: Literal[1] = 1
    sources: list[str | None]
    """For each seat, whose preferences these are."""
    decisions: list[dict[str, Annotated[float, Field(ge=0, le=1)]] | None]
    """For each action of the record, the shares by the actions' names."""


def noted_preferences(record: Record) -> Preferences:
    """A record's note, checked against its game; or a blank one."""
    players, count = record.ruleset.players, len(record.actions)
    if NOTE not in record.notes:
        return Preferences(sources=[None] * players, decisions=[None] * count)
    subject = f"The record's notes.{NOTE}"
    noted = validated(Preferences, record.notes[NOTE], subject)
    if (len(noted.sources), len(noted.decisions)) != (players, count):
        raise InvalidInput(f"{subject}: they are not for {players} seats and {count} moves.")
    game = record.start()
    for number, (name, shares) in enumerate(zip(record.actions, noted.decisions, strict=True), 1):
        legal = {game.action_names[action] for action in game.legal_actions()}
        if strange := sorted(set(shares or ()) - legal):
            raise InvalidInput(f"{subject}: {strange[0]!r} is not legal at move {number}.")
        if name != FORFEIT_NAME:
            game.step(name)
    return noted


def with_preferences(
    record: Record, agents: Mapping[int, AgentSource], *, progress: bool = False
) -> Record:
    """A copy of a record that notes what an agent makes of each decision of some seats.

    Args:
        agents: Whom to ask, by seat. It need not be who played there.
    """
    noted, game = noted_preferences(record), record.start()
    sources, decisions = list(noted.sources), list(noted.decisions)
    seated: list[Player | str] = list(record.agents or [""] * game.players)
    for seat, player in zip(agents, make_players([*agents.values()], record.ruleset), strict=True):
        seat = integer("seat", seat, 0, game.players - 1)
        if not hasattr(player.agent, "preferences"):
            raise InvalidInput(
                f"{player.name} has no preferences to show. A policy and search have."
            )
        seated[seat], sources[seat] = player, f"{player.name}, asked afterwards"
    seats = GameSeats(seated, record.seed)
    with progress_bar("decisions", len(decisions), progress) as bar:
        for index, action in enumerate(record.actions):
            if game.to_act in seats.agents:
                decisions[index] = ask(seats, game)
            if action != FORFEIT_NAME:
                game.step(action)
            bar.advance(1)
    note = Preferences(sources=sources, decisions=decisions).model_dump()
    return replace(record, notes={**record.notes, NOTE: note})


def installed_agents(record: Record) -> dict[int, str]:
    """The seats that have no preferences noted and were played by an installed agent with some.

    A record may come from anyone, so no file or module that it names is ever loaded.
    """
    found, noted = {}, noted_preferences(record).sources
    for seat, source in enumerate(record.agents):
        name, settings = split_settings(source)
        plain = all(isinstance(value, int | float) for value in settings.values())
        if not noted[seat] and plain and installed_id(name):
            try:
                agent = Player(source, record.ruleset).agent
            except InvalidInput:  # The names are labels, which need not fit an agent of today.
                continue
            if hasattr(agent, "preferences"):
                found[seat] = source
    return found


def ask(seats: GameSeats, game: Game) -> Shares:
    """The preferences of the agent that is to act, by the actions' names."""
    answer, legal = seats.preferences(game), game.legal_actions()
    try:
        shares = {as_integer(action): round(float(share), 4) for action, share in answer.items()}
    except (AttributeError, TypeError, ValueError):
        shares = {}
    if not shares or not set(shares) <= set(legal) or not all(0 <= s <= 1 for s in shares.values()):
        raise InvalidInput(
            f"{type(seats.agents[game.to_act]).__name__}.preferences must give shares from 0 to 1 "
            f"by the ids of legal actions, not {answer!r:.100}."
        )
    return {game.action_names[action]: shares[action] for action in legal if action in shares}
