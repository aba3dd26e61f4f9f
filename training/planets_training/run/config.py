"""Everything that decides a training run."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from planets_env import InvalidInput, Ruleset
from planets_env.core.batch import REWARDS
from planets_env.core.definition.components import as_keyword
from planets_env.core.ruleset import make_rulesets
from planets_env.kit import Components, Seed, Whole, tidy_keys, unknown
from planets_training.algorithms.afterstate import SelfPlayTD
from planets_training.algorithms.bargaining import SelfPlayBargaining
from planets_training.algorithms.base import SelfPlayAlgorithm
from planets_training.algorithms.lookahead import SelfPlayLookahead
from planets_training.algorithms.ppo import SelfPlayPPO
from planets_training.algorithms.settings import Amount, Count, Positive, Share, WarmStart
from planets_training.networks.choice import ImportPath, Network, Text, import_part

ALGORITHMS: dict[str, type[SelfPlayAlgorithm]] = {
    "bargaining": SelfPlayBargaining,
    "afterstate": SelfPlayTD,
    "lookahead": SelfPlayLookahead,
    "ppo": SelfPlayPPO,
}
"""The strongest first."""

Table = Annotated[dict[str, Any], BeforeValidator(tidy_keys)]
RewardName = Annotated[Literal[REWARDS], BeforeValidator(as_keyword)]  # type: ignore[valid-type]


def _keyword_or_path(name: Any) -> Any:
    return name if isinstance(name, str) and ":" in name else as_keyword(name)


class Shaping(Components):
    reward: RewardName | ImportPath = "win"
    decision_cost: Amount = 0.0


class League(Components):
    snapshots: Annotated[Whole, Field(ge=0, le=256)] | None = None
    """By default the learner meets only its present self. With 0, only the named opponents."""
    snapshot_share: Share = 0.5
    """How many of the seats that the named opponents leave go to snapshots."""
    snapshot_steps: Count = 200_000
    opponents: tuple[Text, ...] = ()
    opponent_share: Share = 0.5
    """How many seats go to the named opponents."""


class Curriculum(Components):
    """Rules that replace the run's own for the first `share` of it."""

    rules: Table = {}
    share: Share = 0.0


class Evaluation(Components):
    opponents: tuple[Text, ...] = ("greedy",)
    every_steps: Count = 500_000
    games: Count = 1000
    final_opponents: tuple[Text, ...] = ("random", "greedy")
    final_games: Count = 4000
    rules: Table = {}
    """If there are any, each match is also played under these, which the learner never meets."""
    regret: bool = False
    """Whether to solve the game first, and to measure the policy's regret in each match."""


class Config(Components):
    """A whole run. Build one with `make_config`."""

    game: str
    algorithm: Annotated[Text, BeforeValidator(_keyword_or_path)]
    rules: Table = {}
    seed: Seed = 0
    steps: Count | None = None
    minutes: Positive | None = None
    device: Annotated[Text, StringConstraints(to_lower=True)] = "cpu"
    threads: Annotated[Whole, Field(ge=1, le=256)] | None = None
    """By default the cores for an algorithm that `threads_its_kernels`, and else one."""
    num_envs: Count = 1024
    checkpoint_seconds: Amount = 60.0
    averaging: Share = 0.0
    """The saved policy is the mean of the weights over about this share of the steps so far."""
    learner: Table = {}
    """The algorithm's `Settings`."""
    network: Network = Network()
    shaping: Shaping = Shaping()
    league: League = League()
    curriculum: Curriculum = Curriculum()
    warm_start: WarmStart = WarmStart()
    evaluation: Evaluation = Evaluation()

    @model_validator(mode="after")
    def _has_one_budget(self) -> Self:
        if (self.steps is None) == (self.minutes is None):
            raise ValueError("give steps or minutes, not both")
        return self

    @property
    def rulesets(self) -> tuple[Ruleset, ...]:
        """One for each entry of `players`."""
        return make_rulesets(self.game, self.rules)

    @property
    def opening_rules(self) -> dict[str, Any]:
        """The rules during the curriculum."""
        return {**self.rules, **self.curriculum.rules}

    @property
    def held_out_rules(self) -> dict[str, Any]:
        """The rules of the held-out matches."""
        return {**self.rules, **self.evaluation.rules}


def find_algorithm(name: Any) -> type[SelfPlayAlgorithm]:
    """One of ours, or the class that `module:Class` names."""
    name = str(_keyword_or_path(name)).strip()
    if name in ALGORITHMS:
        return ALGORITHMS[name]
    if ":" not in name:
        cause = unknown("algorithm", name, ALGORITHMS)
        raise InvalidInput(f"algorithm: {cause} Your own is named as module:Class.")
    own: type[SelfPlayAlgorithm] = import_part("algorithm", name, SelfPlayAlgorithm)
    if lacking := sorted(own.__abstractmethods__):
        raise InvalidInput(f"algorithm: {name} has no {' and no '.join(lacking)}.")
    return own
