"""The `planets` command.

Each public module here, except `common`, is one command: `match.py` has a function `match`, which
becomes `planets match`. A command imports what is slow to load inside its function.
"""

import pkgutil
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from planets_agents.process import own_the_process

if TYPE_CHECKING:
    import typer


def main(args: Sequence[str] | None = None) -> None:
    """Run `planets`, and exit."""
    if args is None:  # The process is ours, and not that of a program that calls us.
        own_the_process()
    from planets_agents.cli.common import run

    run(build_app(), args, "planets")


def build_app() -> "typer.Typer":
    """Gather the commands."""
    from planets_agents.cli._top import planets
    from planets_agents.cli.common import new_app

    app = new_app()
    app.callback()(planets)
    for module in pkgutil.iter_modules(__path__):
        if module.name != "common" and not module.name.startswith("_"):
            app.command()(getattr(import_module(f"{__name__}.{module.name}"), module.name))
    return app
