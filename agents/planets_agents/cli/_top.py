"""What `planets` takes before a command."""

from typing import Annotated

import typer

from planets_env import __version__


def _show_version(asked: bool) -> None:
    if asked:
        print(f"planets-env {__version__}")
        raise typer.Exit


def planets(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Play, measure and watch agents in Space Pirates and Mission Planets."""
