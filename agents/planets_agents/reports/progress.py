"""The progress bar of long runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console


class Bar:
    """Counts finished work."""

    def __init__(self, display: progress.Progress, unit: str, total: int) -> None:
        self._display = display
        self._task = display.add_task(unit, total=total)

    def advance(self, amount: int) -> None:
        self._display.advance(self._task, amount)

    def resize(self, total: int) -> None:
        self._display.update(self._task, total=total)


@contextmanager
def progress_bar(unit: str, total: int, shown: bool = True) -> Iterator[Bar]:
    """Draw on standard error if that is a terminal or a notebook, and leave nothing behind."""
    console = Console(stderr=True)
    with progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not (shown and (console.is_terminal or console.is_jupyter)),
    ) as display:
        yield Bar(display, unit, total)
