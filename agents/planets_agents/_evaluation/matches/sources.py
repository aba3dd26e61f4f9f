"""Telling what stands behind an agent's name."""

import inspect
import os
from pathlib import Path
from pkgutil import resolve_name

from planets_agents.policies.files import POLICY_FILE
from planets_agents.reports.provenance import fingerprint
from planets_env import AgentSource
from planets_env.players.finding import installed_id, split_settings


def policy_path(source: AgentSource) -> Path | None:
    """The policy file or run folder that a source names, if it names one."""
    if not isinstance(source, str | os.PathLike):
        return None
    name = _without_settings(source)
    if isinstance(source, str) and installed_id(name):
        return None
    path = os.path.expanduser(name)  # noqa: PTH111 - Path raises for an unknown user.
    return Path(path) if os.path.lexists(path) else None


def identity(source: AgentSource) -> str | None:
    """An installed agent's version, or else a hash of the weights or of the module with the code.

    It is `None` for code that has no file. The source must have been loaded once already.
    """
    if path := policy_path(source):
        return fingerprint((path / POLICY_FILE if path.is_dir() else path).read_bytes())
    code: object = source
    if isinstance(source, str | os.PathLike):
        if agent_id := installed_id(name := _without_settings(source)):
            return " ".join([agent_id, *_files_in_settings(source)])
        code = resolve_name(name)
    try:
        definition = code if inspect.isclass(code) or inspect.isfunction(code) else type(code)
        return fingerprint(Path(inspect.getfile(definition)).read_bytes())
    except (TypeError, OSError):
        return None


def _files_in_settings(source: str | os.PathLike[str]) -> list[str]:
    """The hashes of policies that an agent is given, as in `expert:policy=runs/a`."""
    settings = split_settings(os.fspath(source))[1]
    return [f"{key}={identity(value)}" for key, value in settings.items() if policy_path(value)]


def _without_settings(source: str | os.PathLike[str]) -> str:
    return split_settings(os.fspath(source))[0]
