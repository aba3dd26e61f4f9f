"""A short stretch of `make fuzz`, which reads configs too and so needs the `train` extra."""

from fuzz import fuzz


def test_every_loader_refuses_some_damage_and_survives_the_rest():
    tally = fuzz(cases=60, seed=0, steps=10)
    assert all(counts["refused"] for counts in tally.values())
    assert sum(counts["accepted"] for counts in tally.values()) > 20
