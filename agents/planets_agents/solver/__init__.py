"""Solves two-player games without secrets, and plays them perfectly."""

from planets_agents.solver.perfect import Perfect
from planets_agents.solver.solution import Solution, load_solution
from planets_agents.solver.solving import solution_for, solve

__all__ = ["Perfect", "Solution", "load_solution", "solution_for", "solve"]
