"""The window of `render_mode="human"`."""

import os
from types import ModuleType
from typing import Any

from planets_env.drawing.raster import Pixels
from planets_env.utils.errors import InvalidInput, MissingExtra


class Window:
    """Shows frames, at most `fps` a second. It opens with the first, and only where there is a
    display. Once the user has closed it, frames are dropped until `close` is called.
    """

    def __init__(self, title: str = "planets-env", fps: float = 4) -> None:
        self._title = title
        self._fps = fps
        self._window: Any = None
        self._clock: Any = None
        self._dismissed = False

    @property
    def is_open(self) -> bool:
        return self._window is not None

    def show(self, pixels: Pixels) -> None:
        """Show an RGB array of (height, width, 3), scaled to fit the window."""
        if self._dismissed:
            return
        pygame = _pygame()
        frame = pygame.surfarray.make_surface(pixels.swapaxes(0, 1))
        if self._window is None:
            self._open(frame.get_size())
        if self._close_was_asked():
            self.close()
            self._dismissed = True
            return
        surface = self._window.get_surface()
        area = frame.get_rect().fit(surface.get_rect())
        surface.fill("white")
        surface.blit(pygame.transform.smoothscale(frame, area.size), area)
        self._clock.tick(self._fps)
        self._window.flip()

    def _open(self, size: tuple[int, int]) -> None:
        pygame = _pygame()
        try:
            pygame.display.init()
            self._window = pygame.Window(self._title, size, resizable=True)
        except pygame.error as error:
            raise InvalidInput(f'No window can open: {error}. Try "rgb_array".') from None
        self._clock = pygame.time.Clock()

    def _close_was_asked(self) -> bool:
        pygame, asked = _pygame(), False
        for event in pygame.event.get():
            if event.type == pygame.WINDOWCLOSE and event.window is self._window:
                asked = True
            elif event.type == pygame.WINDOWCLOSE and event.window is not None:
                pygame.event.post(event)  # All windows share one queue, and this is another's.
        return asked

    def close(self) -> None:
        """Close the window, if it is open. Another frame opens it again."""
        if self._window is not None:
            self._window.destroy()
        self._window = self._clock = None
        self._dismissed = False

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy of an env opens a window of its own.
        return type(self), (self._title, self._fps)


def _pygame() -> ModuleType:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    # SDL would turn SIGTERM into an event, and the process could no longer be stopped by it.
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    try:
        import pygame
    except ImportError as error:
        raise MissingExtra("A window", "render") from error
    return pygame
