"""One game between agents, played for its record."""

import os
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from planets_agents.replay.preferences import NOTE, Preferences, Shares, ask, seated
from planets_env import AgentSource, Game, IllegalAction, InvalidInput, Record
from planets_env.core.ruleset import make_ruleset
from planets_env.kit import resolve_seed


def play_game(
    name: str,
    agents: Sequence[AgentSource],
    seed: int | None = 0,
    *,
    preferences: bool = True,
    **rules: Any,
) -> Record:
    """Play the game that `Game(name, seed)` deals, with the agents in the seats in this order.

    Args:
        preferences: Note those of the agents that have some. Asking `search` doubles its time.
    """
    if isinstance(agents, str | os.PathLike) or len(agents) < 2:
        raise InvalidInput("A game needs a list of at least two agents, one for each seat.")
    ruleset, seed = make_ruleset(name, {"players": len(agents), **rules}), resolve_seed(seed)
    if ruleset.players != len(agents):
        raise InvalidInput(f"{ruleset.players} players need as many agents, not {len(agents)}.")
    names, players = zip(
        *(seated(source, ruleset, seat, seed) for seat, source in enumerate(_apart(agents))),
        strict=True,
    )
    asked = [preferences and hasattr(player, "preferences") for player in players]
    game = Game(ruleset, seed)
    decisions: list[Shares | None] = []
    while not game.done:
        seat = game.to_act
        view = game.view(seat)
        decisions.append(ask(players[seat], view) if asked[seat] else None)
        try:
            game.step(players[seat].act(view))
        except IllegalAction as error:
            raise IllegalAction(f"The agent {names[seat]}: {error}") from None
    sources = [agent if was_asked else None for agent, was_asked in zip(names, asked, strict=True)]
    note = Preferences(sources=sources, decisions=decisions).model_dump()
    return game.record(names, {NOTE: note} if any(asked) else None)


def _apart(agents: Sequence[AgentSource]) -> list[AgentSource]:
    """An instance that is given twice is copied, or it would see two seats' secrets."""
    return [
        deepcopy(agent) if any(agent is earlier for earlier in agents[:seat]) else agent
        for seat, agent in enumerate(agents)
    ]
