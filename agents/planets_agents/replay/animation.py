"""A recorded game as moving pictures: a GIF, or a window."""

import os
from collections.abc import Iterator

import numpy as np

from planets_agents._pages import check_drawn
from planets_agents.replay.scenes import Turns, Viewer, checked_viewer, scenes, thinned
from planets_env import InvalidInput, Record, View
from planets_env.drawing.raster import Pixels, rasterize
from planets_env.drawing.window import Window
from planets_env.utils.checks import integer
from planets_env.utils.files import atomic_path
from planets_env.utils.progress import progress_bar

FPS = 2.0
ZOOM = 0.75
MAX_FRAMES = 200
_LAST_FRAME_MS = 4000


def write_gif(
    record: Record,
    path: str | os.PathLike[str],
    seat: Viewer = None,
    *,
    turns: Turns = None,
    fps: float = FPS,
    zoom: float = ZOOM,
    max_frames: int = MAX_FRAMES,
    progress: bool = False,
) -> None:
    """Write a looping GIF with a frame for each move. It needs the `render` extra.

    Args:
        seat: Show only what this seat saw.
        turns: Show only these, given as the first and the last.
        zoom: 1 is 1280 by 720 pixels.
        max_frames: A game with more moves gets a frame for each turn, or for every few turns.
    """
    viewer, delay = checked_viewer(record, seat), round(1000 / checked_fps(fps))
    check_drawn(record.ruleset, "a GIF")
    _, kept = thinned(record, turns, integer("max_frames", max_frames, 2))
    shown = [scene.view(viewer) for scene in kept]
    # The first and the last frame between them have the colors of the art.
    ends = np.concatenate([_frame(record, view, zoom) for view in (shown[0], shown[-1])])

    from PIL import Image

    # With one palette for all, a frame differs from the last only where the game does.
    palette = Image.fromarray(ends).quantize(255, Image.Quantize.MAXCOVERAGE)
    with atomic_path(path) as draft, progress_bar("frames", len(shown), progress) as bar:

        def images() -> Iterator[Image.Image]:
            for view in shown:
                image = Image.fromarray(_frame(record, view, zoom))
                yield image.quantize(palette=palette, dither=Image.Dither.NONE)
                bar.advance(1)

        frames, delays = images(), [delay] * (len(shown) - 1) + [_LAST_FRAME_MS]
        next(frames).save(
            draft, "GIF", save_all=True, append_images=frames, duration=delays, loop=0
        )


def show_in_window(
    record: Record, seat: Viewer = None, *, turns: Turns = None, fps: float = FPS
) -> None:
    """Show every move in a window, until the game is over or the window is closed."""
    viewer = checked_viewer(record, seat)
    check_drawn(record.ruleset, "a window")
    window = Window(record.ruleset.id, checked_fps(fps))
    try:
        for scene in scenes(record, turns):
            pixels = _frame(record, scene.view(viewer))
            for _ in range(1 if scene.coming else 1 + round(fps * _LAST_FRAME_MS / 1000)):
                window.show(pixels)
                if not window.is_open:
                    return
    finally:
        window.close()


def checked_fps(fps: float) -> float:
    # Browsers slow down a GIF that asks for more than 50.
    if not 0.1 <= fps <= 50:
        raise InvalidInput(f"fps must be from 0.1 to 50, not {fps!r}.")
    return fps


def _frame(record: Record, view: View, zoom: float = 1.0) -> Pixels:
    return rasterize(view.svg(record.agents), zoom)
