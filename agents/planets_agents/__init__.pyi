from ._agents import AgentFailed, FrozenAgent, make_agent
from ._evaluation.balance.balance import balance
from ._evaluation.balance.result import BalanceResult
from ._evaluation.benchmark.benchmark import benchmark
from ._evaluation.benchmark.result import BenchmarkResult
from ._evaluation.matches.match import match
from ._evaluation.matches.result import MatchResult
from ._evaluation.tournaments.result import TournamentResult
from ._evaluation.tournaments.tournament import tournament
from .dataset import write_dataset
from .interrupts import Unfinished
from .policies import load_policy
from .solver import Solution, load_solution, solve

__all__ = [
    "AgentFailed",
    "BalanceResult",
    "BenchmarkResult",
    "FrozenAgent",
    "MatchResult",
    "Solution",
    "TournamentResult",
    "Unfinished",
    "balance",
    "benchmark",
    "load_policy",
    "load_solution",
    "make_agent",
    "match",
    "solve",
    "tournament",
    "write_dataset",
]
