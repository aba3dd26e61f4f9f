"""The render modes of the envs."""

from typing import Any

from planets_env.core.view import View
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
        self._window: Any = None

    def render(self, view: View) -> Any:
        """Text for `ansi` and pixels for `rgb_array`. `human` draws in a window instead."""
        if self.mode is None:
            return None
        if self.mode == "ansi":
            return view.situation()
        from planets_env.drawing.raster import rasterize

        pixels = rasterize(view.svg())
        if not self.live:
            return pixels
        if self._window is None:
            from planets_env.drawing.window import Window

            self._window = Window(fps=RENDER_FPS)
        self._window.show(pixels)
        return None

    def close(self) -> None:
        window, self._window = self._window, None
        if window is not None:
            window.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self.mode,)  # A copy opens a window of its own.
