"""A tournament as a picture: the ratings beside the cross table."""

import os
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm

from planets_agents.reports.figure import INK, saved_figure
from planets_agents.reports.formats import printable
from planets_agents.reports.provenance import describe_game

if TYPE_CHECKING:
    from planets_agents._evaluation.tournaments.result import TournamentResult

_LONGEST_NAME = 40


def save_plot(result: "TournamentResult", path: str | os.PathLike[str]) -> None:
    """Draw into a `.png`, `.svg` or `.pdf` file."""
    names = [f"{_shorten(agent.name)}  {rank}" for rank, agent in enumerate(result.agents, 1)]
    widths = [4.0, max(2.8, 0.55 * len(names))]
    size = sum(widths) + 0.6 + 0.085 * max(map(len, names)), 1.5 + 0.42 * len(names)
    with saved_figure(path, size) as figure:
        ratings, cross_table = figure.subplots(1, 2, sharey=True, width_ratios=widths)
        _draw_ratings(ratings, result)
        _draw_cross_table(cross_table, result)
        ratings.set_yticks(range(len(names)), names)
        figure.suptitle(f"{describe_game(result.ruleset)}: {result.games:,} games", wrap=True)


def _draw_ratings(axes: Axes, result: "TournamentResult") -> None:
    values, lows, highs = np.array([agent.rating for agent in result.agents]).T
    rows = np.arange(len(values))
    axes.axvline(0, color="0.85", linewidth=1)
    axes.hlines(rows, lows, highs, color=INK, linewidth=2)
    axes.plot(values, rows, "o", color=INK, markersize=4)
    axes.set_xlabel("Rating (Elo scale), with 95% interval")
    axes.grid(axis="y", color="0.93")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_cross_table(axes: Axes, result: "TournamentResult") -> None:
    agents = result.agents
    rates = np.array(
        [[np.nan if a is b else a.against[b.name].value for b in agents] for a in agents]
    )
    fair = TwoSlopeNorm(1 / result.ruleset.players, 0, 1)
    axes.imshow(rates, cmap="RdBu", norm=fair, aspect="auto")
    for row, column in np.argwhere(~np.isnan(rates)):
        rate = rates[row, column]
        color = "white" if abs(fair(rate) - 0.5) > 0.3 else "black"
        axes.text(column, row, f"{100 * rate:.1f}", ha="center", va="center", color=color)
    axes.set_xticks(range(len(agents)), [str(rank + 1) for rank in range(len(agents))])
    axes.set_xlabel("Win rate (%) against agent")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _shorten(name: str) -> str:
    """Keep both ends: paths differ at the end, and settings follow the name."""
    name, half = printable(name), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"
