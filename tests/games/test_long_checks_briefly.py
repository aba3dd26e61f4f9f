"""A short stretch of `make soak`."""

import pytest
from soak import NAMES, checked_play, long_play


@pytest.mark.parametrize("name", NAMES)
def test_play_under_random_options_keeps_every_invariant(name):
    assert checked_play(name, 25_600, seed=1).startswith("25,600 decisions")
    assert long_play(name, 102_400, seed=1).startswith("102,400 decisions")
