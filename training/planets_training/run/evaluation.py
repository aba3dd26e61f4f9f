"""The matches that measure a run. Nothing is learned or chosen by them."""

from collections.abc import Iterator
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback

from planets_agents import match
from planets_env import Agent, AgentSource
from planets_env.core.ruleset import make_rulesets
from planets_env.kit import Domain, derive, resolve_seed
from planets_training.run.agents import Agents
from planets_training.run.config import Config
from planets_training.run.logs import Evaluation


class EvaluationCallback(BaseCallback):
    """A Stable-Baselines3 callback with one more event, which `train` calls."""

    def on_evaluation(self, evaluation: Evaluation) -> bool | None:
        """A regular match was played. Return False to end the training, which is then saved."""
        raise NotImplementedError

    def _on_step(self) -> bool:
        return True


def listeners_in(callback: Any) -> Iterator[EvaluationCallback]:
    """Those in a callback, however deep in a `CallbackList` or an `EventCallback` they are."""
    if isinstance(callback, EvaluationCallback):
        yield callback
    if isinstance(callback, BaseCallback):
        children = [getattr(callback, name, None) for name in ("callback", "callback_on_new_best")]
        for child in [*getattr(callback, "callbacks", ()), *children]:
            yield from listeners_in(child)


def evaluate(
    config: Config, trained: Agent, agents: Agents, final: bool, shown: bool, **clocks: Any
) -> Iterator[Evaluation]:
    """Regular matches have the fewest players; final ones, every count and new deals."""
    settings, seed = config.evaluation, derive(resolve_seed(config.seed), int(final))
    opponents = settings.final_opponents if final else settings.opponents
    games = settings.final_games if final else settings.games
    for held_out in (False, True) if settings.rules else (False,):
        rules = config.held_out_rules if held_out else config.rules
        counts = sorted({ruleset.players for ruleset in make_rulesets(config.game, rules)})
        solution = agents.solutions[held_out] if settings.regret else False
        for opponent in opponents:
            for players in counts if final else counts[:1]:
                seated: list[AgentSource] = [trained, *[agents.named[opponent]] * (players - 1)]
                how: dict[str, Any] = {"domain": Domain.EVALUATION, "progress": final and shown}
                how |= rules | {"players": players, "regret": solution}
                result = match(config.game, seated, games, seed, **how)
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
                    regret=own.regret,
                )
