"""List what users' programs may rely on: names, signatures, commands, entry points and routes.

At a release, freeze it:

    python tools/public_surface.py > tests/compatibility/releases/<version>/surface.json
"""

import ast
import inspect
import json
from enum import Enum
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path
from pkgutil import resolve_name

import typer
from pydantic import BaseModel

import planets_env
from planets_agents.cli import build_app
from planets_agents.cli.common import new_app
from planets_agents.play import Table
from planets_agents.play.server import create_app
from planets_training.commands import exploit, self_play

MODULES = """
    planets_env planets_env.envs.aec planets_env.envs.parallel planets_env.envs.single_seat
    planets_env.envs.vector planets_env.envs.wrappers planets_env.games.mission_planets.view
    planets_env.games.space_pirates.view planets_agents planets_agents.bots planets_agents.jobs
    planets_agents.play planets_agents.policies planets_agents.replay planets_agents.search
    planets_agents.seeded planets_training
""".split()  # noqa: SIM905
SINGLE_NAMES = ["planets_env.core.seeds:Domain", "planets_agents.policies.files:Header"]


def is_ours(thing):
    return str(getattr(thing, "__module__", "")).startswith("planets_")


def parameters(thing):
    """`[name, kind, default]` for each parameter, or `None` for what is not a function of ours."""
    if not (is_ours(thing) and callable(thing)):
        return None
    if inspect.isclass(thing) and issubclass(thing, Enum):
        return None
    if inspect.isclass(thing) and issubclass(thing, BaseModel):
        return [["data", "VAR_KEYWORD", None]]  # Its signature depends on whether it was used yet.
    try:
        listed = inspect.signature(thing).parameters.values()
    except ValueError:  # An error class that takes whatever its base takes.
        return None
    return [
        [p.name, p.kind.name, None if p.default is p.empty else _shown(p.default)] for p in listed
    ]


def _shown(default):
    plain = isinstance(default, str | int | float | tuple | None)
    return repr(default) if plain else "..."


def _offered(module):
    module = import_module(module)
    defined = [n for n, x in vars(module).items() if getattr(x, "__module__", 0) == module.__name__]
    return getattr(module, "__all__", [name for name in defined if not name.startswith("_")])


def _imported_by_games():
    """Users copy a game's folder, so whatever one imports is public."""
    for path in (Path(planets_env.__file__).parent / "games").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            module = getattr(node, "module", None) or ""
            if module.startswith("planets_env") and not module.startswith("planets_env.games"):
                yield from (f"{module}:{alias.name}" for alias in node.names)


def _members(kind):
    own = [base for base in kind.__mro__ if is_ours(base)] if inspect.isclass(kind) else []
    found = {name for base in own for name in vars(base) if hasattr(kind, name)}
    return [name for name in found if not name.startswith(("_", "model_"))]


def names():
    paths = [f"{module}:{name}" for module in MODULES for name in _offered(module)]
    paths += [*SINGLE_NAMES, *_imported_by_games()]
    paths += [f"{path}.{member}" for path in paths for member in _members(resolve_name(path))]
    return {path: parameters(resolve_name(path)) for path in sorted(set(paths))}


def commands():
    """For each command, its arguments and flags, and whether each must be given."""
    found = {f"planets {n}": c for n, c in typer.main.get_command(build_app()).commands.items()}
    found["planets"] = typer.main.get_command(build_app())
    for line, function in {"planets-train": self_play, "planets-train exploit": exploit}.items():
        app = new_app()
        app.command()(function)
        found[line] = typer.main.get_command(app)
    return {
        line: {word: p.required for p in command.params for word in p.opts + p.secondary_opts}
        for line, command in sorted(found.items())
    }


def entry_points():
    return sorted(f"{e.group}: {e.name}" for e in distribution("planets-env").entry_points)


def routes():
    app = create_app(Table("space_pirates", ["human", "random"], seed=0))
    return sorted(f"{verb} {rule}" for rule in app.url_map.iter_rules() for verb in rule.methods)


if __name__ == "__main__":
    parts = {part.__name__: part() for part in (names, commands, entry_points, routes)}
    blocks = []
    for title, part in parts.items():
        if isinstance(part, dict):
            rows = ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in part.items())
            blocks.append(f' "{title}": {{\n{rows}\n }}')
        else:
            blocks.append(f' "{title}": {json.dumps(part)}')
    print("{\n" + ",\n".join(blocks) + "\n}")
