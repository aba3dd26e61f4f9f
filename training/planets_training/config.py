"""Everything that decides a training run. Each game's tuned values are in `configs/`."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, StringConstraints, model_validator

from planets_agents.knowledge import knowledge_of
from planets_env import InvalidInput, Ruleset
from planets_env.core.definition.components import as_keyword, unversioned
from planets_env.core.registry import find_game
from planets_env.core.ruleset import make_rulesets
from planets_env.kit import Components, tidy_keys
from planets_env.utils.checks import Seed, Whole, validated
from planets_env.utils.files import read_document

TUNED = Path(__file__).parent / "configs"
_PLAIN_PPO = {
    "averaging": 0,
    "ppo": {
        "optimizer": "adam", "n_steps": 16, "gae_lambda": 0.8, "vf_coef": 0.5,
        "learning_rate": 2e-3, "ent_coef": 0.005, "final_ent_coef": 0.0,
    },
}  # fmt: skip
"""The defaults without lookahead. Each game's tuned values for that are in `configs/ppo/`."""
_VERSION_1 = {
    "averaging": 0,
    "lookahead": {"enabled": False},
    "ppo": {"optimizer": "adam"},
    "league": {"past_selves": 3, "past_share": 1.0},
}

Count = Annotated[Whole, Field(ge=1)]
Widths = Annotated[tuple[Annotated[Whole, Field(ge=1, le=8192)], ...], Field(min_length=1)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]
Positive = Annotated[Amount, Field(gt=0)]
Share = Annotated[Amount, Field(le=1)]
Text = Annotated[str, StringConstraints(strip_whitespace=True)]
ImportPath = Annotated[Text, StringConstraints(pattern=r"^[\w.]+:[\w.]+$")]
Rules = Annotated[dict[str, Any], BeforeValidator(tidy_keys)]
Change = Mapping[str, Any] | str | os.PathLike[str]
"""Nested tables such as `{"ppo": {"n_epochs": 2}}`, or a TOML or JSON file of them."""


class Network(Components):
    kind: Annotated[Literal["scorer", "mlp", "afterstate"], BeforeValidator(as_keyword)] = "mlp"
    trunk: Widths = (128, 128)
    head: Widths = (48, 32)
    policy: ImportPath | None = None
    """A policy class of Stable-Baselines3. It and the next two replace the `kind`."""
    extractor: ImportPath | None = None
    observation: ImportPath | None = None
    """A function from a tensor of scaled observations and the ruleset to the network's inputs."""
    policy_kwargs: dict[str, Any] = {}

    @model_validator(mode="after")
    def _has_one_reader(self) -> Self:
        if self.extractor and self.observation:
            raise ValueError("give extractor or observation, not both")
        if self.kind == "afterstate" and (self.policy or self.extractor or self.observation):
            raise ValueError("an afterstate network takes no policy, extractor or observation")
        return self


class Ppo(Components):
    """SelfPlayPPO's settings. Two of them move in a straight line to a final value."""

    num_envs: Count = 1024
    n_steps: Annotated[Whole, Field(ge=2)] = 4
    batch_size: Annotated[Whole, Field(ge=2)] = 1024
    n_epochs: Count = 1
    optimizer: Annotated[Literal["soap", "adam"], BeforeValidator(as_keyword)] = "soap"
    learning_rate: Positive = 3e-3
    final_learning_rate: Amount = 5e-5
    ent_coef: Amount = 0.2
    final_ent_coef: Amount = 0.1
    gamma: Share = 1.0
    gae_lambda: Share = 0.5
    clip_range: Positive = 0.2
    vf_coef: Amount = 0.02
    max_grad_norm: Positive = 0.5


class Lookahead(Components):
    enabled: StrictBool = True
    critic: Widths = (64, 32)
    pull: Amount = 1.0
    sharpness: Annotated[Positive, Field(le=8)] = 1.0
    play_temperature: Amount | None = None
    """That of the saved policy. By default it plays as it trains, at `ent_coef`."""


class Shaping(Components):
    reward: Annotated[Literal["win", "points"], BeforeValidator(as_keyword)] | ImportPath = "win"
    lead: Amount = 0.0
    """The potential of each point by which the learner leads."""
    decision_cost: Amount = 0.0


class League(Components):
    past_selves: Annotated[Whole, Field(ge=0, le=256)] | None = None
    """By default the learner meets only its present self. With 0, only the named opponents."""
    past_share: Share = 0.5
    """How many of its selves' seats go to the past ones."""
    snapshot_steps: Count = 200_000
    opponents: tuple[Text, ...] = ()
    opponent_share: Share = 0.5
    """How many seats go to the named opponents."""


class Curriculum(Components):
    """Rules that replace the run's own for the first `share` of it."""

    rules: Rules = {}
    share: Share = 0.0


class WarmStart(Components):
    agent: Text | None = None
    decisions: Count = 1_000_000
    learning_rate: Positive = 3e-3
    ent_coef: Amount = 0.1


class Evaluation(Components):
    opponents: tuple[Text, ...] = ("greedy",)
    every_steps: Count = 500_000
    games: Count = 1000
    final_opponents: tuple[Text, ...] = ("random", "greedy")
    final_games: Count = 4000
    rules: Rules = {}
    """If there are any, each match is also played under these, which the learner never meets."""


class Config(Components):
    """A whole run. Build one with `make_config`."""

    game: str
    rules: Rules = {}
    seed: Seed = 0
    steps: Count | None = None
    minutes: Positive | None = None
    device: Annotated[Text, StringConstraints(to_lower=True)] = "cpu"
    threads: Annotated[Whole, Field(ge=1, le=256)] = 1
    checkpoint_seconds: Amount = 60.0
    averaging: Share = 0.25
    """The saved policy is the mean of the weights over about this share of the steps so far."""
    network: Network = Network()
    ppo: Ppo = Ppo()
    lookahead: Lookahead = Lookahead()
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


def make_config(name: str, *changes: Change, **settings: Any) -> Config:
    """A game's tuned config, changed by files or nested tables such as `ppo={"n_epochs": 2}`."""
    game_id, _ = find_game(name)
    start = Config(game=game_id, minutes=10)
    if knowledge_of(start.rulesets[0].engine).greedy is None:
        judges = {"opponents": ["random"], "final_opponents": ["random"]}
        start = revised(start, {"evaluation": judges})
    file = f"{game_id.rpartition('-')[0]}.toml"  # A game's versions share their tuning.
    config = revised(start, *_existing(TUNED / file), *changes, settings)
    if config.network.kind == "afterstate":
        return revised(start, TUNED / "afterstate.toml", *changes, settings)
    if config.lookahead.enabled:
        return config
    return revised(start, _PLAIN_PPO, *_existing(TUNED / "ppo" / file), *changes, settings)


def _existing(file: Path) -> list[Path]:
    return [file] if file.exists() else []


def revised(config: Config, *changes: Change) -> Config:
    """A config with some of its values replaced in turn, and all of them checked."""
    files = [change if isinstance(change, str | os.PathLike) else None for change in changes]
    tables = [
        read_document(file) if file else each for file, each in zip(files, changes, strict=True)
    ]
    try:
        return _changed(config, tables)
    except InvalidInput as error:
        # A later change may mend an earlier one, so the blame is placed only now.
        culprit = next(
            file
            for count, file in enumerate(files, 1)
            if _fault(config, tables[:count]) == str(error)
        )
        raise InvalidInput(f"{culprit or 'config'}: {error}") from None


def _fault(config: Config, tables: Sequence[Any]) -> str | None:
    try:
        _changed(config, tables)
    except InvalidInput as error:
        return str(error)
    return None


def _migrated(table: Any) -> list[Any]:
    """A config of version 1 means the trainer of its time."""
    own = unversioned(table)
    is_first = isinstance(table, Mapping) and tidy_keys(table).get("version") == 1
    return [_VERSION_1, own] if is_first else [own]


def _changed(config: Config, tables: Sequence[Any]) -> Config:
    merged = config.model_dump(mode="json")
    for table in (part for each in tables for part in _migrated(each)):
        if not isinstance(table, dict):
            raise InvalidInput(f"must be a table of settings, not {table!r:.60}.")
        if table.get("steps") is not None or table.get("minutes") is not None:
            merged |= {"steps": None, "minutes": None}
        for key, value in table.items():
            both_tables = isinstance(value, Mapping) and isinstance(merged.get(key), dict)
            merged[key] = merged[key] | tidy_keys(value) if both_tables else value
    if (game := merged["game"]) != config.game and _game_id(game) != config.game:
        raise InvalidInput(f"game: it is for {game}, but the game is {config.game}.")
    result = validated(Config, {**merged, "game": config.game})
    size = result.rulesets[0].observation.size
    for part, rules in (
        ("curriculum", result.opening_rules),
        ("evaluation", result.held_out_rules),
    ):
        if make_rulesets(result.game, rules)[0].observation.size != size:
            raise InvalidInput(f"{part}.rules: they must not change the observation's layout.")
    return result


def _game_id(typed: Any) -> str:
    return find_game(re.sub(r"_(v\d+)$", r"-\1", str(as_keyword(typed))))[0]
