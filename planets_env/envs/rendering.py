"""The render modes of the envs."""

from typing import Any

from planets_env.core.checks import one_of
from planets_env.core.view import View

RENDER_MODES = ["ansi"]


class Renderer:
    """Shows views in one render mode."""

    def __init__(self, mode: str | None) -> None:
        self.mode = mode if mode is None else one_of("render_mode", mode, RENDER_MODES)

    def render(self, view: View) -> Any:
        return None if self.mode is None else view.situation()

    def close(self) -> None:
        pass
