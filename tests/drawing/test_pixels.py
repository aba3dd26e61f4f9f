"""Rasterizing and the window."""

import re
import sys

import numpy as np
import pytest

import planets_env as pe
from planets_env.drawing.raster import rasterize
from planets_env.drawing.window import Window


@pytest.fixture(scope="module")
def svg():
    return pe.Game("mission_planets").view(0).svg()


@pytest.fixture
def pygame(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    return pytest.importorskip("pygame")


def test_pixels_have_an_even_size_and_show_text(svg):
    pixels = rasterize(svg, 0.33)
    assert (pixels.shape, pixels.dtype) == ((238, 422, 3), np.uint8)
    assert (pixels != rasterize(re.sub("<text.*?</text>", "", svg), 0.33)).any(axis=2).sum() > 500


@pytest.mark.parametrize("zoom", [0, -1, 100, float("nan")])
def test_a_bad_zoom_is_refused(svg, zoom):
    with pytest.raises(pe.InvalidInput, match="zoom"):
        rasterize(svg, zoom)


def test_what_is_no_svg_is_refused():
    with pytest.raises(pe.InvalidInput, match="SVG"):
        rasterize("<html")


@pytest.mark.parametrize("module", ["resvg_py", "font_roboto", "PIL.Image", "pygame"])
def test_a_missing_extra_is_named(svg, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(pe.MissingExtra, match="render"):
        Window().show(rasterize(svg, 0.1))


def test_a_window_shows_its_frame_and_stays_shut_once_the_user_closed_it(pygame):
    frame = np.full((20, 40, 3), (10, 200, 30), np.uint8)
    mine, other = Window(fps=1000), Window(fps=1000)
    mine.show(frame)
    other.show(frame)
    assert mine._window.get_surface().get_at((20, 10))[:3] == (10, 200, 30)
    pygame.event.post(pygame.event.Event(pygame.WINDOWCLOSE, window=mine._window))
    for window in (other, mine, mine):
        window.show(frame)
    assert (mine.is_open, other.is_open) == (False, True)
    other.close()
    assert not other.is_open
