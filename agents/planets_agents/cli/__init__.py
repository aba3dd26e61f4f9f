"""The `planets` command.

Each module here, except `common`, is one command: `match.py` has a function `match`, which
becomes `planets match`. A command imports what is slow to load inside its function.
"""

import pkgutil
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from planets_agents.cli.common import new_app, run
from planets_env import __version__


def main(args: Sequence[str] | None = None) -> None:
    """Run `planets`, and exit."""
    run(build_app(), args, "planets")


def build_app() -> typer.Typer:
    """Gather the commands."""
    app = new_app()
    app.callback()(_planets)
    for module in pkgutil.iter_modules(__path__):
        if module.name != "common" and not module.name.startswith("_"):
            app.command()(getattr(import_module(f"{__name__}.{module.name}"), module.name))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"planets-env {__version__}")
        raise typer.Exit


def _planets(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Play, measure and watch agents in Space Pirates and Mission Planets."""
