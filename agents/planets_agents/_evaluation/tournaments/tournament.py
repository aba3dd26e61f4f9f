"""Playing a tournament."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from planets_agents._agents import list_agents
from planets_agents._evaluation.matches.critic import find_critic
from planets_agents._evaluation.matches.match import DEFAULT_GAMES
from planets_agents._evaluation.matches.roster import Roster
from planets_agents._evaluation.matches.schedule import MAX_GAMES, Deals, whole_deals
from planets_agents._evaluation.tournaments.ledger import FILE_NAME, Ledger
from planets_agents._evaluation.tournaments.plan import Plan, distinct
from planets_agents._evaluation.tournaments.result import TournamentResult
from planets_agents.digests import check_known, code_digest
from planets_agents.jobs import open_runner
from planets_agents.reports.provenance import changed_rules, fingerprint
from planets_agents.reports.table import SUFFIXES
from planets_env import AgentSource, InvalidInput
from planets_env.core.ruleset import make_ruleset
from planets_env.kit import resolve_seed
from planets_env.players.finding import agent_name
from planets_env.utils.checks import flag, integer
from planets_env.utils.progress import progress_bar

_UNKNOWN_CRITIC = "unknown"
_REPORTS = [f"tournament{suffix}" for suffix in SUFFIXES]
_PLOTS = ["tournament.png", "tournament.pdf"]


def tournament(
    name: str,
    agents: Sequence[AgentSource],
    games: int = DEFAULT_GAMES,
    seed: int | None = 0,
    *,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    adjust_luck: bool | AgentSource = False,
    on_error: str = "raise",
    workers: int = 1,
    ray: str | None = None,
    progress: bool = False,
    **rules: Any,
) -> TournamentResult:
    """Play a match for every lineup of the agents, and rate them. Their order does not matter.

    Args:
        name: The game.
        agents: Two or more.
        games: For each lineup, rounded up to whole deals.
        out: A folder for the games as they finish, and then for the tables and the plot. `{id}` in
            its name stands for a hash of all that fixes the games, and gives a new folder.
        resume: Keep the games that `out` holds of this very tournament, and play only the rest.
        **rules: The game's options. With `players=4`, every four agents meet.

    The other arguments are those of `match`.
    """
    if flag("resume", resume) and out is None:
        raise InvalidInput("resume needs out, the folder that holds the games so far.")
    agents = sorted(list_agents(agents, "A tournament"), key=agent_name)
    ruleset = make_ruleset(name, rules)
    roster = Roster(ruleset, agents, on_error)
    roster.critic = critic = find_critic(adjust_luck, ruleset)
    plan = Plan(
        game=ruleset.id,
        players=ruleset.players,
        rules=changed_rules(ruleset),
        seed=resolve_seed(seed),
        deals=whole_deals(integer("games", games, 1), ruleset.players),
        on_error=on_error,
        agents=distinct(roster.names),
        identities=roster.digests(),
        critic=(critic.digest() or _UNKNOWN_CRITIC) if critic else None,
        game_code=code_digest(ruleset.engine.state, ruleset.spec.options),
    )
    if plan.games > MAX_GAMES:
        raise InvalidInput(f"That makes {plan.games:,} games in all. The most is {MAX_GAMES:,}.")
    if resume:
        check_known(plan.agents, plan.identities)
        if plan.critic == _UNKNOWN_CRITIC:
            check_known(["the critic"], [None])
    folder = None if out is None else _folder_for(plan, out, resume)

    with open_runner(workers, ray) as runner, progress_bar("games", plan.games, progress) as bar:
        ledger = Ledger(plan, folder, resume)
        played = ledger.outcomes().games
        bar.advance(played)
        try:
            for job in runner.map(roster, _remaining_jobs(plan, roster, played)):
                ledger.add(job.outcomes, job.metrics.get("luck"))
                bar.advance(job.outcomes.games)
        finally:
            ledger.save()

    schedule = Deals(plan.lineups[0], plan.match_seed, range(plan.deals)).schedule()
    worlds = np.tile(schedule.worlds(ruleset), len(plan.lineups))
    outcomes = ledger.outcomes()._replace(world=worlds)
    critic_name = critic.name if critic else None
    result = TournamentResult.of(ruleset, plan, outcomes, folder, ledger.luck(), critic_name)
    if folder is not None:
        for file in _REPORTS:
            result.save(folder / file)
        for file in _PLOTS:
            result.plot(folder / file)
    return result


def _remaining_jobs(plan: Plan, roster: Roster, played: int) -> Iterator[Deals]:
    finished, games = divmod(played, plan.games_a_lineup)
    first = games // plan.players
    for lineup in plan.lineups[finished:]:
        yield from roster.jobs(lineup, plan.match_seed, range(first, plan.deals))
        first = 0


def _folder_for(plan: Plan, out: str | os.PathLike[str], resume: bool) -> Path:
    """Under `{id}`, each run has a folder of its own, and the latest is the one to resume."""
    pattern, plan_id = os.fspath(out), fingerprint(json.dumps(plan.model_dump()).encode())[-8:]
    folder = latest = Path(pattern.replace("{id}", plan_id))
    number = 1
    while "{id}" in pattern and os.path.lexists(folder / FILE_NAME):
        number += 1
        latest, folder = folder, Path(pattern.replace("{id}", f"{plan_id}-{number}"))
    if resume:
        folder = latest
    if not os.path.lexists(folder / FILE_NAME):
        for file in [*_REPORTS, *_PLOTS]:
            if os.path.lexists(folder / file):
                raise InvalidInput(f"{folder / file}: would be overwritten. Choose another folder.")
    return folder
