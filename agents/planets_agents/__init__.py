"""Bots, search, trained policies, and the matches that measure them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from planets_agents.exam.benchmark import benchmark
    from planets_agents.exam.result import BenchmarkResult
    from planets_agents.matches.failures import AgentFailed
    from planets_agents.matches.match import match
    from planets_agents.matches.result import MatchResult
    from planets_agents.tournaments.result import TournamentResult
    from planets_agents.tournaments.tournament import tournament

__all__ = [
    "AgentFailed",
    "BenchmarkResult",
    "MatchResult",
    "TournamentResult",
    "benchmark",
    "match",
    "tournament",
]

# Imported on first use, so that loading one bot does not load everything.
_HOMES = {
    "AgentFailed": "matches.failures",
    "BenchmarkResult": "exam.result",
    "MatchResult": "matches.result",
    "TournamentResult": "tournaments.result",
    "benchmark": "exam.benchmark",
    "match": "matches.match",
    "tournament": "tournaments.tournament",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
