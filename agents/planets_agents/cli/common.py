"""What all commands share: their usual options, and how they end."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from planets_agents.interrupts import INTERRUPTED
from planets_agents.reports.formats import checked_suffix
from planets_agents.reports.table import SUFFIXES, Report
from planets_env import PlanetsError
from planets_env.core.ruleset import make_ruleset
from planets_env.players.failures import AgentFailed
from planets_env.players.finding import parse_settings
from planets_env.utils.errors import shortened

FAILED = 1
PIPE_CLOSED = 141

AGENT_FORMS = (
    "random, greedy, greedy-v1, ladder, search, baseline, baseline-v1, baseline-v2, expert, "
    "perfect, a run folder, a policy file or module:Class. "
    "Settings follow a colon, as in search:simulations=500."
)

GameName = Annotated[
    str,
    typer.Argument(
        metavar="NAME",
        help="space_pirates, space_pirates_advanced, mission_planets or another installed game.",
    ),
]
Rules = Annotated[
    list[str] | None,
    typer.Option("--rule", metavar="KEY=VALUE", help="A game option. May be repeated."),
]
Seed = Annotated[int, typer.Option("--seed", help="The same seed gives the same result.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Workers = Annotated[int, typer.Option("--workers", help="Local processes that share the work.")]
OnError = Annotated[
    str,
    typer.Option(
        "--on-error",
        metavar="raise|forfeit",
        help="Whether an agent that fails stops the run, or loses that game.",
    ),
]
AdjustLuck = Annotated[
    bool,
    typer.Option("--adjust-luck", help="Also show win rates with the luck of the dice taken out."),
]
Critic = Annotated[
    str | None,
    typer.Option(
        "--critic",
        metavar="AGENT",
        help="Adjust for luck by this agent's critic, not baseline-v1's.",
    ),
]
Ray = Annotated[
    str | None,
    typer.Option("--ray", metavar="ADDRESS", help="Work on this Ray cluster (the ray extra)."),
]


def _check_suffixes(files: list[Path] | None) -> list[Path]:
    for file in files or ():
        checked_suffix(file, SUFFIXES)
    return files or []  # The oldest Typer that we allow fails on `None`.


Out = Annotated[
    list[Path] | None,
    typer.Option(
        "--out",
        metavar="FILE",
        help="Also save the result as .json, .csv, .md or .tex. May be repeated.",
        callback=_check_suffixes,
    ),
]


def parse_rules(pairs: Sequence[str] | None, game: str | None = None) -> dict[str, Any]:
    """Read `--rule key=value` options. Given the game, refuse those that it does not have."""
    rules = parse_settings(pairs or ())
    if game is not None:
        make_ruleset(game, rules)
    return rules


def print_report(report: Report, as_json: bool, files: Sequence[Path] | None = None) -> None:
    """Print a result as tables or as JSON, and save it. If one fails, the other still happens."""
    try:
        if as_json:
            print_json(report.to_dict())
        else:
            report.show()
    finally:
        for file in files or ():
            report.save(file)


def print_json(data: Any) -> None:
    """Print a result for other programs. Everything else goes to standard error."""
    print(json.dumps(data, indent=2))


@contextmanager
def running_agents(can_forfeit: bool = True) -> Iterator[None]:
    """Keep what agents print out of the result, and save the game in which one fails."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except AgentFailed as failure:
        if failure.record is None:
            raise
        path = Path(f"failed-game-{failure.record.seed}.json")
        try:
            failure.record.save(path)
            kept = f"The game and the traceback are in {path}."
        except PlanetsError as error:
            kept = f"The game was not saved: {error}"
        way_out = " To play on, use --on-error forfeit." if can_forfeit else ""
        raise PlanetsError(f"{failure}\n{kept}{way_out}") from None


def new_app() -> typer.Typer:
    """An empty command line in the project's style."""
    return typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def run(app: typer.Typer, args: Sequence[str] | None = None, name: str | None = None) -> NoReturn:
    """Run a command line and exit. Only a bug shows a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # A name that the terminal cannot show is no failure.
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            app(args, prog_name=name)
        finally:
            sys.stdout.flush()
    except SystemExit as ending:
        if ending.code == INTERRUPTED:  # Typer has caught Ctrl-C itself.
            _exit(INTERRUPTED, "Interrupted.")
        raise
    except KeyboardInterrupt:
        _exit(INTERRUPTED, "Interrupted.")
    except PlanetsError as error:
        _exit(FAILED, f"Error: {error}")
    except OSError as error:  # Such as a full disk behind standard output.
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(PIPE_CLOSED)
        _exit(FAILED, f"Error: {shortened(str(error))}")
    sys.exit(0)


def _exit(code: int, message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(code)
