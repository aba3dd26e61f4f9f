"""The files that commands write: checked before the work, and kept apart if it is cut short."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console

from planets_agents.interrupts import Unfinished
from planets_agents.policies.files import POLICY_FILE
from planets_env import InvalidInput, PlanetsError
from planets_env.players.finding import files_named, split_settings
from planets_env.utils.files import check_writable, partial_path


def check_outputs(
    files: Iterable[Path | None], agents: Iterable[str | None], rules: Mapping[str, Any]
) -> None:
    """Refuse a file that cannot be written, or that holds an agent or a world of this command."""
    texts = [part for value in rules.values() for part in _listed(value)]
    for agent in filter(None, agents):
        name, settings = split_settings(agent)
        texts += [name, *settings.values()]
    paths = files_named({str(number): text for number, text in enumerate(texts)}).values()
    inputs = {os.path.realpath(path / POLICY_FILE if path.is_dir() else path) for path in paths}
    for file in filter(None, files):
        check_writable(file)
        if os.path.realpath(file) in inputs:
            raise InvalidInput(f"{file}: is read by this command, and would be overwritten.")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


@contextmanager
def keeping_partial_report(files: Sequence[Path] | None) -> Iterator[None]:
    """If a run is cut short, show its finished games' result, and save it beside each file."""
    try:
        yield
    except (Unfinished, PlanetsError) as ending:
        if ending.partial is not None:
            for file in files or ():
                save_partial(ending.partial, file)
            print("The games that were finished:", file=sys.stderr)
            ending.partial.show(Console(stderr=True))
        raise


def save_partial(result: Any, file: Path) -> None:
    path = partial_path(file)
    result.save(path)
    print(f"Wrote {path}", file=sys.stderr)
