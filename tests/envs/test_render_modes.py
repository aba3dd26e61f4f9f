"""The render modes of the envs."""

import pickle
from functools import partial

import gymnasium
import numpy as np
import pytest
from interface_tools import NAMES
from pettingzoo import test as zoo

import planets_env as pe
from planets_env.drawing.raster import rasterize
from planets_env.drawing.window import Window


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("planets_env.envs.rendering.RENDER_FPS", 1000)


def test_pettingzoos_render_test():
    zoo.render_test(partial(pe.env, "mission_planets"))


@pytest.mark.parametrize("name", NAMES)
def test_pettingzoo_envs_show_all_and_single_seat_envs_their_seat(name):
    aec, single = pe.env(name, "rgb_array"), pe.gym_env(name, render_mode="rgb_array")
    aec.reset(seed=1)
    single.reset(seed=1)
    frame = aec.render()
    assert (frame.dtype, frame.shape[2]) == (np.uint8, 3)
    assert frame.std() > 10
    assert np.array_equal(frame, rasterize(aec.game.spectate().svg()))
    assert np.array_equal(single.render(), rasterize(single.game.view(single.seat).svg()))


@pytest.mark.parametrize("name", NAMES)
def test_text_and_notebook_pictures(name):
    parallel = pe.parallel_env(name, "ansi")
    vector, single = (
        pe.vector_env(name, 2, render_mode="ansi"),
        pe.gym_env(name, render_mode="ansi"),
    )
    silent = pe.env(name)
    for env in (parallel, vector, single, silent):
        env.reset(seed=1)
    game = parallel.game
    assert parallel.render() == game.spectate().situation()
    assert [text == single.render() for text in vector.render()] == [True, False]
    assert silent.render() is None
    assert game._repr_svg_() == game.spectate().svg()
    assert game.view(0)._repr_svg_() == game.view(0).svg() != game._repr_svg_()


@pytest.mark.parametrize("make", [pe.env, pe.gym_env, partial(pe.vector_env, num_envs=2)])
def test_the_window_follows_the_game_unasked_and_stays_out_of_pickles(make, monkeypatch):
    shown, show = [], Window.show
    monkeypatch.setattr(Window, "show", lambda window, pixels: shown.append(show(window, pixels)))
    env = make("space_pirates", render_mode="human")
    env.reset(seed=0)
    env.step(env.game.legal_actions()[0] if hasattr(env, "game") else env.action_masks().argmax(1))
    assert len(shown) == 2
    twin = pickle.loads(pickle.dumps(env))
    env.close()
    assert twin.render() is None
    assert len(shown) == 3
    twin.close()


@pytest.mark.slow  # MoviePy pins an old Pillow, so `make test-integrations` runs this apart.
def test_gymnasiums_record_video(tmp_path):
    import moviepy

    env = pe.gym_env("mission_planets", render_mode="rgb_array")
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"))
    _, info = env.reset(seed=0)
    for _ in range(2):
        *_, info = env.step(info["action_mask"].argmax())
    last = env.unwrapped.render()
    env.close()
    (video,) = (tmp_path / "videos").glob("*.mp4")
    with moviepy.VideoFileClip(video) as clip:
        frames = list(clip.iter_frames())
    assert len(frames) == 3
    assert np.abs(frames[-1].astype(int) - last).mean() < 5
