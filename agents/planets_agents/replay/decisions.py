"""Going through a record's decisions again, to ask agents about them."""

from collections.abc import Iterator, Mapping

from planets_env import AgentSource, Game, InvalidInput, Record
from planets_env.core.records import FORFEIT_NAME
from planets_env.players.abilities import offers
from planets_env.players.finding import installed_id, split_settings
from planets_env.players.player import Player, make_players
from planets_env.utils.checks import integer


def decisions(record: Record) -> Iterator[Game]:
    """One and the same game, before each of the record's actions."""
    game = record.start()
    for action in record.actions:
        yield game
        if action != FORFEIT_NAME:
            game.step(action)


def seated_players(record: Record, agents: Mapping[int, AgentSource]) -> dict[int, Player]:
    seats = [integer("seat", seat, 0, record.ruleset.players - 1) for seat in agents]
    return dict(zip(seats, make_players([*agents.values()], record.ruleset), strict=True))


def installed_agents(record: Record, protocol: type) -> dict[int, str]:
    """The seats that were played by an installed agent that offers a protocol.

    A record may come from anyone, so no file or module that it names is ever loaded.
    """
    found = {}
    for seat, source in enumerate(record.agents):
        name, settings = split_settings(source)
        if installed_id(name) and all(isinstance(x, int | float) for x in settings.values()):
            try:
                agent = Player(source, record.ruleset).agent
            except InvalidInput:  # The names are labels, which need not fit an agent of today.
                continue
            if offers(agent, protocol):
                found[seat] = source
    return found
