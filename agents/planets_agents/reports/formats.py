"""Tables as CSV, Markdown and LaTeX. Whatever a name holds, it stays text."""

import csv
import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planets_env import InvalidInput

if TYPE_CHECKING:
    from planets_agents.reports.table import Table

# Where a comma is the decimal mark, spreadsheets begin a new cell at each semicolon.
_FORMULA_START = re.compile(r'(?:^|(?<=;))(?=[\s"]*+[-+=@\uff0d\uff0b\uff1d\uff20])')
# Marks that act within a line: an underscore inside a word does not, but a bare address does.
_MARKDOWN_MARKS = re.compile(
    r"[\\`*\[\]{}|#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|[&<>~$@]", re.IGNORECASE
)
_HTML_ONLY = "&<>~$@:"  # Not every Markdown dialect lets a backslash escape these.
_LATEX = str.maketrans(
    {
        **{char: f"\\{char}" for char in "#$%&_{}"},
        **{char: f"{{{char}}}" for char in "[]*`'"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
    }
)


def checked_suffix(path: str | os.PathLike[str], known: Sequence[str]) -> str:
    """The format that a file's name asks for, which must be one of several."""
    if (suffix := Path(path).suffix.lower()) not in known:
        raise InvalidInput(f"{path}: the name must end in {', '.join(known[:-1])} or {known[-1]}.")
    return suffix


def printable(text: str) -> str:
    """Spell out line breaks and control characters, which would act instead of showing."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def as_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """A column for each key. Text that a spreadsheet would run gets an apostrophe in front."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return csv_lines([columns, *(map(row.get, columns) for row in rows)])


def csv_lines(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for cells in rows:
        writer.writerow([_csv_text(cell) if isinstance(cell, str) else cell for cell in cells])
    return text.getvalue()


@lru_cache(4096)
def _csv_text(text: str) -> str:
    return _FORMULA_START.sub("'", printable(text))


def as_markdown(tables: Sequence["Table"], notes: Sequence[str]) -> str:
    """Pipe tables under bold titles, then a paragraph for each note."""
    blocks = []
    for table in tables:
        rule = ["---" if n < table.labels else "---:" for n in range(len(table.columns))]
        head, *body = ([*map(_markdown_text, row)] for row in [table.columns, *table.rows])
        blocks.append(f"**{_markdown_text(table.title)}**")
        blocks.append("\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *body]))
    return "\n\n".join([*blocks, *map(_markdown_text, notes)]) + "\n"


def _markdown_text(text: str) -> str:
    return _MARKDOWN_MARKS.sub(
        lambda mark: f"&#{ord(mark[0])};" if mark[0] in _HTML_ONLY else f"\\{mark[0]}",
        printable(text),
    )


def as_latex(tables: Sequence["Table"], notes: Sequence[str]) -> str:
    """One `table` environment that needs only the booktabs package, to be `\\input`."""
    lines = [r"% Needs \usepackage{booktabs}.", r"\begin{table}", r"\centering\small"]
    for table in tables:
        alignment = "l" * table.labels + "r" * (len(table.columns) - table.labels)
        head, *body = (
            " & ".join(map(_latex_text, row)) + r" \\" for row in [table.columns, *table.rows]
        )
        lines += [
            rf"\textbf{{{_latex_text(table.title)}}}\par\smallskip",
            rf"\begin{{tabular}}{{{alignment}}}",
            *[r"\toprule", head, r"\midrule", *body, r"\bottomrule"],
            r"\end{tabular}\par\medskip",
        ]
    lines += [r"\raggedright\footnotesize", *(rf"{_latex_text(note)}\par" for note in notes)]
    return "\n".join([*lines, r"\end{table}"]) + "\n"


def _latex_text(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", printable(text).translate(_LATEX))
