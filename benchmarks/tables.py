"""Tables of results, for the terminal and for the docs."""

import re
from collections.abc import Mapping
from pathlib import Path

from rich.console import Console
from rich.markdown import Markdown

from planets_env.utils.files import write_atomically

DOCS = Path(__file__).parents[1] / "docs"
Table = list[list[str]]
"""The heading, then the rows."""


def markdown(table: Table) -> str:
    heading, *rows = table
    return "".join(f"| {' | '.join(row)} |\n" for row in [heading, ["---"] * len(heading), *rows])


def show(title: str, table: Table) -> None:
    Console(width=130).print(Markdown(f"**{title}**\n\n{markdown(table)}"))


def publish(page: Path, tables: Mapping[str, Table]) -> None:
    """Replace what stands between `<!-- table: name -->` and `<!-- end -->` for each table."""
    text = page.read_text(encoding="utf-8")
    for name, table in tables.items():
        opening = f"<!-- table: {name} -->\n"
        if not (old := re.search(f"{re.escape(opening)}.*?<!-- end -->", text, re.DOTALL)):
            raise LookupError(f"{page} has no place for the table {name!r}.")
        text = text.replace(old[0], f"{opening}\n{markdown(table)}\n<!-- end -->")
    write_atomically(page, text)
