"""The options of `planets-train`. Torch is imported only once they are read."""

import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from planets_agents.cli.common import (
    AGENT_FORMS,
    AsJson,
    GameName,
    Ray,
    Rules,
    Workers,
    parse_rules,
    print_json,
)
from planets_agents.knowledge import shipped_policy
from planets_agents.policies import load_policy
from planets_agents.reports.formats import printable
from planets_agents.reports.table import Report, interval, percent
from planets_env import InvalidInput, ruleset
from planets_env.core.batch import compile_steps_elsewhere
from planets_env.core.registry import find_game
from planets_env.players.finding import parse_settings, split_settings
from planets_env.utils.exact import with_exact
from planets_training import require_extra

if TYPE_CHECKING:
    from planets_training.run.config import Config

_NOT_THE_LEARNERS = {
    "rules", "seed", "steps", "minutes", "device", "threads", "checkpoint_seconds", "evaluation",
}  # fmt: skip

Algorithm = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="bargaining, afterstate, lookahead, ppo or module:Class. "
        "Default: the strongest that suits.",
    ),
]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The run's folder. Default: a new one in runs/.")
]
Minutes = Annotated[float | None, typer.Option(help="Train for this long.")]
Steps = Annotated[int | None, typer.Option(help="Train for this many of the learner's decisions.")]
Seed = Annotated[int | None, typer.Option(help="With --steps, it decides the weights. Default: 0.")]
Device = Annotated[str | None, typer.Option(help="cpu (the default), cuda, cuda:1, mps or auto.")]
ConfigFile = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="A TOML file of settings.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Such as learner.n_epochs=2. May be repeated."),
]
WarmStart = Annotated[
    str | None, typer.Option(metavar="AGENT", help="First imitate this agent's games.")
]
Resume = Annotated[
    bool,
    typer.Option("--resume", help="Go on from the last checkpoint. A larger budget extends it."),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the run in the folder.")]


def self_play(
    name: GameName,
    out: Out = None,
    algorithm: Algorithm = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Seed = None,
    rule: Rules = None,
    opponent: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT", help=f"Joins the league. May be repeated. {AGENT_FORMS}"),
    ] = None,
    warm_start: WarmStart = None,
    config_file: ConfigFile = None,
    setting: Settings = None,
    device: Device = None,
    seeds: Annotated[
        int | None, typer.Option(help="Train this many seeds, from --seed up.")
    ] = None,
    workers: Workers = 1,
    ray: Ray = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Train a policy by self-play in which every seat learns, then play the scripted bots.

    `planets-train exploit AGENT` trains a best response to an agent instead.
    """
    require_extra("planets-train")
    compile_steps_elsewhere(ruleset(name))  # While this process imports torch.
    from planets_training.run.folder import read_manifest
    from planets_training.run.launch import is_leader
    from planets_training.run.seeds import train_seeds
    from planets_training.run.training import train

    out = _folder(out, find_game(name)[0], resume or overwrite)
    options = {"minutes": minutes, "steps": steps, "seed": seed, "device": device}
    changes = _changes(config_file, warm_start, setting, rule, options | {"algorithm": algorithm})
    if opponent:
        changes.append({"league": {"opponents": opponent}})
    config = _config(name, out, resume, changes)
    if resume and is_leader() and seeds is None:
        seeds = read_manifest(out).seeds
    how: dict[str, Any] = {"resume": resume, "overwrite": overwrite, "progress": True}
    if seeds is not None:
        _report(train_seeds(config, out, seeds, workers=workers, ray=ray, **how), out, as_json)
    elif ray is not None:
        raise InvalidInput("--ray shares out several seeds, so pass --seeds too.")
    else:
        _report(train(config, out, workers=workers, **how), out, as_json)


def exploit(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_FORMS)],
    game: Annotated[
        str | None, typer.Option(metavar="NAME", help="Needed unless AGENT's file names it.")
    ] = None,
    out: Out = None,
    algorithm: Algorithm = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Seed = None,
    rule: Rules = None,
    warm_start: WarmStart = None,
    config_file: ConfigFile = None,
    setting: Settings = None,
    device: Device = None,
    workers: Workers = 1,
    resume: Resume = False,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Train a best response to a frozen agent. Its win rate is a lower bound on the best one's.

    It goes on from baseline-v2, unless options choose another learner or the game has none.
    """
    require_extra("planets-train")
    out = _folder(out, "exploit", resume or overwrite)
    name = game or _game_of(agent, out if resume else None)
    compile_steps_elsewhere(ruleset(name))
    from planets_training.run.training import train

    options = {"minutes": minutes, "steps": steps, "seed": seed, "device": device}
    changes = _changes(config_file, warm_start, setting, rule, options | {"algorithm": algorithm})
    if not resume and _leaves_the_learner_open(changes):
        changes = [*_from_baseline(name), *changes]
    if not resume:  # An algorithm's tuned config may mix player counts.
        changes.insert(0, {"rules": {"players": ruleset(name).players}})
    changes.append({"league": {"opponents": [agent], "snapshots": 0}})
    changes.append({"evaluation": {"opponents": [agent], "final_opponents": [agent]}})
    config = _config(name, out, resume, changes)
    result = train(config, out, workers=workers, resume=resume, overwrite=overwrite, progress=True)
    _report(result, out, as_json)
    for row in () if as_json else result.matches:
        print(
            f"With {row.players} players, the best response found wins {percent(row.win_rate)} "
            f"({interval(row.low, row.high)}), where an equal wins {percent(1 / row.players)}. "
            f"That is a lower bound on how far {printable(agent)} can be exploited."
        )


def _folder(out: Path | None, stem: str, must_exist: bool) -> Path:
    if out is None and must_exist:
        raise InvalidInput("--resume and --overwrite need the run's folder, as --out DIR.")
    return out or Path("runs", f"{stem}-{datetime.now():%Y%m%d-%H%M%S}")


def _leaves_the_learner_open(changes: Sequence[Any]) -> bool:
    from planets_training.run.tuning import merged

    if not all(isinstance(each, dict) and each.keys() <= _NOT_THE_LEARNERS for each in changes):
        return False
    return str(merged(changes).get("device", "cpu")).lower() in ("cpu", "auto")


def _from_baseline(name: str) -> list[Any]:
    from planets_training.algorithms.settings import TUNED

    has_baseline = shipped_policy("baseline-v1", ruleset(name)) is not None
    return [TUNED / "exploit.toml"] if has_baseline else []


def _game_of(agent: str, resumed: Path | None) -> str:
    if resumed:
        from planets_training.run.folder import read_manifest

        return read_manifest(resumed).config.game
    path, _ = split_settings(agent)
    game = load_policy(path).header.game if Path(path).exists() else None
    if game is None:
        raise InvalidInput(f"Say which game {agent!r} is to play, with --game NAME.")
    return game


def _changes(
    file: Path | None,
    warm_start: str | None,
    settings: Sequence[str] | None,
    rules: Sequence[str] | None,
    options: dict[str, Any],
) -> list[Any]:
    """What the command line changes in a config. Later changes win."""
    changes: list[Any] = [] if file is None else [file]
    if warm_start is not None:  # What is imitated needs no easier rules to be found.
        changes.append({"warm_start": {"agent": warm_start}, "curriculum": {"share": 0}})
    for key, value in parse_settings(settings or ()).items():
        for part in reversed(key.split(".")):
            value = {part: value}
        changes.append(value)
    given = {key: value for key, value in options.items() if value is not None}
    return [*changes, {"rules": parse_rules(rules), **given}]


def _config(name: str, out: Path, resume: bool, changes: Sequence[Any]) -> "Config":
    from planets_training.run.folder import read_manifest
    from planets_training.run.launch import is_leader
    from planets_training.run.tuning import choose_config, make_config, revised

    if not is_leader():  # It gets the leader's config, and may lack the files that this names.
        return make_config(name)
    if resume:
        return revised(read_manifest(out).config, {"game": find_game(name)[0]}, *changes)
    config, passed_over = choose_config(name, *changes)
    print(f"Algorithm: {printable(config.algorithm)}", file=sys.stderr)
    for algorithm, reason in passed_over.items():
        print(f"  Not {algorithm}: {printable(reason)}", file=sys.stderr)
    return config


def _report(result: Report, out: Path, as_json: bool) -> None:
    from planets_training.run.launch import is_leader

    if not is_leader():
        return
    if as_json:
        print_json(with_exact(result.to_dict()))
    else:
        result.show()
        print(f"Saved in {printable(str(out))}")
