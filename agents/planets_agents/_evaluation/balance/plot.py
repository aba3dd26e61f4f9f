"""A game's balance as a picture."""

import os
from typing import TYPE_CHECKING

import numpy as np

from planets_agents.reports.figure import INK, saved_figure
from planets_agents.reports.formats import printable
from planets_agents.reports.provenance import describe_game

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from planets_agents._evaluation.balance.result import BalanceResult

_MOST_BARS = 40


def save_plot(result: "BalanceResult", path: str | os.PathLike[str]) -> None:
    """Draw the lengths, the turn order and the actions side by side."""
    with saved_figure(path, (11, 1.6 + 0.19 * max(len(result.actions), 10))) as figure:
        panels = figure.subplots(1, 3, width_ratios=[4, 3, 4])
        for draw, axes in zip((_lengths, _turn_order, _actions), panels, strict=True):
            draw(axes, result)
            axes.spines[["top", "right"]].set_visible(False)
        played = f"{result.games:,} games of {printable(result.agent)}"
        figure.suptitle(f"{describe_game(result.ruleset)}: {played}", wrap=True)


def _lengths(axes: "Axes", result: "BalanceResult") -> None:
    turns, truncated = result.outcomes.turns, result.outcomes.winners == 0
    width = np.ptp(turns) // _MOST_BARS + 1  # Whole turns, or some bars would hold more lengths.
    edges = np.arange(turns.min(), turns.max() + width + 1, width) - 0.5
    axes.hist(
        [turns[~truncated], turns[truncated]],
        edges.tolist(),
        stacked=True,
        color=[INK, "#c8553d"],
        label=["Finished", f"Truncated ({result.truncated:,})"],
    )
    axes.set(xlabel="Player turns in a game", ylabel="Games")
    axes.legend(frameon=False)


def _turn_order(axes: "Axes", result: "BalanceResult") -> None:
    rates, lows, highs = 100 * np.array(result.turn_order).T
    places = np.arange(1, len(rates) + 1)
    axes.axhline(rates.mean(), color="0.7", linewidth=1, linestyle="--")
    axes.vlines(places, lows, highs, color=INK, linewidth=2)
    axes.plot(places, rates, "o", color=INK, markersize=5)
    axes.set(xticks=places, xlim=(0.5, len(rates) + 0.5), xlabel="Place in the turn order")
    axes.set_ylabel("Win rate (%), with 95% interval")


def _actions(axes: "Axes", result: "BalanceResult") -> None:
    kinds = sorted(result.actions, key=result.actions.__getitem__)
    bars = axes.barh(kinds, [result.actions[kind] for kind in kinds], color=INK)
    axes.bar_label(bars, fmt="%.2f", padding=3, fontsize=8)
    axes.margins(x=0.15, y=0.01)
    axes.set_xlabel("Times in a game, by all seats")
