"""For each loader, a function that feeds it a damaged input and returns the game that results."""

import json
import random
import tempfile
from contextlib import contextmanager, suppress
from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np
from resaving import TOOLS
from tabletop import MAP

import planets_agents
import planets_env as pe
from planets_agents.knowledge import shipped_policy
from planets_agents.policies import files as policy_files
from planets_env.core import record_format
from planets_training import make_config

PRESETS = sorted(Path(pe.__file__).parent.glob("games/*/*/*.toml"))
SAMPLES = sorted((Path(__file__).parents[1] / "compatibility/samples").glob("[rs]*-v*.json"))
BIG_SEED = 2**62 + 12_345
ODD_VALUES = [
    None, True, -1, 0, 1, 2, 7, 31, 127, 128, 256, 2**31, 2**63, 10**30, 1.5, float("nan"),
    float("inf"), "", " ", "harbor", "asteroid", "start", "alien", "+4", "#1", "\0", "\ud800", "é",
    "x" * 1000, "../..", [], [[]], [0] * 200, {}, {"": {}}, {"planets": 3},
    str(BIG_SEED), "9" * 400, {"/seed": "1"}, {"": ["seed"], "/rules/board/die/-1": "0"},
]  # fmt: skip
POSITIONS = {
    "space_pirates_advanced": {
        "turn": 1, "dice": [3, 3], "turn_dice": ["red", "asteroid"], "ships": {0: "p6", 2: "p1"},
        "pirates": {0: "p7"}, "hands": {0: ["bang"], 1: ["fuel"]}, "used": {2: ["asteroid"]},
        "treasures": {"p2": "plain"}, "empty": ["p3", "p4"],
    },
    "mission_planets": {
        "turn": 1, "dice": [6], "turn_dice": [2, 5], "rolled": False, "jumps": 2, "tiles": [*MAP],
        "ships": {1: "gas"}, "astronauts": {0: 17}, "bases": {0: ["gas", "sand_1"], 2: ["gas"]},
        "hands": {1: ["gas", "gas", "meteorite"], 0: ["hidden_base"]}, "deck": ["fuel"],
    },
}  # fmt: skip
POSITIONS["mission_planets-v1"] = POSITIONS["mission_planets"]


def cells(tree):
    """Every (container, key) within nested lists and dicts."""
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from cells(tree[key])


def damaged(data, rng):
    """A copy with a few parts nudged, swapped, repeated, renamed, dropped or made odd."""
    data = deepcopy(data)
    for _ in range(rng.choice([1, 1, 2, 3])):
        found = list(cells(data))
        (holder, key), (other, other_key) = rng.choice(found), rng.choice(found)
        value, way = holder[key], rng.random()
        if way < 0.4 and type(value) is int:
            holder[key] += rng.choice([-2, -1, 1, 2])
        elif way < 0.5:
            holder[key] = deepcopy(other[other_key])
        elif way < 0.6 and len(found) > 1:
            del holder[key]
        elif way < 0.7 and isinstance(holder, list):
            holder.insert(key, deepcopy(value))
        elif way < 0.7:
            holder[rng.choice([str(key).upper(), str(rng.choice(ODD_VALUES)), 5])] = holder.pop(key)
        else:
            holder[key] = deepcopy(rng.choice(ODD_VALUES))
        if not data:
            break
    return data


@cache
def saved_games(name, players):
    """Saved positions of every phase that a short game at random reaches, and its end."""
    rng, by_phase = random.Random(0), {}
    components = {"universe" if name.startswith("mission_planets") else "board": "small"}
    game = pe.Game(name, BIG_SEED, players=players, skip_forced=False, max_rounds=8, **components)
    while not game.done:
        by_phase[game.view(0).phase] = game.clone()
        kinds = {game.action_names[a].partition(":")[0]: a for a in shuffled(game, rng)}
        game.step(rng.choice(list(kinds.values())))
    return [each.to_json() for each in (*by_phase.values(), game)]


def shuffled(game, rng):
    return rng.sample(legal := game.legal_actions(), len(legal))


def load_state(rng):
    texts = saved_games(rng.choice(list(POSITIONS)), rng.choice([2, 4]))
    saved, donor = json.loads(rng.choice(texts)), json.loads(rng.choice(texts))
    if rng.random() < 0.15:
        return pe.Game.from_json(json.dumps(damaged(saved, rng)))
    # Values within a field's bounds get past the first checks, and so try the deeper ones.
    fields = pe.ruleset(saved["game"]).engine.state.fields
    for _ in range(rng.choice([1, 1, 2, 4])):
        name, way = rng.choice(list(saved["state"])), rng.random()
        if way < 0.1:
            rng.choice(saved["journal"]["events"][:20])[rng.randrange(7)] = rng.randint(-1, 9)
        elif way < 0.4:
            saved["state"][name] = donor["state"][name]
        else:
            holder, key = saved["state"], name
            while isinstance(holder[key], list):
                holder = holder[key]
                key = rng.randrange(min(len(holder), rng.choice([2, 7, 99])))
            low, high = fields[name].low, fields[name].high
            holder[key] = rng.choice([low, high, holder[key] + 1, rng.randint(low, min(high, 40))])
    return pe.Game.from_json(json.dumps(saved))


def load_position(rng):
    name = rng.choice(list(POSITIONS))
    return pe.Game.from_position(name, damaged(POSITIONS[name], rng), players=3)


def load_board(rng):
    board = pe.ruleset("space_pirates", board="small").rules["board"]
    rows = board | {"places": [[name, *at] for name, at in board["places"].items()]}
    settings = {"planets": 4, "seed": "1", "count": 2, "colors": 2, "treasures": {"bang": 4}}
    board = damaged(rng.choice([board, rows, settings]), rng)
    return pe.Game("space_pirates_advanced", board=board, players=rng.randint(2, 4))


def load_universe(rng):
    universe = damaged(pe.ruleset("mission_planets", universe="small").rules["universe"], rng)
    return pe.Game("mission_planets", universe=universe, players=rng.randint(2, 4))


def scratched(content, rng, within=None):
    """Bytes with a few scraps put in, cut out or written over."""
    data = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(within or len(data))
        scrap = rng.choice([rng.randbytes(1), b"", b"9", b" ", b'"', b"[" * 2000, data[:at][-30:]])
        data[at : at + rng.choice([0, 1, 1, 20])] = scrap
    return data


@contextmanager
def scratch_file(name, content):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        yield path


def load_file(rng):
    preset = rng.choice([path for path in PRESETS if path.stem != "random"])
    with scratch_file("world.toml", scratched(preset.read_bytes(), rng)) as path:
        option = preset.parent.name.removesuffix("s")
        return pe.Game(preset.parents[1].name, **{option: path})


@cache
def saved_record(name):
    components = {"universe" if name.startswith("mission_planets") else "board": "small"}
    game, rng = pe.Game(name, BIG_SEED, max_rounds=4, **components), random.Random(0)
    while not game.done:
        game.step(rng.choice(game.legal_actions()))
    return game.record(["greedy", "random"], {"run": [7, BIG_SEED]}).to_json()


def load_record(rng):
    saved = damaged(json.loads(saved_record(rng.choice(list(POSITIONS)))), rng)
    if rng.random() < 0.7:  # Forged checks let the damage reach the replay.
        with suppress(KeyError, TypeError, AttributeError):
            parts = (saved[key] for key in ("game", "rules", "seed", "actions", "version"))
            saved["checks"] = "".join(record_format._checks(*parts))
    record = pe.Record.from_json(json.dumps(saved))
    return [record.start(), *(move.game for move in record.moves())][-1]


def load_resaved(rng):
    """A frozen state or record of any version, damaged after a tool has saved it again."""
    path = rng.choice(SAMPLES)
    text = json.dumps(damaged(json.loads(rng.choice(TOOLS)(path.read_text("utf-8"))), rng))
    if path.name.startswith("state"):
        return pe.Game.from_json(text)
    return pe.Record.from_json(text).replay()


def load_config(rng):
    name = rng.choice(list(POSITIONS))
    table = make_config(name, rules={"players": [2, 3], "max_rounds": 9}).model_dump(mode="json")
    with scratch_file("config.json", json.dumps(damaged(table, rng)).encode()) as path:
        return pe.Game(rng.choice(make_config(name, path).rulesets))


def load_policy(rng):
    name = rng.choice(["space_pirates_advanced", "mission_planets"])
    original = shipped_policy("baseline-v0", pe.ruleset(name))
    content, way = original.read_bytes(), rng.random()
    with scratch_file("policy.safetensors", scratched(content, rng, within=2000)) as path:
        if way > 0.2:  # Written anew, so that the checksum fits the damage.
            header, tensors = policy_files.read_tensors(original, policy_files.FORMAT)
            if way < 0.6:
                header = damaged(header, rng)
            else:
                key = rng.choice(sorted(tensors))
                tensors[rng.choice([key, key, "head.9.bias", ""])] = bent(tensors.pop(key), rng)
            policy_files.write_tensors(path, policy_files.FORMAT, header, tensors)
        policy, game = planets_agents.load_policy(path), pe.Game(name, players=3)
    assert policy.act(game.view(game.to_act)) in game.legal_actions()
    return game


def bent(tensor, rng):
    odd = tensor.copy()
    odd.flat[0] = rng.choice([np.nan, np.inf, 3e38, -3e38])
    shapes = tensor[:-1], tensor[..., :-1], tensor[:0], tensor.T, tensor[None], tensor.ravel()
    huge = np.sign(tensor) * np.float32(3e38)
    return rng.choice([odd, huge, tensor.astype(np.int8), tensor.astype(np.float64), *shapes])


LOADERS = {
    "state": load_state,
    "position": load_position,
    "board": load_board,
    "universe": load_universe,
    "file": load_file,
    "record": load_record,
    "resaved": load_resaved,
    "config": load_config,
    "policy": load_policy,
}
