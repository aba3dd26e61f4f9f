"""Everything that decides a training run. Each game's tuned values are in `configs/`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from planets_env import InvalidInput, Ruleset
from planets_env.core.checks import Model, Whole, validated
from planets_env.core.files import read_document
from planets_env.core.registry import find_game
from planets_env.core.ruleset import make_ruleset

TUNED = Path(__file__).parent / "configs"

Count = Annotated[Whole, Field(ge=1)]
Widths = Annotated[tuple[Annotated[Whole, Field(ge=1, le=8192)], ...], Field(min_length=1)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]
Positive = Annotated[Amount, Field(gt=0)]
Share = Annotated[Amount, Field(le=1)]


class Network(Model):
    kind: Literal["scorer", "mlp"] = "mlp"
    trunk: Widths = (128, 128)
    head: Widths = (48, 32)


class Ppo(Model):
    """MaskablePPO's settings. Two of them move in a straight line to a final value."""

    num_envs: Count = 1024
    n_steps: Annotated[Whole, Field(ge=2)] = 16
    batch_size: Annotated[Whole, Field(ge=2)] = 1024
    n_epochs: Count = 1
    learning_rate: Positive = 2e-3
    final_learning_rate: Amount = 5e-5
    ent_coef: Amount = 0.005
    final_ent_coef: Amount = 0.0
    gamma: Share = 1.0
    gae_lambda: Share = 0.8
    clip_range: Positive = 0.2
    vf_coef: Amount = 0.5
    max_grad_norm: Positive = 0.5


class Shaping(Model):
    lead: Amount = 0.0
    """The potential of each point by which the learner leads."""
    decision_cost: Amount = 0.0


class League(Model):
    past_selves: Annotated[Whole, Field(ge=0, le=256)] = 3
    snapshot_steps: Count = 200_000
    opponents: tuple[str, ...] = ()
    opponent_share: Share = 0.5
    """How many seats go to the named opponents, where there are past selves too."""

    @model_validator(mode="after")
    def _has_somebody(self) -> Self:
        if not self.past_selves and not self.opponents:
            raise ValueError("with no past selves, name at least one opponent")
        return self


class Curriculum(Model):
    """Rules that replace the run's own for the first `share` of it."""

    rules: dict[str, Any] = {}
    share: Share = 0.0


class WarmStart(Model):
    agent: str | None = None
    decisions: Count = 1_000_000
    learning_rate: Positive = 3e-3
    ent_coef: Amount = 0.1


class Evaluation(Model):
    opponents: tuple[str, ...] = ("greedy",)
    every_steps: Count = 500_000
    games: Count = 1000
    final_opponents: tuple[str, ...] = ("random", "greedy")
    final_games: Count = 4000


class Config(Model):
    """A whole run. Build one with `make_config`."""

    game: str
    rules: dict[str, Any] = {}
    seed: Annotated[Whole, Field(ge=0)] = 0
    steps: Count | None = None
    minutes: Positive | None = None
    device: str = "cpu"
    threads: Annotated[Whole, Field(ge=1, le=256)] = 1
    checkpoint_seconds: Amount = 60.0
    network: Network = Network()
    ppo: Ppo = Ppo()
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
        return _rulesets(self.game, self.rules)

    @property
    def opening_rules(self) -> dict[str, Any]:
        """The rules during the curriculum."""
        return {**self.rules, **self.curriculum.rules}


def make_config(name: str, *changes: Mapping[str, Any], **settings: Any) -> Config:
    """A game's tuned config, changed by nested tables such as `ppo={"n_epochs": 2}` in turn."""
    game_id, _ = find_game(name)
    tuned = TUNED / f"{game_id}.toml"
    start = {"game": game_id, "minutes": 10, **(read_document(tuned) if tuned.exists() else {})}
    return revised(validated(Config, start, "config"), *changes, settings)


def revised(config: Config, *changes: Mapping[str, Any]) -> Config:
    """A config with some of its values replaced, and all of them checked."""
    table = config.model_dump(mode="json")
    for change in changes:
        if not isinstance(change, Mapping):
            raise InvalidInput(f"A config is a table of settings, not {change!r:.60}.")
        if change.get("steps") is not None or change.get("minutes") is not None:
            table |= {"steps": None, "minutes": None}
        for key, value in change.items():
            both_tables = isinstance(value, Mapping) and isinstance(table.get(key), dict)
            table[key] = {**table[key], **value} if both_tables else value
    if find_game(table["game"])[0] != config.game:
        raise InvalidInput(f"The config is for {table['game']}, but the game is {config.game}.")
    result = validated(Config, {**table, "game": config.game}, "config")
    opening = _rulesets(result.game, result.opening_rules)
    if opening[0].observation.size != result.rulesets[0].observation.size:
        raise InvalidInput("config: curriculum.rules must not change the observation's layout.")
    return result


def _rulesets(name: str, rules: Mapping[str, Any]) -> tuple[Ruleset, ...]:
    counts = rules.get("players")
    if isinstance(counts, list | tuple) and counts:
        return tuple(make_ruleset(name, {**rules, "players": count}) for count in counts)
    return (make_ruleset(name, rules),)
