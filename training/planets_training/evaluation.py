"""The matches that measure a run. Nothing is learned or chosen by them."""

from collections.abc import Iterator
from typing import Any

from planets_agents import match
from planets_agents.policies import Policy
from planets_env import AgentSource
from planets_env.core.ruleset import make_rulesets
from planets_env.kit import Domain, derive, resolve_seed
from planets_env.players.player import Player
from planets_training.config import Config
from planets_training.logs import Evaluation


def check_agents(config: Config, trained: Policy | None = None) -> None:
    """Refuse an agent that cannot play now, and not after hours of training."""
    judges: list[AgentSource] = [*config.evaluation.opponents, *config.evaluation.final_opponents]
    judges += [] if trained is None else [trained]
    for agent in dict.fromkeys(
        [*config.league.opponents, *filter(None, [config.warm_start.agent])]
    ):
        Player(agent, *config.rulesets)
    for rules in _rule_sets(config).values():
        for judge in dict.fromkeys(judges):
            Player(judge, *make_rulesets(config.game, rules))


def evaluate(
    config: Config, policy: Policy, final: bool, shown: bool, **clocks: Any
) -> Iterator[Evaluation]:
    """Regular matches have the fewest players; final ones, every count and new deals."""
    settings, seed = config.evaluation, derive(resolve_seed(config.seed), int(final))
    for held_out, rules in _rule_sets(config).items():
        counts = sorted({ruleset.players for ruleset in make_rulesets(config.game, rules)})
        for opponent in settings.final_opponents if final else settings.opponents:
            for players in counts if final else counts[:1]:
                result = match(
                    config.game, [policy, *[opponent] * (players - 1)],
                    settings.final_games if final else settings.games, seed,
                    domain=Domain.EVALUATION, progress=final and shown,
                    **{**rules, "players": players},
                )  # fmt: skip
                own = result.agents[0]
                yield Evaluation(
                    **clocks,
                    opponent=opponent,
                    players=players,
                    games=result.games,
                    win_rate=own.win_rate,
                    low=own.low,
                    high=own.high,
                    held_out=held_out,
                )


def _rule_sets(config: Config) -> dict[bool, dict[str, Any]]:
    """By whether they are held out."""
    return {False: config.rules} | (
        {True: config.held_out_rules} if config.evaluation.rules else {}
    )
