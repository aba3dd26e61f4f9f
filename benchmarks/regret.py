"""The regret of the shipped agents, and the time to solve, as in docs/solving.md.

python -m benchmarks.regret agents
python -m benchmarks.regret solving
"""

import resource
import sys
import time

from planets_agents import match, solve

PLAIN = {"board": "small_plain"}
GAMES = {
    "random": 2000,
    "greedy": 2000,
    "greedy-v1": 2000,
    "ladder": 2000,
    "search": 100,
    "baseline": 2000,
    "baseline-v1": 2000,
    "expert": 400,
}
SOLVED = [
    ("pig", {}),
    ("space_pirates", PLAIN),
    ("space_pirates_advanced", PLAIN),
    ("space_pirates", {"board": {"planets": 12, "treasures": {"plain": 12}}}),
]


def agents() -> None:
    for name in ("space_pirates", "space_pirates_advanced"):
        solution = solve(name, **PLAIN)
        for agent, games in GAMES.items():
            own = match(name, [agent, "perfect"], games, regret=solution, **PLAIN).agents[0]
            assert own.regret
            mean, low, high = own.regret
            wins = f"{own.win_rate:.1%} ({own.low:.1%} to {own.high:.1%})"
            print(name, agent, games, f"{mean:.4f} ({low:.4f} to {high:.4f})", wins, flush=True)


def solving() -> None:
    """From the smallest to the largest, so that the peak of memory so far is each one's own."""
    for name, rules in SOLVED:
        start, cpu = time.perf_counter(), time.process_time()
        solution = solve(name, **rules)
        seconds = f"{time.perf_counter() - start:.0f} s ({time.process_time() - cpu:.0f} s of CPU)"
        peak = f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB"
        print(name, rules, solution.positions, f"{solution.start_values[0]:.6f}", seconds, peak)


if __name__ == "__main__":
    {"agents": agents, "solving": solving}[sys.argv[1]]()
