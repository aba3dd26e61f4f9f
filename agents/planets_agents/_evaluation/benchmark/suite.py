"""The matches that make up the benchmark. A published version never changes: add a new one."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from planets_env.utils.checks import one_of


class Section(NamedTuple):
    """A match against one agent, which takes all other seats."""

    game: str
    players: int
    opponent: str
    games: int
    rules: Mapping[str, Any] = MappingProxyType({})


_NO_TRADE = MappingProxyType({"max_offers": 0})
# No shipped agent has trained on these. The preset `random` and the trainer begin at seed 0.
_HELD_OUT = {"seed": 1_000_000, "count": 100}
HELD_OUT_BOARDS = MappingProxyType({"board": {"planets": 20, **_HELD_OUT}, "observe_graph": True})
HELD_OUT_UNIVERSES = MappingProxyType({"universe": {"planet_tiles": 12, **_HELD_OUT}})

SUITES = {
    "v0": (
        Section("space_pirates-v0", 2, "random-v0", 200),
        Section("space_pirates-v0", 2, "greedy-v0", 1600),
        Section("space_pirates-v0", 4, "greedy-v0", 800),
        Section("space_pirates_advanced-v0", 2, "random-v0", 200),
        Section("space_pirates_advanced-v0", 2, "greedy-v0", 1600),
        Section("space_pirates_advanced-v0", 4, "greedy-v0", 800),
        Section("mission_planets-v0", 2, "random-v0", 200),
        Section("mission_planets-v0", 2, "greedy-v0", 1200),
        Section("mission_planets-v0", 2, "greedy-v0", 1200, _NO_TRADE),
        Section("mission_planets-v0", 4, "greedy-v0", 600),
        Section("mission_planets-v0", 4, "greedy-v0", 600, _NO_TRADE),
    ),
    "v1": (
        Section("space_pirates-v0", 2, "baseline-v1", 1600),
        Section("space_pirates-v0", 4, "baseline-v1", 800),
        Section("space_pirates-v0", 2, "baseline-v1", 1600, HELD_OUT_BOARDS),
        Section("space_pirates_advanced-v0", 2, "greedy-v1", 1600),
        Section("space_pirates_advanced-v0", 2, "baseline-v1", 1600),
        Section("space_pirates_advanced-v0", 2, "expert-v0", 200),
        Section("space_pirates_advanced-v0", 4, "baseline-v1", 800),
        Section("space_pirates_advanced-v0", 2, "baseline-v1", 1600, HELD_OUT_BOARDS),
        Section("mission_planets-v0", 2, "greedy-v1", 1200),
        Section("mission_planets-v0", 2, "baseline-v1", 1200),
        Section("mission_planets-v0", 2, "baseline-v1", 1200, _NO_TRADE),
        Section("mission_planets-v0", 2, "expert-v0", 200),
        Section("mission_planets-v0", 4, "baseline-v1", 600),
        Section("mission_planets-v0", 2, "baseline-v1", 1200, HELD_OUT_UNIVERSES),
        Section("mission_planets-v1", 2, "greedy-v1", 1200),
        Section("mission_planets-v1", 2, "baseline-v1", 1200),
        Section("mission_planets-v1", 2, "expert-v0", 200),
        Section("mission_planets-v1", 4, "greedy-v1", 600),
        Section("mission_planets-v1", 4, "baseline-v1", 600),
        Section("mission_planets-v1", 4, "baseline-v1", 600, HELD_OUT_UNIVERSES),
    ),
}
SEED = 0
"""Within `Domain.BENCHMARK`, which no training run and no ordinary match draws from."""


def find_suite(version: str) -> tuple[Section, ...]:
    return SUITES[one_of("suite", version, list(SUITES))]
