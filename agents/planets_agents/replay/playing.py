"""One game between agents, played for its record."""

import os
from collections.abc import Sequence
from typing import Any

from planets_agents.replay.preferences import NOTE, Preferences, Shares, ask
from planets_env import AgentSource, Game, InvalidInput, Record
from planets_env._players.game_seats import GameSeats
from planets_env._players.player import make_players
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
    game, seats = Game(ruleset, seed), GameSeats(make_players(agents, ruleset), seed)
    sources = [
        seats.names[seat] if preferences and hasattr(agent, "preferences") else None
        for seat, agent in seats.agents.items()
    ]
    decisions: list[Shares | None] = []
    while not game.done:
        decisions.append(ask(seats, game) if sources[game.to_act] else None)
        game.step(seats.choose(game))
    note = Preferences(sources=sources, decisions=decisions).model_dump()
    return game.record(seats.names, {NOTE: note} if any(sources) else None)
