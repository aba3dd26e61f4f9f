"""Everything that a run needs to go on, in one safetensors file with a JSON header."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch

from planets_agents.policies import Policy
from planets_agents.policies.files import read_tensors, write_tensors
from planets_env import Game, InvalidInput
from planets_env._util.checks import Model, validated
from planets_env.kit import Array
from planets_training.league import PastSelf
from planets_training.learner import Learner
from planets_training.logs import History

FORMAT = "planets-checkpoint"
_SEATING = ("seats", "seated", "agent_seeds", "decisions")


class Header(Model):
    version: Literal[1] = 1
    steps: int
    in_curriculum: bool
    env_seed: int
    past_selves: list[tuple[float, float, bool]]
    history: History


def save_checkpoint(path: Path, learner: Learner, history: History) -> None:
    """Write a checkpoint between two rollouts, atomically."""
    seats, network = learner.env.learner_batch, learner.network
    games = "\n".join(seats.batch.game(slot).to_json() for slot in range(seats.batch.size))
    arrays = {name: getattr(seats, name) for name in _SEATING}
    arrays["episodes"] = seats.batch.episodes
    arrays["games"] = np.frombuffer(zlib.compress(games.encode(), 1), np.uint8)
    arrays |= _named("network", network.state_dict())
    for number, moments in network.optimizer.state_dict()["state"].items():
        arrays |= _named(f"optimizer.{number}", moments)
    for number, past in enumerate(learner.league.selves):
        arrays |= _named(f"self.{number}", past.policy.tensors)
    header = Header(
        steps=learner.steps,
        in_curriculum=learner.in_curriculum,
        env_seed=seats.batch.seed,
        past_selves=[(past.games, past.losses, past.retired) for past in learner.league.selves],
        history=history,
    )
    write_tensors(path, FORMAT, header.model_dump(mode="json"), arrays)


def load_checkpoint(path: Path, learner: Learner) -> History:
    """Put a new learner where a checkpoint left off."""
    table, arrays = read_tensors(path, FORMAT)
    header = validated(Header, table, str(path))
    try:
        _restore_model(learner, header, arrays)
        _restore_games(learner, header, arrays)
    except (LookupError, ValueError, RuntimeError, zlib.error) as error:
        raise InvalidInput(f"{path}: does not fit this run: {error!s:.300}") from None
    return header.history


def _restore_model(learner: Learner, header: Header, arrays: Mapping[str, Array]) -> None:
    network = learner.network
    network.load_state_dict(_as_torch(_under("network", arrays)))
    moments = (_under(f"optimizer.{n}", arrays) for n, _ in enumerate(network.parameters()))
    state = {number: _as_torch(each) for number, each in enumerate(moments) if each}
    network.optimizer.load_state_dict({**network.optimizer.state_dict(), "state": state})
    learner.model.num_timesteps = header.steps
    kind = learner.snapshot().header
    learner.league.selves = [
        PastSelf(Policy(kind, _under(f"self.{number}", arrays), "self"), *record)
        for number, record in enumerate(header.past_selves)
    ]


def _restore_games(learner: Learner, header: Header, arrays: Mapping[str, Array]) -> None:
    learner.in_curriculum = header.in_curriculum
    learner.deal(header.env_seed)
    seats = learner.env.learner_batch
    games = zlib.decompress(arrays["games"].tobytes()).decode().split("\n")
    for slot, game in zip(range(seats.batch.size), games, strict=True):
        seats.put(slot, Game.from_json(game), int(arrays["episodes"][slot]))
    for name in _SEATING:
        getattr(seats, name)[:] = arrays[name]
    learner.model._last_obs = seats.observations()


def _named(prefix: str, parts: Mapping[str, Any]) -> dict[str, Array]:
    return {f"{prefix}.{name}": torch.as_tensor(x).cpu().numpy() for name, x in parts.items()}


def _under(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    start = f"{prefix}."
    return {name.removeprefix(start): x for name, x in arrays.items() if name.startswith(start)}


def _as_torch(arrays: Mapping[str, Array]) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
