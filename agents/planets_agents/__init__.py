"""Bots, search, trained policies, and the matches that measure them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from planets_agents.dataset import write_dataset
    from planets_agents.exam.benchmark import benchmark
    from planets_agents.exam.result import BenchmarkResult
    from planets_agents.matches.failures import AgentFailed
    from planets_agents.matches.match import match
    from planets_agents.matches.result import MatchResult
    from planets_agents.policies import load_policy
    from planets_agents.tournaments.result import TournamentResult
    from planets_agents.tournaments.tournament import tournament
    from planets_agents.worlds.balance import balance
    from planets_agents.worlds.result import BalanceResult

__all__ = [
    "AgentFailed",
    "BalanceResult",
    "BenchmarkResult",
    "MatchResult",
    "TournamentResult",
    "balance",
    "benchmark",
    "load_policy",
    "match",
    "tournament",
    "write_dataset",
]

# Imported on first use, so that loading one bot does not load everything.
_HOMES = {
    "AgentFailed": "matches.failures",
    "BalanceResult": "worlds.result",
    "BenchmarkResult": "exam.result",
    "MatchResult": "matches.result",
    "TournamentResult": "tournaments.result",
    "balance": "worlds.balance",
    "benchmark": "exam.benchmark",
    "load_policy": "policies",
    "match": "matches.match",
    "tournament": "tournaments.tournament",
    "write_dataset": "dataset",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
