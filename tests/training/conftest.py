import pytest


@pytest.fixture
def quick_curves(monkeypatch):
    monkeypatch.setattr("planets_training.run.training.draw_curve", lambda *_: None)
