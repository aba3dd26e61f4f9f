"""From the settings that a user gives to a whole config: the algorithm, and its tuned values."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from planets_agents import make_agent
from planets_agents.knowledge import knowledge_of
from planets_agents.policies import AfterstatePolicy
from planets_env import InvalidInput, ruleset
from planets_env.core.definition.components import as_keyword
from planets_env.core.registry import find_game
from planets_env.core.ruleset import make_rulesets
from planets_env.kit import validated
from planets_env.utils.files import read_document
from planets_training.migrations import Written, migrate_config
from planets_training.run.config import ALGORITHMS, Config, find_algorithm
from planets_training.run.suitability import check_suits

Change = Mapping[str, Any] | str | os.PathLike[str]
"""Nested tables such as `{"learner": {"n_epochs": 2}}`, or a TOML or JSON file of them."""
Tables = Sequence[dict[str, Any]]
Choice = tuple[Config, dict[str, str]]
"""A config, and for each stronger algorithm why it does not suit."""
Made = TypeVar("Made")


def make_config(name: str, *changes: Change, **settings: Any) -> Config:
    """A game's tuned config, changed by files or nested tables such as `learner={"n_epochs": 2}`.

    Without an `algorithm`, it takes the strongest that suits the game, the device and all settings.
    """
    return choose_config(name, *changes, settings)[0]


def choose_config(name: str, *changes: Change) -> Choice:
    game_id, _ = find_game(name)
    return _blaming_files(lambda tables: _choose(game_id, tables), changes)


def revised(config: Config, *changes: Change) -> Config:
    """A config with some of its values replaced in turn, and all of them checked."""
    start = config.model_dump(mode="json")
    return _blaming_files(lambda tables: _checked(config.game, [start, *tables]), changes)


def merged(tables: Tables) -> dict[str, Any]:
    """Later tables win, key by key. A budget replaces the earlier one, whatever its unit."""
    whole: dict[str, Any] = {}
    for table in tables:
        if table.get("steps") is not None or table.get("minutes") is not None:
            whole |= {"steps": None, "minutes": None}
        for key, value in table.items():
            both_tables = isinstance(value, dict) and isinstance(whole.get(key), dict)
            whole[key] = whole[key] | value if both_tables else value
    return whole


def _choose(game_id: str, given: Tables) -> Choice:
    named = merged(given).get("algorithm")
    reasons: dict[str, str] = {}
    bargains = knowledge_of(ruleset(game_id).engine).trader is not None
    usual = [name for name in ALGORITHMS if bargains or name != "bargaining"]
    for algorithm in usual if named is None else [named]:
        tuned = _tuned(game_id, algorithm)
        try:
            config = _checked(game_id, [*tuned, *given, {"algorithm": algorithm}])
            if widths := _warm_start_widths(config):
                tuned = [*tuned, {"network": {"trunk": widths}}]
                config = _checked(game_id, [*tuned, *given, {"algorithm": algorithm}])
            written = [table for table in given if isinstance(table, Written)]
            check_suits(config, _checked(game_id, [*tuned, *written]))
            return config, reasons
        except InvalidInput as error:
            reasons[algorithm] = str(error)
    if len(set(reasons.values())) == 1:
        raise InvalidInput(reasons.popitem()[1])
    causes = " ".join(f"For {algorithm}: {reason}" for algorithm, reason in reasons.items())
    raise InvalidInput(f"no algorithm suits these settings. {causes}")


def _warm_start_widths(config: Config) -> tuple[int, ...] | None:
    """An afterstate network takes over its warm start's weights, so it must be as wide."""
    if config.network.kind != "afterstate" or config.warm_start.agent is None:
        return None
    agent = make_agent(config.warm_start.agent, config.rulesets[0])
    return agent.widths if isinstance(agent, AfterstatePolicy) else None


def _tuned(game_id: str, algorithm: str) -> Tables:
    tables: list[dict[str, Any]] = [{"algorithm": algorithm, "minutes": 10}]
    engine = ruleset(game_id).engine
    if knowledge_of(engine).greedy is None:
        tables.append({"evaluation": {"opponents": ["random"], "final_opponents": ["random"]}})
    if folder := find_algorithm(algorithm).tuned:
        game = game_id.rpartition("-")[0]  # A game's versions share their tuning.
        kind = [] if engine.rules.has_secrets else ["without_secrets"]
        for file in (Path(folder, f"{name}.toml") for name in ("default", *kind, game)):
            tables += migrate_config(read_document(file)) if file.exists() else []
    return tables


def _checked(game_id: str, tables: Tables) -> Config:
    whole = merged(tables)
    if _game_id(named := whole.get("game", game_id)) != game_id:
        raise InvalidInput(f"game: it is for {named}, but the game is {game_id}.")
    config = validated(Config, whole | {"game": game_id})
    settings = validated(find_algorithm(config.algorithm).Settings, config.learner, "learner")

    complete: dict[str, Any] = {"learner": settings.model_dump(mode="json")}
    complete["rules"] = _in_full(game_id, config.rules, config.rules)
    size = config.rulesets[0].observation.size
    for key, rules in (("curriculum", config.opening_rules), ("evaluation", config.held_out_rules)):
        if make_rulesets(game_id, rules)[0].observation.size != size:
            raise InvalidInput(f"{key}.rules: they must not change the observation's layout.")
        part = getattr(config, key)
        complete[key] = part.model_copy(update={"rules": _in_full(game_id, part.rules, rules)})
    return config.model_copy(update=complete)


def _in_full(game_id: str, options: dict[str, Any], rules: dict[str, Any]) -> dict[str, Any]:
    """Options with each file's content in place of its path, so that a run needs no other file."""
    contents = make_rulesets(game_id, rules)[0].rules
    return {key: contents[key] if _names_a_file(x) else x for key, x in options.items()}


def _names_a_file(option: Any) -> bool:
    entries = option if isinstance(option, list | tuple) else [option]
    return any(isinstance(x, str | os.PathLike) and os.path.lexists(x) for x in entries)


def _game_id(typed: Any) -> str:
    return find_game(re.sub(r"_(v\d+)$", r"-\1", str(as_keyword(typed))))[0]


def _blaming_files(make: Callable[[Tables], Made], changes: Sequence[Change]) -> Made:
    """Make something of the changes. An error names the file, if any, that brought it about."""
    files = [change if isinstance(change, str | os.PathLike) else None for change in changes]
    documents = [read_document(x) if x else each for x, each in zip(files, changes, strict=True)]

    def attempt(count: int) -> Made:
        return make([table for document in documents[:count] for table in migrate_config(document)])

    try:
        return attempt(len(changes))
    except InvalidInput as error:
        cause = str(error)
    # A later change may mend an earlier one, so the blame is placed only now.
    for count, file in enumerate(files[:-1], 1):
        try:
            attempt(count)
        except InvalidInput as error:
            if str(error) == cause:
                raise InvalidInput(f"{file or 'config'}: {cause}") from None
    raise InvalidInput(f"{files[-1] if files and files[-1] else 'config'}: {cause}")
