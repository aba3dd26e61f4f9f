"""Plots in the project's style."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from planets_agents.reports.formats import checked_suffix
from planets_env.utils.files import atomic_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK = "#1f4e79"
PLOT_SUFFIXES = (".png", ".svg", ".pdf")
# Names are text, never formulas; and journals refuse Type 3 fonts.
_STYLE: Any = {"text.parse_math": False, "text.usetex": False, "pdf.fonttype": 42, "font.size": 10}


@contextmanager
def saved_figure(path: str | os.PathLike[str], size: tuple[float, float]) -> Iterator["Figure"]:
    """Yield a blank figure, and save it as `.png`, `.svg` or `.pdf` if the block succeeds."""
    import matplotlib
    from matplotlib.figure import Figure

    checked_suffix(path, PLOT_SUFFIXES)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=size, layout="constrained")
        yield figure
        with atomic_path(path) as draft:
            figure.savefig(draft, dpi=150)
