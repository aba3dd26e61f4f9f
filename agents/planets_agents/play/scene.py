"""All that the page is sent. It is made from the person's views and story alone."""

import re
from collections.abc import Sequence
from typing import Any

from planets_agents.play.choices import Choice, choices
from planets_agents.play.human_game import Frame, HumanGame
from planets_env import View
from planets_env.drawing.palette import SEAT_COLORS
from planets_env.kit import outcome

MOST_FRAMES = 120
"""Of a longer run of moves, the page shows the pictures of the last ones only."""


def scene(game: HumanGame, frames: Sequence[Frame] = ()) -> dict[str, Any]:
    """The present position and choices, with the frames that led there."""
    view = game.view
    rules = view.rules_text()
    return {
        "title": view.ruleset.name.replace("_", " ").title(),
        "seat": game.seat,
        "colors": SEAT_COLORS[: view.players],
        "rules": rules,
        "rulebook": [_section(paragraph) for paragraph in rules.split("\n\n")],
        "goal": goal[0] if (goal := re.search(r"(?m)^Goal: .*?\.(?!\S)", rules)) else "",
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


def _section(paragraph: str) -> dict[str, Any]:
    """A paragraph of the rules may begin with a heading and a colon, and end in a list."""
    words, *points = paragraph.split("\n- ")
    if found := re.match(r"([\w ]{1,24}):\s*(.*)", words, re.DOTALL):
        return {"heading": found[1], "words": found[2][:1].upper() + found[2][1:], "points": points}
    return {"heading": "", "words": words, "points": points}


def _offered(choice: Choice) -> dict[str, Any]:
    return {"action": choice.action, "label": choice.label, **choice.meaning._asdict()}


def _result(game: HumanGame, view: View) -> dict[str, Any]:
    ranking = sorted(range(view.players), key=lambda s: (s not in view.winners, -view.scores[s]))
    return {
        "words": outcome(view, game.names),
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
