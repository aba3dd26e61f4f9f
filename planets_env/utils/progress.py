"""The progress bar of long runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich import progress
from rich.console import Console

_on_screen: ContextVar[progress.Progress | None] = ContextVar("on_screen", default=None)


class Bar:
    """Counts finished work."""

    def __init__(self, display: progress.Progress, task: progress.TaskID) -> None:
        self._display = display
        self._task = task

    def advance(self, amount: int) -> None:
        self._display.advance(self._task, amount)

    def resize(self, total: int) -> None:
        self._display.update(self._task, total=total)


@contextmanager
def progress_bar(unit: str, total: int, shown: bool = True) -> Iterator[Bar]:
    """Draw on standard error if that is a terminal or a notebook, and leave nothing behind.

    A bar that begins while another is drawn gets the line below it.
    """
    with _display(shown) as display:
        task = display.add_task(unit, total=total)
        try:
            yield Bar(display, task)
        finally:
            display.remove_task(task)


@contextmanager
def _display(shown: bool) -> Iterator[progress.Progress]:
    if shown and (display := _on_screen.get()):
        yield display
        return
    console = Console(stderr=True)
    shown = shown and (console.is_terminal or console.is_jupyter)
    with progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not shown,
    ) as display:
        outer = _on_screen.get()
        _on_screen.set(display if shown else outer)
        try:
            yield display
        finally:
            _on_screen.set(outer)
