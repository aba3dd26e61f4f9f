"""The render modes of the envs."""

from typing import Any

from planets_env.core.view import View
from planets_env.drawing.raster import rasterize
from planets_env.drawing.window import Window
from planets_env.utils.checks import one_of

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 4


def render_metadata() -> dict[str, Any]:
    """What an env's `metadata` says of rendering."""
    return {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}


class Renderer:
    """Shows views in one render mode.

    Attributes:
        live: Whether the env is to render after each reset and step without being asked.
    """

    def __init__(self, mode: str | None) -> None:
        self.mode = mode if mode is None else one_of("render_mode", mode, RENDER_MODES)
        self.live = mode == "human"
        self._window = Window(fps=RENDER_FPS)

    def render(self, view: View) -> Any:
        """Text for `ansi` and pixels for `rgb_array`. `human` draws in a window instead."""
        if self.mode is None:
            return None
        if self.mode == "ansi":
            return view.situation()
        pixels = rasterize(view.svg())
        if not self.live:
            return pixels
        self._window.show(pixels)
        return None

    def close(self) -> None:
        self._window.close()
