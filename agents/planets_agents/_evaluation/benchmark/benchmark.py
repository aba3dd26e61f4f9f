"""Running the benchmark."""

import os
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from planets_agents._agents import FrozenAgent
from planets_agents._evaluation.benchmark.result import BenchmarkResult, SectionResult
from planets_agents._evaluation.benchmark.suite import SEED, Section, find_suite
from planets_agents._evaluation.matches.critic import find_critic
from planets_agents._evaluation.matches.match import Series
from planets_agents._evaluation.matches.result import MatchResult
from planets_agents._evaluation.matches.roster import Roster
from planets_agents._evaluation.partial import keeping_partial
from planets_agents.jobs import open_runner
from planets_agents.reports.provenance import describe_game, versions
from planets_env import AgentSource, InvalidInput, ruleset
from planets_env.core.registry import find_game, versioned
from planets_env.kit import Domain, domain_seed
from planets_env.players.finding import agent_name
from planets_env.utils.checks import integer
from planets_env.utils.progress import progress_bar

MAX_SCALE = 10_000


def benchmark(
    agent: AgentSource,
    only: str | Sequence[str] = (),
    *,
    suite: str = "v0",
    scale: int = 1,
    adjust_luck: bool | AgentSource = False,
    on_error: str = "raise",
    workers: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> BenchmarkResult:
    """Play an agent through a suite of fixed opponents, player counts and deals.

    Args:
        agent: Matches whose rules its `bind` refuses are skipped, and the result says so.
        only: Play just this game, or these.
        suite: The version of the suite.
        scale: Play so many times the standard number of games, beginning with the standard ones.

    The other arguments are those of `match`.
    """
    scale = integer("scale", scale, 1, MAX_SCALE)
    sections = _choose(find_suite(suite), [only] if isinstance(only, str) else only)
    accepted, refused = _enter(_read_once(agent), sections, on_error)
    critic_source = _read_once(adjust_luck)
    for _, roster in accepted:
        roster.critic = critic = find_critic(_own_copy(critic_source), roster.ruleset)
    identity = accepted[0][1].digests()[0]
    results: list[SectionResult] = []

    def result() -> BenchmarkResult:
        unplayed = [describe_game(roster.ruleset) for _, roster in accepted[len(results) :]]
        return BenchmarkResult(
            suite=suite,
            agent=agent_name(agent),
            identity=identity,
            seed=SEED,
            scale=scale,
            sections=tuple(results),
            refused=(*refused, *(f"{game}: the run was interrupted." for game in unplayed)),
            versions=versions(),
            critic=critic.name if critic else None,
        )

    total = scale * sum(section.games for section, _ in accepted)
    with (
        open_runner(workers, ray) as runner,
        progress_bar("games", total, progress) as bar,
        keeping_partial(results, result),
    ):
        for section, roster in accepted:
            series = Series(roster, domain_seed(Domain.BENCHMARK, SEED), runner, bar)
            series.play_up_to(scale * section.games // section.players)
            results.append(_summarize(section, series.result(SEED)))
    return result()


def _choose(sections: Sequence[Section], names: Sequence[str]) -> list[Section]:
    known = dict.fromkeys(section.game for section in sections)
    for name in names:
        if not isinstance(name, str) or versioned(name) not in known:
            raise InvalidInput(
                f"The suite has no matches of {find_game(name)[0]}, only of {', '.join(known)}. "
                "A match or a tournament takes any game."
            )
    return [s for s in sections if not names or s.game in map(versioned, names)]


def _enter(
    agent: AgentSource, sections: Sequence[Section], on_error: str
) -> tuple[list[tuple[Section, Roster]], list[str]]:
    """Seat the agent in every match that it will play, and say why it refuses the others."""
    accepted, refused, errors = [], [], []
    for section in sections:
        rules = ruleset(section.game, players=section.players, **section.rules)
        # Each match gets a copy of an instance, since an agent is bound to one ruleset.
        lineup = [_own_copy(agent), *[section.opponent] * (section.players - 1)]
        try:
            accepted.append((section, Roster(rules, lineup, on_error)))
        except InvalidInput as error:
            errors.append(error)
            refused.append(f"{describe_game(rules)}: {error}")
    if not accepted:
        games = ", ".join(dict.fromkeys(section.game for section in sections))
        if len(set(map(str, errors))) == 1:
            raise errors[0]
        raise InvalidInput(
            f"{agent_name(agent)} plays none of the suite's games, which are {games}. A match or "
            f"a tournament takes any game. Its last refusal: {errors[-1]}"
        )
    return accepted, list(dict.fromkeys(refused))


def _read_once(agent: Any) -> Any:
    return FrozenAgent(agent) if isinstance(agent, str | os.PathLike) else agent


def _own_copy(agent: Any) -> Any:
    if isinstance(agent, type) or not hasattr(agent, "bind"):
        return agent
    try:
        return deepcopy(agent)
    except TypeError as error:
        raise InvalidInput(
            f"{agent_name(agent)} cannot be copied for each match ({error}). Give its class."
        ) from error


def _summarize(section: Section, played: MatchResult) -> SectionResult:
    own = played.agents[0]
    return SectionResult(
        game=section.game,
        players=section.players,
        rules=dict(section.rules),
        opponent=section.opponent,
        games=played.games,
        win_rate=own.win_rate,
        low=own.low,
        high=own.high,
        mean_score=own.mean_score,
        truncated=played.truncated,
        forfeits=own.forfeits,
        adjusted=own.adjusted,
    )
