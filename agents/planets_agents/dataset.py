"""Agents' games as arrays, for imitation and offline learning."""

import io
import json
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from planets_agents._agents import ruleset_seating
from planets_agents._evaluation.matches.lineup import Lineup, SideBySide
from planets_agents._evaluation.matches.schedule import Schedule
from planets_agents.policies.files import layout_of, write_tensors
from planets_agents.reports.formats import checked_suffix
from planets_env import AgentSource, InvalidInput, Ruleset
from planets_env.core.ruleset import make_ruleset
from planets_env.kit import Array, Domain, derive_each, domain_seed, episode_seeds, resolve_seed
from planets_env.players.failures import AgentFailed
from planets_env.players.finding import agent_name
from planets_env.players.player import Player, make_players
from planets_env.utils.checks import integer
from planets_env.utils.exact import with_exact
from planets_env.utils.files import check_writable, partial_path, write_atomically
from planets_env.utils.memory import check_memory
from planets_env.utils.progress import progress_bar

FORMAT = "planets-dataset"
SUFFIXES = (".npz", ".safetensors")
_GAMES_AT_ONCE = 1024


class Dataset(NamedTuple):
    """One row a decision, game by game and in the order of play."""

    observations: Array
    masks: Array
    actions: Array
    seats: Array
    returns: Array
    """The reward that the deciding seat got at the end of its game."""
    games: Array
    truncated: Array
    """Whether the game ran out of rounds."""


def play_games(ruleset: Ruleset, players: Sequence[Player], seed: int, numbers: range) -> Dataset:
    """Play the games with some numbers, with player k in seat k. Each follows from its number."""
    games = np.array(numbers)
    seat_seeds = episode_seeds(domain_seed(Domain.AGENTS, seed), games, 1)
    schedule = Schedule(
        game_seeds=episode_seeds(domain_seed(Domain.TRAINING, seed), games, 1),
        seated=np.tile(np.arange(len(players)), (len(games), 1)),
        agent_seeds=np.stack([derive_each(seat_seeds, s) for s in range(len(players))], axis=1),
    )
    playing = SideBySide(Lineup(ruleset, players), schedule)
    batch, steps = playing.batch, []
    while len(slots := np.flatnonzero(playing.live)):
        actions = playing.decide()
        rows = batch.observations, batch.masks, actions.astype(np.int64), batch.to_act
        steps.append([*(column[slots] for column in rows), slots])
        playing.step(actions)
    returns, truncated = playing.rewards, playing.outcomes.winners == 0

    columns = [np.concatenate(column) for column in zip(*steps, strict=True)]
    order = np.argsort(columns[-1], kind="stable")
    observations, masks, chosen, seats, slots = (column[order] for column in columns)
    return Dataset(
        observations, masks, chosen, seats, returns[slots, seats], games[slots], truncated[slots]
    )


def write_dataset(
    path: str | os.PathLike[str],
    name: str,
    agents: Sequence[AgentSource],
    games: int = 1000,
    seed: int | None = 0,
    *,
    progress: bool = False,
    **rules: Any,
) -> Dataset:
    """Play games with one agent a seat, or one for all seats, and save every decision.

    After Ctrl-C or an agent's failure, the finished games are saved as `<stem>.partial<suffix>`.
    """
    checked_suffix(path, SUFFIXES)
    check_writable(path)
    if isinstance(agents, str | os.PathLike) or not agents:
        raise InvalidInput("A dataset needs a list of agents: one a seat, or one for all seats.")
    ruleset = ruleset_seating(name, agents, rules) if len(agents) > 1 else make_ruleset(name, rules)
    seated = list(agents) * (ruleset.players // len(agents))
    games, seed = integer("games", games, 1), resolve_seed(seed)
    players = make_players(seated, ruleset)

    header = {
        "version": 2,
        "game": ruleset.id,
        "rules": ruleset.rules,
        "agents": [agent_name(agent) for agent in seated],
        "seed": seed,
        "layout": layout_of(ruleset),
        "action_names": ruleset.action_names,
    }
    parts: list[Dataset] = []
    with progress_bar("games", games, progress) as bar:
        try:
            for first in range(0, games, _GAMES_AT_ONCE):
                numbers = range(first, min(first + _GAMES_AT_ONCE, games))
                parts.append(play_games(ruleset, players, seed, numbers))
                if first == 0:  # The parts, their join and the file's bytes are held together.
                    each_game = sum(column.nbytes for column in parts[0]) // len(numbers)
                    check_memory(3 * each_game * games, f"A dataset of {games:,} games")
                bar.advance(len(numbers))
        except (KeyboardInterrupt, AgentFailed):
            if parts:
                kept = partial_path(path)
                logging.getLogger(__name__).warning("Saving the finished games in %s", kept)
                _save(kept, header, parts)
            raise
    return _save(path, header, parts)


def _save(path: str | os.PathLike[str], header: dict[str, Any], parts: list[Dataset]) -> Dataset:
    dataset, header = Dataset(*map(np.concatenate, zip(*parts, strict=True))), with_exact(header)
    arrays: dict[str, Any] = dataset._asdict()
    if Path(path).suffix.lower() == ".safetensors":
        write_tensors(path, FORMAT, header, arrays)
    else:
        content = io.BytesIO()
        np.savez_compressed(content, header=json.dumps({"format": FORMAT, **header}), **arrays)
        write_atomically(path, content.getvalue())
    return dataset
