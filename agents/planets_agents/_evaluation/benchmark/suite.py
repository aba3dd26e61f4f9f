"""The matches that make up the benchmark. A published version never changes: add a new one."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from planets_env._util.checks import one_of


class Section(NamedTuple):
    """A match against one bot, which takes all other seats."""

    game: str
    players: int
    opponent: str
    games: int
    rules: Mapping[str, Any] = MappingProxyType({})


_NO_TRADE = MappingProxyType({"max_offers": 0})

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
}
SEED = 0
"""Within `Domain.BENCHMARK`, which no training run and no ordinary match draws from."""


def find_suite(version: str) -> tuple[Section, ...]:
    return SUITES[one_of("suite", version, list(SUITES))]
