"""The learning-curve picture."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, PercentFormatter

from planets_agents.reports.figure import saved_figure
from planets_training.run.logs import Evaluation

Measure = Callable[[Evaluation], tuple[float, float, float] | None]
"""A figure of a match with the two ends of its interval, if the match has it."""

_LEAST_REGRET = 1e-5
"""The axis of regret is logarithmic above this, and linear from there to zero."""


def draw_curve(path: Path, title: str, runs: Sequence[Sequence[Evaluation]]) -> None:
    """Plot win rates over steps: one run with its intervals, or the mean and range of several.

    Regret gets a panel below, if it was measured.
    """
    has_regret = any(row.regret for run in runs for row in run)
    with saved_figure(path, (6.4, 6.8 if has_regret else 3.6)) as figure:
        if has_regret:
            above, below = figure.subplots(2)
            plot_curve(above, title, runs)
            plot_regret(below, runs)
        else:
            plot_curve(figure.subplots(), title, runs)


def plot_curve(axes: Axes, title: str, runs: Sequence[Sequence[Evaluation]]) -> None:
    """The win rates, as one panel of a figure."""
    _plot(axes, "Win rate", runs, lambda row: (row.win_rate, row.low, row.high), "lower right")
    for players in {row.players for run in runs for row in run}:
        axes.axhline(1 / players, color="gray", linestyle=":", linewidth=1)
    axes.set_title(title)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def plot_regret(axes: Axes, runs: Sequence[Sequence[Evaluation]]) -> None:
    axes.set_yscale("symlog", linthresh=_LEAST_REGRET)
    axes.yaxis.set_major_formatter("{x:g}")
    _plot(axes, "Regret", runs, lambda row: row.regret, "upper right")


def _plot(
    axes: Axes, name: str, runs: Sequence[Sequence[Evaluation]], measure: Measure, legend_at: Any
) -> None:
    runs = [[row for row in run if measure(row)] for run in runs]
    lines = dict.fromkeys((row.label, row.players) for run in runs for row in run)
    for line in lines:
        series = [[row for row in run if (row.label, row.players) == line] for run in runs]
        steps, middle, low, high = _band([rows for rows in series if rows], measure)
        label = f"against {line[0]}, {line[1]} players"
        (drawn,) = axes.plot(steps, middle, marker=".", label=label)
        axes.fill_between(steps, low, high, color=drawn.get_color(), alpha=0.2, linewidth=0)
    band = "95% interval" if len(runs) == 1 else f"mean and range of {len(runs)} seeds"
    axes.set(xlabel="Steps of the learner", ylabel=f"{name} ({band})")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    if lines:
        axes.legend(frameon=False, loc=legend_at)


def _band(series: Sequence[Sequence[Evaluation]], measure: Measure) -> tuple[Any, Any, Any, Any]:
    # Runs with a time budget end at different steps, so they are compared up to the shortest.
    steps = [row.steps for row in min(series, key=lambda rows: rows[-1].steps)]
    measured = [np.array([measure(row) for row in rows]).T for rows in series]
    if len(series) == 1:
        middle, low, high = measured[0]
        return steps, middle, low, high
    means = np.array(
        [
            np.interp(steps, [row.steps for row in rows], figures[0])
            for rows, figures in zip(series, measured, strict=True)
        ]
    )
    return steps, means.mean(axis=0), means.min(axis=0), means.max(axis=0)
