"""Measure speed and print it. `--publish` also rewrites the tables and chart in the docs."""

import argparse
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from benchmarks.speed import sections
from benchmarks.speed.chart import draw_chart
from benchmarks.tables import DOCS, Table, publish, show

_SECTIONS = {
    "python": sections.python_loops,
    "batch": sections.batches,
    "threads": sections.threads,
    "search": sections.search,
    "scale": sections.scale,
    "start-up": sections.starts,
    "training": sections.training,
}
_PACKAGES = ("numba", "numpy", "pettingzoo", "open_spiel", "pgx", "jax")


def machine() -> Table:
    cpu_info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpu_info.read_text() if cpu_info.exists() else "")
    processor = f"{model[1] if model else platform.processor()}, {os.cpu_count()} cores"
    packages = ", ".join(f"{package} {version(package)}" for package in _PACKAGES)
    software = f"{platform.system()}, Python {platform.python_version()}, {packages}"
    return [["Processor", "Software"], [processor, software]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=_SECTIONS, default=_SECTIONS)
    parser.add_argument("--publish", action="store_true")
    arguments = parser.parse_args()

    tables, ratios = {"machine": machine()}, {}
    show("machine", tables["machine"])
    for name in arguments.only:
        section = _SECTIONS[name]()
        tables |= section.tables
        ratios |= section.ratios
        for title, table in section.tables.items():
            show(title, table)
    if arguments.publish:
        publish(DOCS / "performance.md", tables)
        if {"python", "batch"} <= set(arguments.only):
            draw_chart(ratios, DOCS / "images" / "speed.png")


if __name__ == "__main__":
    main()
