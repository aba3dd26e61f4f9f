"""The shipped policies. Their strength is measured by `make train-published`."""

import pytest
from training_tools import NAMES

import planets_env as pe
from planets_agents import match
from planets_agents.knowledge import shipped_policy


@pytest.mark.parametrize("name", NAMES)
def test_a_baseline_is_small_and_beats_random_at_every_player_count(name):
    assert shipped_policy("baseline-v0", pe.ruleset(name)).stat().st_size <= 2_000_000
    for players in range(2, 7 if name == "mission_planets" else 5):
        result = match(name, ["baseline", *["random"] * (players - 1)], games=120)
        assert result.agents[0].low > 1 / players


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("space_pirates", {"board": "small"}),
        ("space_pirates_advanced", {"board": {"planets": 12, "count": 8}, "observe_graph": True}),
        ("mission_planets", {"universe": "small"}),
    ],
)
def test_a_baseline_carries_over_to_other_worlds(name, rules):
    assert match(name, ["baseline", "random"], games=200, **rules).agents[0].low > 0.5
