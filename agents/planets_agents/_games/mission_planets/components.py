"""What `planets check` says of a universe."""

from planets_agents.knowledge import WorldFile
from planets_env import Ruleset
from planets_env.games.mission_planets.generator import RandomUniverses
from planets_env.games.mission_planets.rules.bases import CARDS_FOR_A_BASE
from planets_env.games.mission_planets.state import MAX_PLAYERS
from planets_env.games.mission_planets.universe import Universe


def describe(universe: Universe, ruleset: Ruleset) -> list[str]:
    kinds, points_to_win = universe.planets, ruleset.rules["points_to_win"]
    count = len(ruleset.worlds)
    what = (
        f"One of {count:,} Mission Planets universes" if count > 1 else "A Mission Planets universe"
    )
    lines = [
        f"{what} for up to {_most_players(universe)} players.",
        f"Planets: {len(universe.planet_kinds)}. Space tiles: {universe.space_tiles}. "
        f"Alien tiles: {universe.alien_tiles}. Roulette cells: {len(universe.roulette)}.",
        f"Planet cards: {sum(kind.cards for kind in kinds.values())}. "
        f"Space cards: {sum(universe.space_cards.values())}. Bases a player: {universe.bases}.",
    ]
    for name, kind in kinds.items():
        if kind.cards < CARDS_FOR_A_BASE:
            lines.append(f"Note: there are too few {name} cards to found a base.")
        elif name not in universe.roulette:
            lines.append(f"Note: no cell of the roulette gives {name}.")
    if short := [most for most in map(_most_points, ruleset.worlds) if most < points_to_win]:
        where = f"in {len(short):,} of them " if count > 1 else ""
        limit = f"nobody can have more than {max(short)} points"
        lines.append(f"Note: {where}{limit}, and {points_to_win} win.")
    return lines


def _most_players(universe: Universe) -> int:
    for players in range(MAX_PLAYERS, 2, -1):
        try:
            universe.check_enough_for(players)
        except ValueError:
            continue
        return players
    return 2


def _most_points(universe: Universe) -> int:
    """The score of the best choice of bases, with every card that scores in hand."""
    best = {0: universe.supply("hidden_base")}  # By the number of bases used.
    for name, kind in universe.planets.items():
        each = kind.points + (universe.supply("terraforming") if name == "sand" else 0)
        for used, points in list(best.items()):
            most = min(kind.tiles, universe.bases - used) if kind.cards >= CARDS_FOR_A_BASE else 0
            for bases in range(1, most + 1):
                total = points + bases * each + kind.set_bonus * (bases == kind.tiles)
                best[used + bases] = max(best.get(used + bases, 0), total)
    return max(best.values())


WORLD_FILE = WorldFile(
    game="mission_planets",
    option="universe",
    keys=frozenset({*Universe.model_fields, *RandomUniverses.model_fields}),
    describe=describe,
)
