"""A match: one agent a seat, over paired deals."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from planets_agents.matches.outcomes import Outcomes
from planets_agents.matches.result import MatchResult
from planets_agents.matches.schedule import Deals, split, whole_deals
from planets_agents.progress import progress_bar
from planets_env import AgentSource, Batch, InvalidInput
from planets_env.core.checks import integer
from planets_env.core.engine.seed_kernels import derive_each
from planets_env.core.players import BatchPlayer
from planets_env.core.ruleset import make_ruleset
from planets_env.core.seeds import Domain, domain_seed, resolve_seed


def match(
    name: str,
    agents: Sequence[AgentSource],
    games: int = 1000,
    seed: int | None = 0,
    *,
    domain: Domain = Domain.MATCH,
    progress: bool = False,
    **rules: Any,
) -> MatchResult:
    """Play one agent a seat. Each deal is played in every seat rotation."""
    if isinstance(agents, str | os.PathLike) or len(agents) < 2:
        raise InvalidInput("A match needs a list of at least two agents, one for each seat.")
    ruleset = make_ruleset(name, {"players": len(agents), **rules})
    if ruleset.players != len(agents):
        raise InvalidInput(f"{ruleset.players} players need as many agents, not {len(agents)}.")
    seed, count = resolve_seed(seed), whole_deals(integer("games", games, 1), len(agents))
    players = [BatchPlayer(agent, ruleset) for agent in agents]
    parts = []
    with progress_bar("games", count * len(agents), progress) as bar:
        for numbers in split(range(count), 256):
            parts.append(_play(Deals(ruleset, domain_seed(domain, seed), numbers), players))
            bar.advance(parts[-1].games)
    return MatchResult.of(ruleset, seed, [p.name for p in players], Outcomes.join(parts))


def _play(deals: Deals, players: Sequence[BatchPlayer]) -> Outcomes:
    game_seeds, seated, agent_seeds = deals.schedule()
    batch = Batch(deals.ruleset.id, deals.games, **deals.ruleset.rules)
    batch.deal(game_seeds)
    for index, player in enumerate(players):
        slots, seats = np.nonzero(seated == index)
        player.sit(slots, seats, agent_seeds[slots, seats])
    outcomes, decisions = Outcomes.blank(seated), np.zeros_like(seated)
    live, actions = np.ones(deals.games, bool), np.zeros(deals.games, np.int64)
    while live.any():
        asked = seated[np.arange(deals.games), batch.to_act]
        for index, player in enumerate(players):
            if len(slots := np.flatnonzero(live & (asked == index))):
                at = slots, batch.to_act[slots]
                actions[slots] = player.act(
                    batch, slots, derive_each(agent_seeds[at], decisions[at])
                )
                decisions[at] += 1
        batch.step(actions, live)
        for slot in np.flatnonzero(batch.terminated | batch.truncated):
            outcomes.enter(slot, batch.final_game(slot))
            live[slot] = False
    return outcomes
