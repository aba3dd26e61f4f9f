"""Boards and universes at the limits of what is valid."""

from itertools import combinations, pairwise

import planets_env as pe

MARKUP = '<b a="1">&amp;</b>\''
COLORS = ["red", "grey", "gray", "mauve", MARKUP, "url(#x)", "зелёный", "w" * 40]


def board(coordinates, dense=False):
    """A chain of as many places as there are coordinates, in all the odd colors."""
    names = ["harbor", MARKUP, "w" * 40, "αλφα", *(f"planet {n}" for n in range(27))]
    names = names[: len(coordinates)]
    chain = list(pairwise(names))
    paths = [[*pair, COLORS[n % 8]] for n, pair in enumerate(chain)]
    paths += [[*chain[0], color] for color in COLORS] + [[names[0], names[-1], "red"]]
    if dense:
        paths += [[*pair, COLORS[n % 8]] for n, pair in enumerate(combinations(names, 2))]
    return {
        "die": [*COLORS, *["asteroid"] * 12],
        "paths": paths,
        "bridges": chain[1::3],
        "treasures": {"plain": len(names) - 2, "bang": 1},
        "places": dict(zip(names, coordinates, strict=True)),
    }


BOARDS = {
    "two places": board([(0, 0), (1, 0)]),
    "one spot": board([(5, 5)] * 31),
    "one line": board([(n, 0) for n in range(31)]),
    "huge": board([(1.7e308, -1.7e308), (-1.7e308, 1.7e308), (0, 0), (1e-300, 0)]),
    "dense": board([(n % 6, n // 6) for n in range(31)], dense=True),
}


def universe(rows):
    """The most tiles, cards and cells that there can be."""
    default = pe.ruleset("mission_planets").worlds[0].model_dump()
    tiles = dict(zip(default["planets"], (3, 3, 3, 3, 2, 2), strict=True))
    return default | {
        "rows": rows,
        "space_tiles": 8,
        "alien_tiles": 7,
        "bases": 16,
        "roulette": ["start", *["fire", "+3", "gas"] * 10, "ice"],
        "starting_hand": [*default["planets"], *default["space_cards"]],
        "planets": {kind: {"tiles": n, "points": 5, "cards": 16} for kind, n in tiles.items()},
        "space_cards": dict.fromkeys(default["space_cards"], 6),
    }


UNIVERSES = {
    "round": universe([4, 5, 6, 6, 5, 5]),
    "one row": universe([31]),
    "one column": universe([1] * 31),
}
