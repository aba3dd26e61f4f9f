"""The picture on the performance page."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.speed.ours import ROWS
from planets_agents.reports.figure import INK, saved_figure

_PANELS = {
    "AEC": "AEC env\nagainst PettingZoo Connect Four",
    "Game": "Game\nagainst OpenSpiel backgammon",
    "Batch": "Batch, two threads\nagainst Pgx Connect Four",
}


def draw_chart(ratios: Mapping[str, Sequence[float]], path: Path) -> None:
    with saved_figure(path, (11, 3.8)) as figure:
        _draw(figure, ratios)


def _draw(figure: Figure, ratios: Mapping[str, Sequence[float]]) -> None:
    panels = figure.subplots(1, len(_PANELS), sharey=True)
    for panel, (key, title) in zip(panels, _PANELS.items(), strict=True):
        bars = panel.barh([row.label for row in ROWS], ratios[key], color=INK, height=0.65)
        panel.bar_label(bars, fmt="%.1fx", padding=3, fontsize=9)
        panel.axvline(1, color="#e69f00", linewidth=2)
        panel.set_title(title, fontsize=10)
        panel.set_xlim(0, 1.18 * max(1, *ratios[key]))
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.supxlabel("Decisions a second, as a multiple of the peer's (the line)", fontsize=10)
