"""How a game plays when one agent sits in every seat."""

from collections import Counter
from itertools import chain
from typing import Any

from planets_agents._evaluation.balance.result import BalanceResult
from planets_agents._evaluation.matches.lineup import Lineup
from planets_agents._evaluation.matches.outcomes import Outcomes
from planets_agents._evaluation.matches.roster import Roster
from planets_agents._evaluation.matches.schedule import MAX_GAMES, Deals, Schedule
from planets_agents._evaluation.partial import keeping_partial
from planets_env import AgentSource
from planets_env.core.ruleset import make_ruleset
from planets_env.kit import Domain, domain_seed, resolve_seed
from planets_env.players.finding import DEFAULT_AGENT
from planets_env.utils.checks import integer
from planets_env.utils.progress import progress_bar

_GAMES_IN_A_BATCH = 512
_GAMES_SINGLY = 16


def balance(
    name: str,
    agent: AgentSource = DEFAULT_AGENT,
    games: int = 2000,
    seed: int | None = 0,
    *,
    on_error: str = "raise",
    progress: bool = False,
    **rules: Any,
) -> BalanceResult:
    """Measure a game's length, truncation, advantage by turn order and use of each action.

    Args:
        name: The game.
        agent: Who plays, in every seat.
        games: How many to play, each on a deal of its own.
        seed: Fixes the deals and the agents' own seeds. `None` draws one.
        on_error: As in `match`.
        progress: Whether to show a progress bar.
        **rules: The game's options. Here `skip_forced` is off by default, so that forced
            actions are counted too.
    """
    ruleset = make_ruleset(name, {"skip_forced": False, **rules})
    games, seed = integer("games", games, 1, MAX_GAMES), resolve_seed(seed)
    lineup = Roster(ruleset, [agent], on_error).lineup((0,) * ruleset.players)
    size = _GAMES_IN_A_BATCH if lineup.in_batches else _GAMES_SINGLY
    parts: list[tuple[Outcomes, Counter[int]]] = []

    def result() -> BalanceResult:
        outcomes = Outcomes.join(outcomes for outcomes, _ in parts)
        played = sum((actions for _, actions in parts), Counter[int]())
        return BalanceResult.of(ruleset, lineup.players[0].name, seed, outcomes, played)

    with progress_bar("games", games, progress) as bar, keeping_partial(parts, result):
        for start in range(0, games, size):
            numbers = range(games)[start : start + size]
            parts.append(_play(lineup, seed, numbers))
            bar.advance(len(numbers))
    return result()


def _play(lineup: Lineup, seed: int, numbers: range) -> tuple[Outcomes, Counter[int]]:
    """Play some deals, and count their actions."""
    players = lineup.ruleset.players
    rotations = Deals((0,) * players, domain_seed(Domain.MATCH, seed), numbers).schedule()
    # With one agent in every seat, a deal's other rotations would repeat the same game.
    schedule = Schedule(*(column[::players] for column in rotations))
    outcomes, _, histories = lineup.play(schedule)
    return outcomes, Counter(chain.from_iterable(histories))
