"""The `planets-train` command. It imports nothing slow before it can end quietly on Ctrl-C."""

import sys
from collections.abc import Sequence

from planets_agents.process import own_the_process


def main(args: Sequence[str] | None = None) -> None:
    """Run `planets-train`, and exit."""
    if args is None:  # The process is ours, and not that of a program that calls us.
        own_the_process()
    from planets_agents.cli.common import new_app, run
    from planets_training.commands import exploit, self_play

    app, words = new_app(), list(sys.argv[1:] if args is None else args)
    if words[:1] == ["exploit"]:
        app.command(no_args_is_help=True)(exploit)
        run(app, words[1:], "planets-train exploit")
    app.command(no_args_is_help=True)(self_play)
    run(app, words, "planets-train")
