"""Everything that a run needs to go on, in one safetensors file with a JSON header.

An array's name is a path, such as `policy/hidden.weight` or `worker.0/rollout_buffer/values`.
"""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from stable_baselines3.common.save_util import recursive_setattr

from planets_agents.policies import Bargainer, RecurrentPolicy
from planets_agents.policies.files import read_tensors, write_tensors
from planets_env import Game, InvalidInput
from planets_env.kit import Array
from planets_env.utils.checks import Model, validated
from planets_env.utils.files import parse_json
from planets_training.algorithms.base import SelfPlayAlgorithm
from planets_training.devices import as_numpy
from planets_training.migrations import migrate_checkpoint
from planets_training.networks.weights import check_finite
from planets_training.run.learner import Learner
from planets_training.run.logs import History

FORMAT = "planets-checkpoint"
_SEATING = ("seated", "agent_seeds", "decisions")
_MOST_UNPACKED = 2**30
_MOST_BYTES_A_GAME = 2**18

Arrays = dict[str, Array]


class Header(Model):
    version: Literal[1, 2, 3] = 3
    steps: int
    in_curriculum: bool
    env_seeds: list[int]
    """One for each worker."""
    snapshots: list[tuple[float, float, bool]]
    """The games against each, the losses in them, and whether it has retired."""


def save_checkpoint(path: Path, learner: Learner, history: History) -> None:
    """Write a checkpoint between two rollouts, atomically. All workers must call this."""
    learner.check()
    snapshots = learner.league.snapshots
    shares = learner.workers.gather((learner.env.batch.seed, _share_of(learner)))
    if not learner.workers.leads:
        return
    arrays = _state_of(_shared_parts(learner))
    check_finite(map(torch.as_tensor, arrays.values()))
    arrays["history"] = _packed(history.model_dump_json())
    for number, snapshot in enumerate(snapshots):
        arrays |= _named(f"snapshot.{number}", snapshot.weights)
    for rank, (_, share) in enumerate(shares):
        arrays |= _named(f"worker.{rank}", share)
    header = Header(
        steps=learner.steps,
        in_curriculum=learner.in_curriculum,
        env_seeds=[seed for seed, _ in shares],
        snapshots=[(each.games, each.losses, each.retired) for each in snapshots],
    )
    write_tensors(path, FORMAT, header.model_dump(mode="json"), arrays)


def check_state(model: SelfPlayAlgorithm) -> None:
    """Refuse now what could not be saved later."""
    _state_of(model.parts(model.shared_state) | _worker_parts(model))


def load_checkpoint(path: Path, learner: Learner, games: bool = True) -> History:
    """Put a new learner where a checkpoint left off. All workers must call this."""
    model, workers = learner.model, learner.workers
    header, history, arrays = workers.share(_read(path) if workers.leads else None)  # type: ignore[misc]
    try:
        _restore(model, _shared_parts(learner), arrays)
        _check_all_restored(model, arrays)
        model.num_timesteps, learner.in_curriculum = header.steps, header.in_curriculum
        learner.league.snapshots = []
        for number, (played, lost, retired) in enumerate(header.snapshots):
            snapshot = learner.snapshot(_under(f"snapshot.{number}", arrays))
            snapshot.games, snapshot.losses, snapshot.retired = played, lost, retired
            learner.league.snapshots.append(snapshot)
        if games and len(header.env_seeds) == workers.count:
            learner.deal(header.env_seeds[workers.rank])
            _restore_share(learner, _under(f"worker.{workers.rank}", arrays))
        else:
            learner.deal()
    except (LookupError, ValueError, RuntimeError, zlib.error) as error:
        raise InvalidInput(f"{path}: does not fit this run: {error!s:.300}") from None
    return history


def _read(path: Path) -> tuple[Header, History, Arrays]:
    table, arrays = read_tensors(path, FORMAT)
    if table.get("version") == 1:
        history = table.pop("history", None)
    else:
        try:
            history = parse_json(_unpacked(arrays["history"]), f"{path}: the history")
        except (KeyError, zlib.error):
            raise InvalidInput(f"{path}: is damaged: its history cannot be read.") from None
    arrays = migrate_checkpoint(table, arrays)
    header = validated(Header, table, str(path))
    return header, validated(History, history, f"{path}: the history"), arrays


def _shared_parts(learner: Learner) -> dict[str, Any]:
    average = {} if learner.average is None else {"average": learner.average}
    return learner.model.parts(learner.model.shared_state) | average


def _state_of(parts: Mapping[str, Any]) -> Arrays:
    arrays: Arrays = {}
    for name, part in parts.items():
        if isinstance(part, torch.optim.Optimizer):
            for number, moments in part.state_dict()["state"].items():
                arrays |= _named(name, {f"{number}.{key}": x for key, x in moments.items()})
        else:
            state = part.state_dict() if hasattr(part, "state_dict") else {"value": part}
            arrays |= _named(name, state)
    for name, array in arrays.items():
        if array.dtype.kind not in "biuf":
            raise InvalidInput(f"{name} cannot be saved: state is tensors, arrays and numbers.")
    return arrays


def _restore(model: SelfPlayAlgorithm, parts: Mapping[str, Any], arrays: Arrays) -> None:
    for name, part in parts.items():
        state = {key: torch.tensor(array) for key, array in _under(name, arrays).items()}
        if isinstance(part, torch.optim.Optimizer):
            moments: dict[int, Any] = {}
            for key, tensor in state.items():
                number, _, moment = key.partition(".")
                moments.setdefault(int(number), {})[moment] = tensor
            part.load_state_dict(part.state_dict() | {"state": moments})
        elif hasattr(part, "state_dict"):
            part.load_state_dict(state)
        elif isinstance(part, torch.Tensor | np.ndarray):
            torch.as_tensor(part).detach().copy_(state["value"])
        else:
            recursive_setattr(model, name, state["value"].item())


def _check_all_restored(model: SelfPlayAlgorithm, arrays: Arrays) -> None:
    saved = {part for name in arrays for part in name.split("/")[:2]}
    for name in saved & {*model.shared_state, *model.worker_state}:
        if not model.parts((name,)):
            raise ValueError(f"{name} was saved, but is None. Make it in `build`.")


def _worker_parts(model: SelfPlayAlgorithm) -> dict[str, Any]:
    return model.parts(("rollout_buffer", *model.worker_state))


def _share_of(learner: Learner) -> Arrays:
    """One worker's games and state. The rules are the manifest's, so no game repeats them."""
    env = learner.env
    games = (env.seating.game(slot).to_json(with_rules=False) for slot in range(env.num_envs))
    arrays = {name: getattr(env.seating, name) for name in _SEATING}
    arrays |= {"episodes": np.asarray(env.batch.episodes), "seats": env.first_seats}
    arrays |= _named("memories", {str(n): agent.memory for n, agent in _remembering(learner)})
    return arrays | {"games": _packed("\n".join(games))} | _state_of(_worker_parts(learner.model))


def _restore_share(learner: Learner, arrays: Arrays) -> None:
    env, rulesets = learner.env, learner.env.batch.rulesets
    games = _unpacked(arrays["games"], env.num_envs * _MOST_BYTES_A_GAME).decode().split("\n")
    for slot, text in zip(range(env.num_envs), games, strict=True):
        game = Game.from_json(text, rulesets[slot % len(rulesets)])
        env.batch.put(slot, game, int(arrays["episodes"][slot]))
        if env.seating.shadows:
            env.seating.shadows[slot] = game
    for name in _SEATING:
        getattr(env.seating, name)[:] = arrays[name]
    env.first_seats[:] = arrays["seats"]
    _restore(learner.model, _worker_parts(learner.model), arrays)
    for number, agent in _remembering(learner):
        agent.memory = np.array(arrays[f"memories/{number}"])
        env.seating.begun |= (env.seating.seated == number) & (env.seating.decisions > 0)


def _remembering(learner: Learner) -> list[tuple[int, Any]]:
    """The league's recurrent policies, by their numbers."""
    agents = enumerate(player.agent for player in learner.env.seating.players)
    return [(n, agent) for n, agent in agents if isinstance(agent, RecurrentPolicy | Bargainer)]


def _packed(text: str) -> Array:
    return np.frombuffer(zlib.compress(text.encode(), 1), np.uint8)


def _unpacked(packed: Array, limit: int = 0) -> bytes:
    return zlib.decompressobj().decompress(packed.tobytes(), max(limit, _MOST_UNPACKED))


def _named(prefix: str, parts: Mapping[str, Any]) -> Arrays:
    return {f"{prefix}/{name}": as_numpy(part) for name, part in parts.items()}


def _under(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}/"
    return {name.removeprefix(start): x for name, x in arrays.items() if name.startswith(start)}
