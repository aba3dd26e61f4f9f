"""All that the page is sent. It is made from the person's views and story alone."""

from collections.abc import Sequence
from typing import Any

from planets_agents.play.choices import Choice, choices
from planets_agents.play.human_game import Frame, HumanGame
from planets_env import View
from planets_env.drawing.palette import SEAT_COLORS

MOST_FRAMES = 120
"""Of a longer run of moves, the page shows the pictures of the last ones only."""


def scene(game: HumanGame, frames: Sequence[Frame] = ()) -> dict[str, Any]:
    """The present position and choices, with the frames that led there."""
    view = game.view
    rulebook = view.rulebook()
    return {
        "title": view.ruleset.name.replace("_", " ").title(),
        "seat": game.seat,
        "colors": SEAT_COLORS[: view.players],
        "rulebook": [section._asdict() for section in rulebook.sections],
        "goal": rulebook.goal,
        "story": [
            {**line._asdict(), "heading": game.headings.get(at)}
            for at, line in enumerate(game.story)
        ],
        # The last frame is the present position.
        "frames": [
            {"picture": frame.view.svg(game.agents), "told": frame.told}
            for frame in frames[-MOST_FRAMES:-1]
        ],
        "picture": view.svg(game.agents),
        "situation": view.situation(),
        "question": view.question(game.names),
        "choices": [_offered(choice) for choice in choices(view)],
        "drafting": game.drafting,
        "result": _result(game, view) if view.done else None,
    }


def _offered(choice: Choice) -> dict[str, Any]:
    return {"action": choice.action, "label": choice.label, **choice.meaning._asdict()}


def _result(game: HumanGame, view: View) -> dict[str, Any]:
    ranking = sorted(range(view.players), key=lambda s: (s not in view.winners, -view.scores[s]))
    return {
        "words": game.ending,
        "won": game.seat in view.winners,
        "standings": [
            {
                "seat": seat,
                "name": game.names[seat],
                "agent": game.agents[seat],
                "score": view.scores[seat],
            }
            for seat in ranking
        ],
    }
