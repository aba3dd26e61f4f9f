"""Reading a board or a universe, and saying what is in it."""

import os
from pathlib import Path
from typing import Any

from planets_env import Game, InvalidInput, Ruleset
from planets_env.core.components import read_typed
from planets_env.core.files import write_atomically
from planets_env.core.ruleset import make_ruleset
from planets_env.drawing.raster import to_png
from planets_env.games.mission_planets.rules.bases import CARDS_FOR_A_BASE
from planets_env.games.mission_planets.state import MAX_PLAYERS
from planets_env.games.mission_planets.universe import Universe
from planets_env.games.space_pirates.board import Board
from planets_env.games.space_pirates.generator import RandomBoards


def ruleset_for(file: str | os.PathLike[str], rules: dict[str, Any]) -> Ruleset:
    """Check a file, as a universe or as a board, whichever its keys are more like."""
    data = read_typed(file)
    keys = set(data) if isinstance(data, dict) else set()
    as_board = keys & {*Board.model_fields, *RandomBoards.model_fields}
    as_universe = keys & set(Universe.model_fields)
    if not as_board | as_universe:
        raise InvalidInput(f"{file}: has none of the keys of a board or of a universe.")
    # Only the advanced mode draws bridges.
    name, option = ("space_pirates_advanced", "board")
    if len(as_universe) > len(as_board):
        name, option = ("mission_planets", "universe")
    if option in rules:
        raise InvalidInput(f"The {option} is the file that is being checked, so it is no rule.")
    return make_ruleset(name, {**rules, option: Path(file)})


def draw(game: Game, path: str | os.PathLike[str]) -> None:
    """Save a game as a spectator sees it, as `.svg` or `.png`."""
    suffix, svg = Path(path).suffix.lower(), game.spectate().svg()
    if suffix not in (".svg", ".png"):
        raise InvalidInput(f"{path}: the name must end in .svg or .png.")
    write_atomically(path, svg if suffix == ".svg" else to_png(svg))


def describe(game: Game) -> list[str]:
    """What a game's components amount to, and what is allowed but probably not meant."""
    world = game.spectate().world
    if isinstance(world, Board):
        return _describe_board(world, len(game.ruleset.worlds))
    return _describe_universe(world, game.ruleset.rules["points_to_win"])


def _describe_board(board: Board, boards: int) -> list[str]:
    mix = ", ".join(f"{amount} {kind}" for kind, amount in board.treasures if amount)
    painted = {color for _, _, color in board.paths}
    return [
        "A Space Pirates board." if boards == 1 else f"One of {boards:,} Space Pirates boards.",
        f"Planets: {len(board.places) - 1}. Paths: {len(board.paths)}. "
        f"Bridges: {len(board.bridges)}.",
        f"Die: {', '.join(board.die)}.",
        f"Treasures: {mix}.",
        *(f"Note: no path is {color}." for color in board.colors if color not in painted),
    ]


def _describe_universe(universe: Universe, points_to_win: int) -> list[str]:
    kinds = universe.planets
    lines = [
        f"A Mission Planets universe for up to {_most_players(universe)} players.",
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
    if (most := _most_points(universe)) < points_to_win:
        lines.append(f"Note: nobody can have more than {most} points, and {points_to_win} win.")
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
