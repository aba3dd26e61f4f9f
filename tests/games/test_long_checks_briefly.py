"""A short stretch of `make fuzz` and of `make soak`."""

import pytest
from fuzz import fuzz
from soak import NAMES, checked_play, long_play


def test_every_loader_refuses_some_damage_and_survives_the_rest():
    tally = fuzz(cases=60, seed=0, steps=10)
    assert all(counts["refused"] for counts in tally.values())
    assert sum(counts["accepted"] for counts in tally.values()) > 20


@pytest.mark.parametrize("name", NAMES)
def test_play_under_random_options_keeps_every_invariant(name):
    assert checked_play(name, 25_600, seed=1).startswith("25,600 decisions")
    assert long_play(name, 102_400, seed=1).startswith("102,400 decisions")
