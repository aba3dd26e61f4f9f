"""The learning-curve picture."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, PercentFormatter

from planets_agents.reports.figure import saved_figure
from planets_training.run.logs import Evaluation


def draw_curve(path: Path, title: str, runs: Sequence[Sequence[Evaluation]]) -> None:
    """Plot win rates over steps: one run with its intervals, or the mean and range of several."""
    with saved_figure(path, (6.4, 3.6)) as figure:
        plot_curve(figure.subplots(), title, runs)


def plot_curve(axes: Axes, title: str, runs: Sequence[Sequence[Evaluation]]) -> None:
    """The same, as one panel of a figure."""
    lines = dict.fromkeys((row.label, row.players) for run in runs for row in run)
    for line in lines:
        series = [[row for row in run if (row.label, row.players) == line] for run in runs]
        steps, middle, low, high = _band(series)
        label = f"against {line[0]}, {line[1]} players"
        (drawn,) = axes.plot(steps, middle, marker=".", label=label)
        axes.fill_between(steps, low, high, color=drawn.get_color(), alpha=0.2, linewidth=0)
    for players in {players for _, players in lines}:
        axes.axhline(1 / players, color="gray", linestyle=":", linewidth=1)
    band = "95% interval" if len(runs) == 1 else f"mean and range of {len(runs)} seeds"
    axes.set(title=title, xlabel="Steps of the learner", ylabel=f"Win rate ({band})")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right"]].set_visible(False)
    if lines:
        axes.legend(frameon=False, loc="lower right")


def _band(series: Sequence[Sequence[Evaluation]]) -> tuple[Any, Any, Any, Any]:
    # Runs with a time budget end at different steps, so they are compared up to the shortest.
    shortest = min(series, key=lambda rows: rows[-1].steps)
    steps = [row.steps for row in shortest]
    rates = np.array(
        [np.interp(steps, [r.steps for r in rows], [r.win_rate for r in rows]) for rows in series]
    )
    if len(series) == 1:
        return steps, rates[0], [row.low for row in shortest], [row.high for row in shortest]
    return steps, rates.mean(axis=0), rates.min(axis=0), rates.max(axis=0)
