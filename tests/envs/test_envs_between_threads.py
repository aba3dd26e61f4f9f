"""Threads that share an env take turns."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import planets_env as pe

MAKERS = [pe.env, pe.parallel_env, pe.gym_env, lambda *a, **k: pe.vector_env(*a, 2, **k)]


@pytest.mark.parametrize("make", MAKERS)
def test_a_call_waits_for_one_that_is_under_way(make, monkeypatch):
    env = make("space_pirates", render_mode="human")
    inside, release = threading.Event(), threading.Event()

    def render(self, view):
        if not inside.is_set():
            inside.set()
            release.wait(60)

    monkeypatch.setattr("planets_env.envs.rendering.Renderer.render", render)
    with ThreadPoolExecutor(3) as pool:
        first = pool.submit(env.reset, seed=0)
        assert inside.wait(60)
        others = pool.submit(env.reset, seed=1), pool.submit(env.step, None)
        try:
            for other in others:
                with pytest.raises(TimeoutError):
                    other.exception(0.05)
        finally:
            release.set()
    first.result(), others[0].result()
    assert isinstance(others[1].exception(), pe.IllegalAction)
