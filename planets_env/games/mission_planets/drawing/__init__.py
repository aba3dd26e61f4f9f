"""Mission Planets as a picture."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from planets_env.drawing.sheet import picture
from planets_env.games.mission_planets.drawing import art, panels, roulette, starmap

if TYPE_CHECKING:
    from planets_env.games.mission_planets.view import MissionPlanetsView


def draw(view: "MissionPlanetsView", names: Sequence[str] = ()) -> str:
    """What a view knows, as SVG. `names` are shown in the seats' panels."""
    board = [*roulette.draw(view), *starmap.draw(view)]
    return picture(view, "Mission Planets", art.SPRITES, board, [*panels.draw(view, names)])
