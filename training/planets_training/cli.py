"""The `planets-train` command. It imports nothing slow before it can end quietly on Ctrl-C."""

import atexit
import os
import sys
from collections.abc import Sequence

from planets_agents.interrupts import INTERRUPTED, end_on_interrupt


def main(args: Sequence[str] | None = None) -> None:
    """Run `planets-train`, and exit."""
    codes: list[object] = []
    if args is None:  # The process is ours, and not that of a program that calls us.
        end_on_interrupt()
        # This runs after all other tidying up, and spares the second that unloading torch takes.
        atexit.register(lambda: INTERRUPTED in codes and os._exit(INTERRUPTED))
    try:
        _run(list(sys.argv[1:] if args is None else args))
    except SystemExit as ending:
        codes.append(ending.code)
        raise


def _run(words: list[str]) -> None:
    from planets_agents.cli.common import new_app, run
    from planets_training.commands import exploit, self_play

    app = new_app()
    if words[:1] == ["exploit"]:
        app.command(no_args_is_help=True)(exploit)
        run(app, words[1:], "planets-train exploit")
    app.command(no_args_is_help=True)(self_play)
    run(app, words, "planets-train")
