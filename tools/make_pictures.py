"""Draws the manual's two boards: `python tools/make_pictures.py`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from planets_agents.replay import play_game
from planets_env.utils.files import write_atomically

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def draw(file: str, game: str, wanted: Callable[[Any], object]) -> None:
    """Save the first position of a wanted kind among four greedy bots, as seat 0 sees it."""
    records = (play_game(game, ["greedy"] * 4, seed) for seed in range(100))
    views = (move.game.view(0) for record in records for move in record.moves())
    write_atomically(IMAGES / file, next(filter(wanted, views)).svg() + "\n")


if __name__ == "__main__":
    draw(
        "space-pirates.svg",
        "space_pirates_advanced",
        lambda view: (
            view.battle
            and any(view.pirates)
            and any(view.used)
            and all(view.hand_sizes)
            and len(view.hand) > 2
            and len(view.treasures) > 6
            and len(view.events) > 2
        ),
    )
    draw(
        "mission-planets.svg",
        "mission_planets",
        lambda view: (
            view.offer
            and view.offer.accepted
            and min(view.scores) > 2
            and min(view.hand_sizes) > 2
            and len(view.hand) > 3
            and len(view.events) > 2
        ),
    )
