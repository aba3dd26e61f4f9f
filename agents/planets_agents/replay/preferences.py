"""What agents thought of the legal actions at each decision, kept in a record's notes.

An agent offers this as `preferences(view)`: a share from 0 to 1 for each legal action id. They are
probabilities, unless its attribute `preferences_only_rank` is true.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from planets_agents.abilities import Adviser, only_ranks
from planets_agents.replay.decisions import decisions, seated_players
from planets_env import AgentSource, Game, InvalidInput, Record
from planets_env.core.records import FORFEIT_NAME
from planets_env.players.abilities import offers
from planets_env.players.game_seats import GameSeats
from planets_env.utils.checks import Model, Seed, as_integer, validated
from planets_env.utils.errors import brief
from planets_env.utils.progress import progress_bar

NOTE = "preferences"

Shares = dict[str, float]


class Preferences(Model):
    """The note's layout."""

    version: Literal[1, 2] = 2
    sources: list[str | None]
    """For each seat, whose preferences these are."""
    ranked: list[bool] = Field(default_factory=list)
    """For each seat, whether only their order counts. Version 1 does not say."""
    decisions: list[dict[str, Annotated[float, Field(ge=0, le=1)]] | None]
    """For each action of the record, the shares by the actions' names."""


class _AgentSeeds(Model):
    agent_seeds: list[Seed | None]


def noted_preferences(record: Record) -> Preferences:
    """A record's note, checked against its game; or a blank one."""
    players, count = record.ruleset.players, len(record.actions)
    blank = {"sources": [None] * players, "decisions": [None] * count}
    subject = f"The record's notes.{NOTE}"
    noted = validated(Preferences, record.notes.get(NOTE, blank), subject)
    ranked = noted.ranked or [str(source).lower().startswith("search") for source in noted.sources]
    if (len(noted.sources), len(ranked), len(noted.decisions)) != (players, players, count):
        raise InvalidInput(f"{subject}: they are not for {players} seats and {count} moves.")
    for number, (game, shares) in enumerate(
        zip(decisions(record), noted.decisions, strict=True), 1
    ):
        legal = {game.action_names[action] for action in game.legal_actions()}
        if strange := sorted(set(shares or ()) - legal):
            raise InvalidInput(f"{subject}: {brief(strange[0])} is not legal at move {number}.")
    return Preferences(sources=noted.sources, ranked=ranked, decisions=noted.decisions)


def with_preferences(
    record: Record,
    agents: Mapping[int, AgentSource],
    *,
    progress: bool = False,
    second_opinions: bool = True,
) -> Record:
    """A copy of a record that notes what an agent makes of each decision of some seats.

    The agent that played a seat plays it again, with its seed of then. If it makes every move
    again, these are the preferences behind the moves. Any others are "asked afterwards".

    Args:
        agents: Whom to ask, by seat. It need not be who played there.
        second_opinions: Also note a ranking that is not the one behind the moves.
    """
    noted, players = noted_preferences(record), seated_players(record, agents)
    for player in players.values():
        if not offers(player.agent, Adviser):
            raise InvalidInput(
                f"{player.name} has no preferences to show. A policy and search have."
            )
    names = record.agents or [""] * record.ruleset.players
    seats = GameSeats([players.get(at, name) for at, name in enumerate(names)], _seeds(record))
    alike = {seat for seat, player in players.items() if player.name == names[seat]}
    kept = {s for s, agent in seats.agents.items() if second_opinions or not only_ranks(agent)}
    answers: dict[int, dict[int, Shares]] = {seat: {} for seat in players}
    with progress_bar("decisions", len(record.actions), progress) as bar:
        for index, (game, played) in enumerate(zip(decisions(record), record.actions, strict=True)):
            if (seat := game.to_act) in alike | kept:
                answers[seat][index] = ask(seats, game)
            if (
                seat in alike
                and played != FORFEIT_NAME
                and game.action_names[seats.choose(game)] != played
            ):
                alike.remove(seat)
            bar.advance(1)
    for seat in alike | kept:
        noted.sources[seat] = players[seat].name + ("" if seat in alike else ", asked afterwards")
        noted.ranked[seat] = only_ranks(seats.agents[seat])
        for index, shares in answers[seat].items():
            noted.decisions[index] = shares
    return replace(record, notes={**record.notes, NOTE: noted.model_dump()})


def _seeds(record: Record) -> list[int] | int:
    """Matches and envs note their agents' seeds. Elsewhere those follow from the game's."""
    if "agent_seeds" not in record.notes:
        return record.seed
    note = {"agent_seeds": record.notes["agent_seeds"]}
    seeds = validated(_AgentSeeds, note, "The record's notes").agent_seeds
    if len(seeds) != record.ruleset.players:
        raise InvalidInput("The record's notes.agent_seeds: there must be one for each seat.")
    return [seed or 0 for seed in seeds]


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
            f"by the ids of legal actions, not {brief(answer)}."
        )
    return {game.action_names[action]: shares[action] for action in legal if action in shares}
