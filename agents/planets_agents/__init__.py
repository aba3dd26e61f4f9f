"""Bots, search, trained policies, and the matches that measure them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from planets_agents._dataset import write_dataset
    from planets_agents._evaluation.balance.balance import balance
    from planets_agents._evaluation.balance.result import BalanceResult
    from planets_agents._evaluation.benchmark.benchmark import benchmark
    from planets_agents._evaluation.benchmark.result import BenchmarkResult
    from planets_agents._evaluation.matches.match import match
    from planets_agents._evaluation.matches.result import MatchResult
    from planets_agents._evaluation.tournaments.result import TournamentResult
    from planets_agents._evaluation.tournaments.tournament import tournament
    from planets_agents.policies import load_policy
    from planets_env._players.failures import AgentFailed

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
    "AgentFailed": "planets_env._players.failures",
    "BalanceResult": "._evaluation.balance.result",
    "BenchmarkResult": "._evaluation.benchmark.result",
    "MatchResult": "._evaluation.matches.result",
    "TournamentResult": "._evaluation.tournaments.result",
    "balance": "._evaluation.balance.balance",
    "benchmark": "._evaluation.benchmark.benchmark",
    "load_policy": ".policies",
    "match": "._evaluation.matches.match",
    "tournament": "._evaluation.tournaments.tournament",
    "write_dataset": "._dataset",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
