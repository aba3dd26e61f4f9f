"""Tables of plain text, and how a result shows them in a terminal."""

import io
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

_UNLIMITED_WIDTH = 10_000


class Table(NamedTuple):
    """Every cell is plain text, which each format escapes in its own way."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    """How many columns name the row. They are set to the left, and the figures to the right."""


class Report(ABC):
    """A result that can show itself. `str` gives the same text as `show`."""

    @abstractmethod
    def tables(self) -> list[Table]:
        """The figures, rounded for reading."""

    @abstractmethod
    def notes(self) -> list[str]:
        """The lines under the tables."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Everything as JSON data, unrounded."""

    def show(self, console: Console | None = None) -> None:
        """Print the tables."""
        console = console or Console()
        if not console.is_terminal and not console.is_jupyter:
            console = Console(file=console.file, width=_UNLIMITED_WIDTH)
        for table in self.tables():
            console.print(Text(printable(table.title), "bold"))
            console.print(_for_terminal(table))
            console.print()
        for note in self.notes():
            console.print(Text(printable(note)))

    def __str__(self) -> str:
        text = io.StringIO()
        self.show(Console(file=text, force_terminal=False, force_jupyter=False))
        return text.getvalue().rstrip()


def percent(rate: float) -> str:
    return f"{rate:.1%}"


def interval(low: float, high: float) -> str:
    return f"{100 * low:.1f} to {high:.1%}"


def printable(text: str) -> str:
    """Spell out line breaks and control characters, which would act instead of showing."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _for_terminal(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, column in enumerate(table.columns):
        drawn.add_column(
            Text(printable(column)),
            justify="left" if index < table.labels else "right",
            overflow="fold",
        )
    for row in table.rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    return drawn
