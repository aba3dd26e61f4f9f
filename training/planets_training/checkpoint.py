"""Everything that a run needs to go on, in one safetensors file with a JSON header."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch

from planets_agents.policies.files import read_tensors, write_tensors
from planets_env import Game, InvalidInput
from planets_env.kit import Array
from planets_env.utils.checks import Model, validated
from planets_env.utils.files import parse_json
from planets_training.gradients import check_finite
from planets_training.learner import Learner
from planets_training.logs import History
from planets_training.rollouts import SeatRollout

FORMAT = "planets-checkpoint"
_SEATING = ("seated", "agent_seeds", "decisions")
_MOST_UNPACKED = 2**30

Arrays = dict[str, Array]


class Header(Model):
    version: Literal[1, 2] = 2
    steps: int
    in_curriculum: bool
    temperature: float
    env_seeds: list[int]
    """One for each worker."""
    past_selves: list[tuple[float, float, bool]]


def save_checkpoint(path: Path, learner: Learner, history: History) -> None:
    """Write a checkpoint between two rollouts, atomically. All workers must call this."""
    learner.check()
    shares = learner.workers.gather((learner.env.batch.seed, _games_of(learner)))
    if not learner.workers.leads:
        return
    arrays = {"history": _packed(history.model_dump_json())}
    for name, part in _parts(learner).items():
        state = part.state_dict()
        if isinstance(part, torch.optim.Optimizer):
            state = {
                f"{n}.{key}": x for n, each in state["state"].items() for key, x in each.items()
            }
        check_finite(state.values())
        arrays |= _named(name, state)
    for number, past in enumerate(learner.league.selves):
        arrays |= _named(f"self.{number}", past.weights)
    for rank, (_, games) in enumerate(shares):
        arrays |= _named(f"worker.{rank}", games)
    header = Header(
        steps=learner.steps,
        in_curriculum=learner.in_curriculum,
        temperature=learner.model.temperature,
        env_seeds=[seed for seed, _ in shares],
        past_selves=[(past.games, past.losses, past.retired) for past in learner.league.selves],
    )
    write_tensors(path, FORMAT, header.model_dump(mode="json"), arrays)


def load_checkpoint(path: Path, learner: Learner, games: bool = True) -> History:
    """Put a new learner where a checkpoint left off. All workers must call this."""
    workers = learner.workers
    header, history, arrays = workers.share(_read(path) if workers.leads else None)  # type: ignore[misc]
    try:
        _restore_model(learner, header, arrays)
        learner.in_curriculum = header.in_curriculum
        if games and len(header.env_seeds) == workers.count:
            learner.deal(header.env_seeds[workers.rank])
            _restore_games(learner, _under(f"worker.{workers.rank}", arrays))
        else:
            learner.deal()
    except (LookupError, ValueError, RuntimeError, zlib.error) as error:
        raise InvalidInput(f"{path}: does not fit this run: {error!s:.300}") from None
    return history


def _read(path: Path) -> tuple[Header, History, Arrays]:
    table, arrays = read_tensors(path, FORMAT)
    if table.get("version") == 1:  # It had one worker, and the history in its header.
        history = table.pop("history", None)
        table |= {"env_seeds": [table.pop("env_seed", None)], "temperature": 0.0}
        arrays |= _named("worker.0", {name: x for name, x in arrays.items() if "." not in name})
        header = validated(Header, table, str(path))
    else:
        header = validated(Header, table, str(path))
        try:
            history = parse_json(_unpacked(arrays["history"]), f"{path}: the history")
        except (KeyError, zlib.error):
            raise InvalidInput(f"{path}: is damaged: its history cannot be read.") from None
    return header, validated(History, history, f"{path}: the history"), arrays


def _parts(learner: Learner) -> dict[str, Any]:
    model = learner.model
    parts = {"network": model.policy, "optimizer": model.policy.optimizer}
    if learner.average is not None:
        parts["average"] = learner.average
    if model.pull:
        parts["slow"] = model.slow_policy
    if model.lookahead:
        parts |= {"critic": model.critic, "critic_optimizer": model.critic_optimizer}
    return parts


def _restore_model(learner: Learner, header: Header, arrays: Arrays) -> None:
    for name, part in _parts(learner).items():
        if isinstance(part, torch.optim.Optimizer):
            numbers = range(len(part.param_groups[0]["params"]))
            moments = {n: _as_torch(_under(f"{name}.{n}", arrays)) for n in numbers}
            state = {number: each for number, each in moments.items() if each}
            part.load_state_dict({**part.state_dict(), "state": state})
        else:
            part.load_state_dict(_as_torch(_under(name, arrays)))
    learner.model.num_timesteps, learner.model.temperature = header.steps, header.temperature
    learner.league.selves = [
        replace(
            learner.past_self(_under(f"self.{n}", arrays)), games=games, losses=lost, retired=out
        )
        for n, (games, lost, out) in enumerate(header.past_selves)
    ]


def _games_of(learner: Learner) -> Arrays:
    env, rollout = learner.env, learner.model.rollout_buffer
    games = "\n".join(env.seating.game(slot).to_json() for slot in range(env.num_envs))
    arrays = {name: getattr(env.seating, name) for name in _SEATING}
    arrays |= {"games": _packed(games), "episodes": env.batch.episodes, "seats": env.first_seats}
    return arrays | _named("carried", rollout.carried if isinstance(rollout, SeatRollout) else {})


def _restore_games(learner: Learner, arrays: Arrays) -> None:
    env, rollout = learner.env, learner.model.rollout_buffer
    games = map(Game.from_json, _unpacked(arrays["games"]).decode().split("\n"))
    for slot, game in zip(range(env.num_envs), games, strict=True):
        env.batch.put(slot, game, int(arrays["episodes"][slot]))
        if env.seating.shadows:
            env.seating.shadows[slot] = game
    for name in _SEATING:
        getattr(env.seating, name)[:] = arrays[name]
    env.first_seats[:] = arrays["seats"]
    if isinstance(rollout, SeatRollout):
        rollout.carried = _as_torch(_under("carried", arrays))


def _packed(text: str) -> Array:
    return np.frombuffer(zlib.compress(text.encode(), 1), np.uint8)


def _unpacked(packed: Array) -> bytes:
    return zlib.decompressobj().decompress(packed.tobytes(), _MOST_UNPACKED)


def _named(prefix: str, parts: Mapping[str, Any]) -> Arrays:
    arrays = ((k, x.cpu().numpy() if isinstance(x, torch.Tensor) else x) for k, x in parts.items())
    return {f"{prefix}.{name}": array for name, array in arrays}


def _under(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}."
    return {name.removeprefix(start): x for name, x in arrays.items() if name.startswith(start)}


def _as_torch(arrays: Arrays) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
