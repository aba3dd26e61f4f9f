"""Tables of plain text, and the results that show and save them."""

import io
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from planets_agents.reports.formats import as_csv, as_latex, as_markdown, checked_suffix, printable
from planets_env.utils.files import write_atomically

SUFFIXES = (".json", ".csv", ".md", ".tex")
_UNLIMITED_WIDTH = 10_000


class Table(NamedTuple):
    """Every cell is plain text, which each format escapes in its own way."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    """How many columns name the row. They are set to the left, and the figures to the right."""

    def with_columns(self, columns: Sequence[str], cells: Sequence[Sequence[str]]) -> "Table":
        """Add columns, unless a row has no cells for them."""
        if not all(cells):
            return self
        rows = [[*row, *more] for row, more in zip(self.rows, cells, strict=True)]
        return self._replace(columns=[*self.columns, *columns], rows=rows)

    def with_counts(self, column: str, counts: Sequence[int]) -> "Table":
        """Add a column, unless it would hold only zeros."""
        return self.with_columns([column], [[f"{n:,}"] for n in counts]) if any(counts) else self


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

    def figures(self) -> list[dict[str, Any]]:
        """The rows of the CSV file, which `pandas.DataFrame` takes too."""
        table = self.tables()[0]
        return [dict(zip(table.columns, row, strict=True)) for row in table.rows]

    def small_print(self) -> list[str]:
        """Notes that files carry and the terminal leaves out: the rules and the versions."""
        return []

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.json`, `.csv`, `.md` or `.tex` file."""
        suffix = checked_suffix(path, SUFFIXES)
        if suffix == ".json":
            text = json.dumps(self.to_dict(), indent=2) + "\n"
        elif suffix == ".csv":
            text = as_csv(self.figures())
        else:
            write = as_markdown if suffix == ".md" else as_latex
            text = write(self.tables(), [*self.notes(), *self.small_print()])
        write_atomically(path, text)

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
