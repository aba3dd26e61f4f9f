"""Space Pirates as a picture."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from planets_env.drawing.sheet import picture
from planets_env.games.space_pirates.drawing import art, chart, panels

if TYPE_CHECKING:
    from planets_env.games.space_pirates.view import SpacePiratesView


def draw(view: "SpacePiratesView", names: Sequence[str] = ()) -> str:
    """What a view knows, as SVG. `names` are shown in the seats' panels."""
    title = "Space Pirates, advanced" if view.advanced else "Space Pirates"
    return picture(view, title, art.SPRITES, chart.draw(view), [*panels.draw(view, names)])
