"""A model's match as separate games, for a harness that makes the calls itself."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from planets_agents._agents import FrozenAgent
from planets_agents._evaluation.matches.critic import find_critic
from planets_agents._evaluation.matches.lineup import Lineup, sum_up
from planets_agents._evaluation.matches.luck import measure_luck
from planets_agents._evaluation.matches.regret import find_solution, measure_regret
from planets_agents._evaluation.matches.schedule import Deals, Schedule, whole_deals
from planets_agents._evaluation.matches.statistics import (
    estimate_mean,
    estimate_rate,
    estimate_regret,
    without_luck,
)
from planets_agents.language.agent import LanguageModelAgent
from planets_agents.language.dialogue import COUNTS
from planets_agents.language.session import Session, seat_opponents
from planets_agents.reports.provenance import versions
from planets_env import InvalidInput, Opponents, Record
from planets_env.kit import Array, Domain, domain_seed, win_reward
from planets_env.players.player import Player
from planets_env.utils.checks import integer

MAX_GAMES = 100_000


class Evaluation:
    """The games of `match` with the model as the first agent, by their numbers there.

    `adjust_luck=None` adjusts if the game has the usual critic.
    """

    def __init__(
        self,
        name: str,
        opponents: Opponents,
        games: int,
        seed: int,
        rules: Mapping[str, Any],
        attempts: int,
        adjust_luck: bool | str | None,
        regret: bool | str,
    ) -> None:
        if not isinstance(rules, Mapping):
            raise InvalidInput(f"rules must be a mapping such as {{players: 4}}, not {rules!r}.")
        self.ruleset, rivals = seat_opponents(name, opponents, rules)
        self._opponents, self._attempts = [FrozenAgent(each.name) for each in rivals], attempts
        # Measuring luck asks only what kind of agent has each seat, so this one is never called.
        model = Player(LanguageModelAgent(str, attempts), self.ruleset)
        self._lineup = Lineup(self.ruleset, [model, *rivals])
        players = self.ruleset.players
        deals = range(whole_deals(integer("games", games, 1, MAX_GAMES), players))
        planned = Deals(tuple(range(players)), domain_seed(Domain.MATCH, seed), deals)
        self.games, self._schedule = planned.games, planned.schedule()
        self._critic = find_critic(adjust_luck, self.ruleset)
        if adjust_luck is None:
            with suppress(InvalidInput):
                self._critic = find_critic(True, self.ruleset)
        self._solution = find_solution(regret, self.ruleset)

    def describe(self) -> dict[str, Any]:
        """What the defaults came to, for a log."""
        return {
            "game": self.ruleset.id,
            "opponents": [each.name for each in self._opponents],
            "critic": self._critic.name if self._critic else None,
            "versions": versions(),
        }

    def session(self, number: int, model: str) -> Session:
        """One of the games, at the model's first decision."""
        seed, seated, agent_seeds = (column[number].tolist() for column in self._schedule)
        opponents = [self._opponents[index - 1] for index in seated if index]
        rules = dict(self.ruleset.options)
        session = Session(self.ruleset.id, opponents, attempts=self._attempts, model=model, **rules)
        session.reset(seed, seated.index(0), agent_seeds)
        return session

    def measure(self, number: int, record: Record) -> dict[str, float]:
        """The model's results in one game. If that was cut short, the seat forfeits."""
        schedule = Schedule(*(column[number : number + 1] for column in self._schedule))
        seat, game = schedule.seated[0].tolist().index(0), record.replay()
        counts = {**record.notes["replies"][seat], "forfeits": int(not game.done)}
        if not game.done:
            game.forfeit()
        outcomes, rewards, histories = sum_up(schedule, [game])
        by_seat = {"win_share": outcomes.shares()}
        if self.ruleset.engine.rules.payoff is not win_reward:
            by_seat["reward"] = rewards
        if self._critic:
            by_seat["luck"] = measure_luck(self._critic, self._lineup, schedule, histories)
        if self._solution:
            by_seat["regret"] = measure_regret(self._solution, self.ruleset, schedule, histories)
        return {key: float(values[0, seat]) for key, values in by_seat.items()} | counts


def summarize(measured: Mapping[str, Array], max_payoff: float) -> dict[str, float]:
    """Estimates with their intervals, and totals, from each of `measure` as (deals, rotations)."""
    deals = {key: values.mean(axis=1) for key, values in measured.items()}
    estimates = {"win_rate": estimate_rate(deals["win_share"])}
    if "luck" in deals:
        adjusted = without_luck(deals["win_share"], deals["luck"])
        estimates["adjusted_win_rate"] = estimate_rate(adjusted)
    if "reward" in deals:
        estimates["reward"] = estimate_mean(deals["reward"], max_payoff)
    if "regret" in deals:
        estimates["regret"] = estimate_regret(deals["regret"])
    summary: dict[str, float] = {}
    for key, estimate in estimates.items():
        summary |= estimate.columns(key)
    totals = {key: float(measured[key].sum()) for key in (*COUNTS, "forfeits")}
    return summary | {"deals": len(deals["win_share"])} | totals
