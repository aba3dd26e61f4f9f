"""The figures of docs/solving.md: the regret of agents and learners, and the time to solve.

python -m benchmarks.regret agents
python -m benchmarks.regret solving
python -m benchmarks.regret learners
"""

import json
import resource
import sys
import tempfile
import time
from pathlib import Path

from matplotlib.ticker import EngFormatter

from planets_agents import match, solve
from planets_agents.reports.figure import saved_figure
from planets_env.utils.files import write_atomically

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
LEARNED = {"pig": {}, "space_pirates": PLAIN}
STEPS = 1_000_000
CURVES = Path(__file__).parent / "results/regret.json"
PICTURE = Path(__file__).parents[1] / "docs/images/regret.png"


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


def learners() -> None:
    """Each algorithm with its tuned settings, from seed 0."""
    from planets_training import make_config, train

    curves: dict[str, dict[str, list[list[float]]]] = {}
    for name, rules in LEARNED.items():
        evaluation = {"opponents": ["perfect"], "final_opponents": ["perfect"], "regret": True}
        settings = {"rules": rules, "evaluation": evaluation | {"every_steps": STEPS // 10}}
        title = ", ".join([name, *map(str, rules.values())])
        for algorithm in ("afterstate", "lookahead", "ppo"):
            with tempfile.TemporaryDirectory() as folder:
                run = train(make_config(name, algorithm=algorithm, steps=STEPS, **settings), folder)
            points = [[row.steps, *row.regret] for row in run.curve if row.regret]
            curves.setdefault(title, {})[algorithm] = points
            print(title, algorithm, f"{run.cpu_seconds:.0f} s of CPU", run.matches[0].regret)
    write_atomically(CURVES, json.dumps(curves) + "\n")
    draw()


def draw() -> None:
    curves = json.loads(CURVES.read_text(encoding="utf-8"))
    with saved_figure(PICTURE, (8, 3.4)) as figure:
        for axes, title in zip(figure.subplots(1, 2, sharey=True), curves, strict=True):
            for algorithm, points in curves[title].items():
                steps, mean, low, high = zip(*points, strict=True)
                axes.plot(steps, mean, marker=".", label=algorithm)
                axes.fill_between(steps, low, high, alpha=0.2, linewidth=0)
            axes.set(title=title, xlabel="Steps of the learner", yscale="log")
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.yaxis.set_major_formatter("{x:g}")
            axes.spines[["top", "right"]].set_visible(False)
        figure.axes[0].set_ylabel("Regret against perfect (95% interval)")
        figure.axes[1].legend(frameon=False)


if __name__ == "__main__":
    {"agents": agents, "solving": solving, "learners": learners, "draw": draw}[sys.argv[1]]()
