"""Telling what stands behind an agent's name, lest a result be taken for another's."""

import hashlib
import inspect
import os
import pickle
import random
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from planets_agents.policies.files import POLICY_FILE, file_digest
from planets_agents.reports.provenance import fingerprint
from planets_env import AgentSource, InvalidInput, Ruleset
from planets_env.players.finding import files_named, installed_id, is_import_path, split_settings

_OUR_PACKAGES = ("planets_env", "planets_agents", "planets_training")


def agent_digest(source: AgentSource, agent: Any) -> str | None:
    """What an agent is that has just been made from a source, beside its name and settings.

    That is the version of one of ours, or the hash of a policy file. For any other agent it is a
    hash of its code, its attributes and the files in its settings. It is `None` for an instance
    whose attributes cannot be read.
    """
    if not isinstance(source, str | os.PathLike):
        state = _state_digest(agent)
        return state and _joined(code_digest(source, type(agent)), state)
    name, settings = split_settings(os.fspath(source))
    agent_id = installed_id(name) if isinstance(source, str) else None
    if not agent_id and os.path.lexists(os.path.expanduser(name)):  # noqa: PTH111
        return str(agent.file_digest)
    files = [f"{key}={_content_digest(path)}" for key, path in files_named(settings).items()]
    if agent_id and _is_ours(type(agent)) and not any(map(is_import_path, settings.values())):
        return " ".join([agent_id, *files])
    code = code_digest(type(agent) if agent_id else resolve_name(name), type(agent))
    digest = _joined(code, _state_digest(agent), *files)
    return f"{agent_id} {digest}" if agent_id else digest


def check_known(names: Iterable[str | None], digests: Iterable[str | None]) -> None:
    """Refuse to resume with an agent that has no digest."""
    for name, digest in zip(names, digests, strict=True):
        if not digest:
            raise InvalidInput(
                f"Cannot resume: nothing shows that {name} is unchanged, since it cannot be "
                "pickled. Name it as module:Class, with its weights' file among the settings."
            )


def code_digest(*definitions: Any) -> str | None:
    """A hash of the user's own modules that some classes or functions reach, if there are any."""
    files: dict[str, Path] = {}
    waiting = [module for each in definitions for module in _modules_of(each)]
    named = set(waiting)
    while waiting:
        module = waiting.pop()
        file = Path(vars(module).get("__file__") or "")
        if module.__name__ in files or _is_ours(module) or not file.is_file():
            continue
        if not _is_library(file):
            waiting += [each for value in vars(module).values() for each in _modules_of(value)]
        elif module not in named:
            continue
        files[module.__name__] = file
    return _joined(*(file_digest(files[name]) for name in sorted(files))) if files else None


def _modules_of(value: Any) -> Iterator[ModuleType]:
    if isinstance(value, ModuleType):
        yield value
    elif module := inspect.getmodule(value if inspect.isfunction(value) else _class_of(value)):
        yield module


def _class_of(value: Any) -> type:
    return value if isinstance(value, type) else type(value)


def _is_ours(definition: Any) -> bool:
    name = definition.__name__ if isinstance(definition, ModuleType) else definition.__module__
    return name.partition(".")[0] in _OUR_PACKAGES


def _is_library(file: Path) -> bool:
    return "site-packages" in file.parts or file.is_relative_to(sysconfig.get_path("stdlib"))


def _content_digest(path: Path) -> str:
    if (path / POLICY_FILE).is_file():
        return file_digest(path / POLICY_FILE)
    if path.is_dir():
        return _joined(*(file_digest(file) for file in sorted(path.rglob("*")) if file.is_file()))
    return file_digest(path)


def _state_digest(agent: Any) -> str | None:
    running = hashlib.sha256()
    pickler = _StatePickler(SimpleNamespace(write=running.update))
    with suppress(Exception):  # Pickling runs the agent's own code, which may raise anything.
        pickler.dump(agent)
        return running.hexdigest()
    return None


class _StatePickler(pickle.Pickler):
    """Writes equal objects alike in every process. Nothing reads its output back."""

    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self._code_digest = cache(code_digest)

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, type):  # One from a notebook has no file, so its methods count too.
            own = [kind for kind in value.__mro__ if kind.__module__ == "__main__"]
            members = [each for kind in own for each in vars(kind).values()]
            methods = [_bytecode(each.__code__) for each in members if inspect.isfunction(each)]
            return [value.__qualname__, self._code_digest(value), methods]
        if inspect.isfunction(value) and not _is_ours(value):
            captured = [cell.cell_contents for cell in value.__closure__ or ()]
            return [_bytecode(value.__code__), self._code_digest(value), captured]
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, Ruleset):
            return value.id
        if isinstance(value, random.Random | np.random.Generator | np.random.RandomState):
            return "generator"  # `reset` seeds it.
        if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
            return [value.detach().cpu().numpy()]  # Its own pickle holds an address.
        return None


def _bytecode(code: CodeType) -> list[Any]:
    """Without the file's name and the line numbers."""
    constants = [_bytecode(each) if inspect.iscode(each) else each for each in code.co_consts]
    return [code.co_code, code.co_names, constants]


def _joined(*digests: str | None) -> str:
    return fingerprint(repr(digests).encode())
