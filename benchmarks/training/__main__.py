"""Repeat the baselines' trainings, then rewrite their tables and curves in the docs.

They take about three hours on one core.
"""

import argparse
from typing import Any

from benchmarks.tables import DOCS, Table, publish, show
from benchmarks.training.runs import COMMANDS, GAMES, HAGGLING, MISSION, repeat, saved
from planets_agents.reports.figure import saved_figure
from planets_training.run.curves import plot_curve
from planets_training.run.logs import Evaluation


def rate(row: Any) -> str:
    return f"{row['win_rate']:.1%} ({100 * row['low']:.1f} to {100 * row['high']:.1f})"


def label(game: str, row: Any) -> str:
    return f"`{game}`" + ("" if row.get("trade", True) else ", no trade")


def baselines() -> Table:
    counts = range(2, 7)
    rows: dict[str, dict[int, str]] = {}
    for game in GAMES:
        for row in saved("baseline", game)["against_greedy"]:
            rows.setdefault(label(game, row), {})[row["players"]] = rate(row)
    heading = ["Game", *(f"{n} players (even: {1 / n:.0%})" for n in counts)]
    return [heading, *([name, *(row.get(n, "") for n in counts)] for name, row in rows.items())]


def commands() -> Table:
    table = [["Policy", "Steps", "CPU minutes", "Command"]]
    for kind, games in COMMANDS.items():
        for game in games:
            [run], command = saved(kind, game)["runs"], saved(kind, game)["command"]
            spent = f"{run['steps'] / 1e6:.0f}M", f"{run['cpu_seconds'] / 60:.0f}"
            table.append([f"`{kind}`", *spent, f"`{command}`"])
    return table


def draw_curves(kind: str) -> None:
    with saved_figure(DOCS / "images" / f"curves-{kind}.png", (11, 3.4)) as figure:
        for axes, game in zip(figure.subplots(1, len(GAMES)), GAMES, strict=True):
            runs = [
                [Evaluation(**row) for row in run["curve"]] for run in saved(kind, game)["runs"]
            ]
            plot_curve(axes, game, runs)
            axes.set_ylim(0.3 if game == MISSION else 0.45, 0.7 if game == MISSION else 0.6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="*", choices=COMMANDS, default=COMMANDS)
    parser.add_argument("--games", nargs="*", choices=[*GAMES, HAGGLING])
    parser.add_argument("--resume", action="store_true", help="finish the runs that were begun")
    arguments = parser.parse_args()
    for kind in arguments.kinds:
        for game in COMMANDS[kind]:
            if arguments.games is None or game in arguments.games:
                repeat(kind, game, arguments.resume)

    tables = {make.__name__: make() for make in (baselines, commands)}
    for title, table in tables.items():
        show(title, table)
    publish(DOCS / "training-results.md", tables)
    draw_curves("baseline")


if __name__ == "__main__":
    main()
