"""What `planets check` says of a board."""

from planets_agents.knowledge import WorldFile
from planets_env import Ruleset
from planets_env.games.space_pirates.board import Board
from planets_env.games.space_pirates.generator import RandomBoards


def describe(board: Board, ruleset: Ruleset) -> list[str]:
    boards = len(ruleset.worlds)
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


WORLD_FILE = WorldFile(
    game="space_pirates_advanced",  # Only the advanced mode draws bridges.
    option="board",
    keys=frozenset({*Board.model_fields, *RandomBoards.model_fields}),
    describe=describe,
)
