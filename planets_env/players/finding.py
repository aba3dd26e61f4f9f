"""How a name or a path becomes an agent."""

import inspect
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeAlias

from planets_env.core.registry import versioned
from planets_env.players.abilities import Agent, RecurrentAgent, offers
from planets_env.players.copies import Remaker, spare_copy
from planets_env.utils.errors import InvalidInput, unknown

AgentSource: TypeAlias = (
    str | os.PathLike[str] | Agent | RecurrentAgent | Callable[[], Agent | RecurrentAgent]
)
"""A name such as `greedy`, a policy file or run folder, `module:Class`, a class, or an instance.

Text may end in settings, as in `search:simulations=500` or `runs/a:deterministic=true`.
"""


class DefaultAgent(str):
    """A name that the caller has not chosen, so that `random` may stand in for it."""


DEFAULT_AGENT = DefaultAgent("greedy")
"""`greedy` in the games that it can play, and `random` in the others."""

_SETTINGS = re.compile(r":(\w+=.*)$")


def agent_maker(source: AgentSource) -> tuple[Callable[[], Any], Any]:
    """What makes instances of an agent, and the first one if the source is one or names one."""
    if isinstance(source, str | os.PathLike):
        return _read_once(os.fspath(source), is_path=not isinstance(source, str))
    if can_act(source) and not isinstance(source, type):
        return partial(copy_agent, source), source
    if not callable(source):
        raise InvalidInput(f"{source!r} is not an agent: it has no `act` method.")
    _check_settings(agent_name(source), source, {})
    return source, None


def _read_once(text: str, is_path: bool) -> tuple[Callable[[], Any], Any]:
    """Later instances are copies: workers may lack its files, and training may overwrite them."""
    name, settings = split_settings(text)
    create = _find(name, is_path)
    _check_settings(name, create, settings)
    first = create(**settings)
    if (spare := spare_copy(first)) is not None:
        return partial(copy_agent, spare), first
    files = [Path(os.path.expanduser(name)), *files_named(settings).values()]  # noqa: PTH111
    return Remaker(text, partial(create, **settings), files), first


def can_act(agent: Any) -> bool:
    return offers(agent, Agent, RecurrentAgent)


def agent_name(source: AgentSource) -> str:
    """What tables and errors call an agent."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "name", None) or getattr(source, "__name__", type(source).__name__))


def agent_names() -> list[str]:
    """The installed agents. Any package can add to the entry-point group `planets_env.agents`."""
    return sorted(name.removesuffix("-v0") for name in _installed("planets_env.agents"))


def installed_id(name: str) -> str | None:
    """The installed agent that a name means. Its case and spaces matter only if a file has it."""
    is_file = os.path.lexists(os.path.expanduser(name))  # noqa: PTH111
    ids = map(versioned, [name] if is_file else [name, name.strip().lower()])
    return next((each for each in ids if each in _installed("planets_env.agents")), None)


def split_settings(text: str) -> tuple[str, dict[str, Any]]:
    """Part `name:key=value,key=value` into the name and its settings."""
    if os.path.lexists(text) or not (found := _SETTINGS.search(text)):
        return text, {}
    return text[: found.start()], parse_settings(re.split(r"[,:](?=\w+=)", found[1]))


def parse_settings(pairs: Iterable[str]) -> dict[str, Any]:
    """Read `key=value` pairs. A value is a number, `true`, `false` or other JSON, or else text."""
    settings: dict[str, Any] = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals or not key:
            raise InvalidInput(f"Expected key=value, not {pair!r}.")
        if key in settings:
            raise InvalidInput(f"{key!r} is set twice.")
        try:
            settings[key] = json.loads(value.lower() if value.isalpha() else value)
        except (ValueError, RecursionError):
            settings[key] = value
    return settings


@cache
def _installed(group: str) -> dict[str, EntryPoint]:
    return {versioned(entry.name): entry for entry in entry_points(group=group)}


def copy_agent(agent: Any) -> Any:
    try:
        return deepcopy(agent)
    except (TypeError, RuntimeError) as error:
        raise InvalidInput(
            f"The agent {agent_name(agent)} cannot be copied for another seat: {error}. "
            "Pass its class, or a function that makes one."
        ) from error


def _find(name: str, is_path: bool) -> Callable[..., Any]:
    path = os.path.expanduser(name)  # noqa: PTH111 - Path would turn "" into ".".
    create: Callable[..., Any]
    if not is_path and (agent_id := installed_id(name)):
        create = _installed("planets_env.agents")[agent_id].load()
    elif os.path.lexists(path):
        create = partial(_installed("planets_env.agent_files")["policy-v0"].load(), path)
    elif is_path:
        raise InvalidInput(f"There is no policy file or run folder at {name!r}.")
    elif is_import_path(name):
        create = import_path(name, "the agent")
    else:
        other_forms = "An agent can also be a policy file, a run folder or module:Class."
        raise InvalidInput(f"{unknown('agent', name, agent_names())} {other_forms}")
    return create


def is_import_path(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[\w.]+:[\w.]+", value))


def files_named(settings: Mapping[str, Any]) -> dict[str, Path]:
    """The files and folders among some settings, by key."""
    texts = {key: value for key, value in settings.items() if isinstance(value, str)}
    paths = {key: os.path.expanduser(text) for key, text in texts.items()}  # noqa: PTH111
    return {key: Path(path) for key, path in paths.items() if os.path.exists(path)}  # noqa: PTH110


def import_path(name: str, kind: str) -> Any:
    """What `module:name` stands for. An error calls it `kind`."""
    # A console script, unlike `python`, does not look in the working folder by itself.
    if "" not in sys.path:
        sys.path.append("")
    try:
        return resolve_name(name)
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        raise InvalidInput(f"Cannot import {kind} {name!r}: {error}.") from error


def _check_settings(name: str, create: Callable[..., Any], settings: dict[str, Any]) -> None:
    try:
        signature = inspect.signature(create)
    except (TypeError, ValueError):
        if not callable(create):
            raise InvalidInput(f"{name} is not an agent's class.") from None
        return  # A class written in C may not tell what it takes.
    try:
        signature.bind(**settings)
    except TypeError as error:
        strange = [key for key in settings if key not in signature.parameters]
        cause = f"it cannot be made without arguments: {error}."
        if strange:
            cause = unknown("setting", strange[0], signature.parameters)
        raise InvalidInput(f"Agent {name!r}: {cause}") from None
