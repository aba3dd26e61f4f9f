"""One game between agents, played for its record."""

from collections.abc import Sequence
from typing import Any

from planets_agents._agents import list_agents, ruleset_seating
from planets_agents.abilities import Adviser, only_ranks
from planets_agents.interrupts import Unfinished
from planets_agents.replay import chances
from planets_agents.replay.preferences import NOTE, Preferences, Shares, ask
from planets_env import AgentSource, Game, Record
from planets_env.kit import resolve_seed
from planets_env.players.abilities import offers
from planets_env.players.game_seats import GameSeats
from planets_env.players.player import make_players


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
        preferences: Note those of the agents that have some, and their critics' chances of
            winning. Asking `search` doubles its time.
    """
    agents = list_agents(agents, "A game")
    ruleset, seed = ruleset_seating(name, agents, rules), resolve_seed(seed)
    game, seats = Game(ruleset, seed), GameSeats(make_players(agents, ruleset), seed)
    sources = [
        seats.names[seat] if preferences and offers(agent, Adviser) else None
        for seat, agent in seats.agents.items()
    ]
    decisions: list[Shares | None] = []
    names = dict(enumerate(seats.names))
    critics = chances.Critics(seats.agents if preferences else {}, names, ruleset.players)
    try:
        while not game.done:
            decisions.append(ask(seats, game) if sources[game.to_act] else None)
            action = seats.choose(game)
            critics.judge(game)  # After the choice, by when the agent has been reset.
            *forced, _ = (game.clone() for _ in game.unfold(action))
            for position in forced:
                critics.judge(position)
    except KeyboardInterrupt:
        raise Unfinished(_record_so_far(game, seats)) from None
    critics.judge(game)
    notes, ranked = {}, [only_ranks(agent) for agent in seats.agents.values()]
    if any(sources):
        notes[NOTE] = Preferences(sources=sources, ranked=ranked, decisions=decisions).model_dump()
    if any(critics.noted.critics):
        notes[chances.NOTE] = critics.noted.model_dump()
    return game.record(seats.names, notes)


def _record_so_far(game: Game, seats: GameSeats) -> Record:
    """The game may have been stopped amid the forced moves that follow an action."""
    whole = Game(game.ruleset, game.seed)
    for action in game.history:
        whole.step(action)
    return whole.record(seats.names, seats.notes())
