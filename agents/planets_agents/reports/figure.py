"""Plots in the project's style."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planets_env import InvalidInput
from planets_env.utils.files import atomic_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK = "#1f4e79"
_SUFFIXES = (".png", ".svg", ".pdf")
# Names are text, never formulas; and journals refuse Type 3 fonts.
_STYLE: Any = {"text.parse_math": False, "text.usetex": False, "pdf.fonttype": 42, "font.size": 10}


def check_plot_name(path: str | os.PathLike[str]) -> None:
    """Refuse a file's name that asks for no known format."""
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise InvalidInput(f"{path}: the name must end in one of {', '.join(_SUFFIXES)}.")


@contextmanager
def saved_figure(path: str | os.PathLike[str], size: tuple[float, float]) -> Iterator["Figure"]:
    """Yield a blank figure, and save it as `.png`, `.svg` or `.pdf` if the block succeeds."""
    import matplotlib
    from matplotlib.figure import Figure

    check_plot_name(path)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=size, layout="constrained")
        yield figure
        with atomic_path(path) as draft:
            figure.savefig(draft, dpi=150)
