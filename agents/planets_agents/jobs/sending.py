"""Packs a task for other processes, with the games that were registered at run time."""

import io
import pickle
import sys
from pkgutil import resolve_name
from typing import Any

import cloudpickle

from planets_env import InvalidInput, Ruleset, register_game
from planets_env.core.registry import registered_games
from planets_env.kit import Engine, GameSpec


def pack(task: Any) -> bytes:
    games = {game_id: spec for game_id, spec in registered_games().items() if _can_travel(spec)}
    packer = _Packer(packed := io.BytesIO())
    try:
        packer.dump(games)
        packer.dump(task)
    except InvalidInput:
        raise
    except (TypeError, ValueError, RuntimeError, pickle.PicklingError) as error:
        raise InvalidInput(
            f"The work cannot be sent to other processes: {error}. "
            "Give an agent as its class, so that each worker can make its own."
        ) from error
    return packed.getvalue()


def unpack(packed: bytes) -> Any:
    unpacker = pickle.Unpickler(io.BytesIO(packed))
    try:
        for game_id, spec in unpacker.load().items():
            if game_id not in registered_games():
                register_game(game_id, spec)
        return unpacker.load()
    except ImportError as error:
        raise InvalidInput(f"A worker lacks something that the work needs: {error}.") from None


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, GameSpec | Engine) and (path := _import_path(value)):
            return resolve_name, (path,)
        if isinstance(value, Ruleset) and not _can_travel(registered_games()[value.id]):
            raise InvalidInput(
                f"Other processes cannot import the rules of {value.id}. "
                "Define its Engine at the top level of a module, not in a script or a notebook."
            )
        return super().reducer_override(value)


def _can_travel(spec: GameSpec | str) -> bool:
    """Compiled rules cannot be pickled, so a worker must be able to import them."""
    if isinstance(spec, str):
        return not spec.startswith("__main__:")
    return _import_path(spec.engine) is not None


def _import_path(value: object) -> str | None:
    for name, module in list(sys.modules.items()):
        if name != "__main__" and getattr(getattr(module, "__spec__", None), "name", None) == name:
            for attribute, each in list(vars(module).items()):
                if each is value:
                    return f"{name}:{attribute}"
                if type(each) is GameSpec and each.engine is value:
                    return f"{name}:{attribute}.engine"
    return None
