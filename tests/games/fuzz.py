"""Feed the loaders damaged states, positions, boards and universes.

Each must be refused with a `PlanetsError`, or give a game that can be shown, sampled, saved and
played with every invariant intact. Set `NUMBA_BOUNDSCHECK=1` or `NUMBA_DISABLE_JIT=1` to have
every index checked.
"""

import argparse
import faulthandler
import json
import random
import tempfile
from collections import Counter
from copy import deepcopy
from functools import cache
from pathlib import Path

from invariants import check_states, records
from tabletop import MAP

import planets_env as pe

SECONDS_A_CASE = 300  # Room for compiling. Only a hang takes longer.
PRESETS = sorted(Path(pe.__file__).parent.glob("games/*/*/*.toml"))
ODD_VALUES = [
    None, True, -1, 0, 1, 2, 7, 31, 127, 128, 256, 2**31, 2**63, 10**30, 1.5, float("nan"),
    float("inf"), "", " ", "harbor", "asteroid", "start", "alien", "+4", "#1", "\0", "\ud800", "é",
    "x" * 1000, "../..", [], [[]], [0] * 200, {}, {"": {}}, {"planets": 3},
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
    components = {"universe" if name == "mission_planets" else "board": "small"}
    game = pe.Game(name, players=players, skip_forced=False, max_rounds=8, **components)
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
    settings = {"planets": 4, "seed": 1, "count": 2, "colors": 2, "treasures": {"bang": 4}}
    board = damaged(rng.choice([board, board, settings]), rng)
    return pe.Game("space_pirates_advanced", board=board, players=rng.randint(2, 4))


def load_universe(rng):
    universe = damaged(pe.ruleset("mission_planets", universe="small").rules["universe"], rng)
    return pe.Game("mission_planets", universe=universe, players=rng.randint(2, 4))


def load_file(rng):
    preset = rng.choice([path for path in PRESETS if path.stem != "random"])
    data = bytearray(preset.read_bytes())
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data))
        scrap = rng.choice([rng.randbytes(1), b"", b"9", b" ", b'"', b"[" * 2000, data[:at][-30:]])
        data[at : at + rng.choice([0, 1, 1, 20])] = scrap
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "world.toml")).write_bytes(data)
        option = preset.parent.name.removesuffix("s")
        return pe.Game(preset.parents[1].name, **{option: path})


LOADERS = {
    "state": load_state,
    "position": load_position,
    "board": load_board,
    "universe": load_universe,
    "file": load_file,
}


def exercise(game, rng, steps):
    view = game.view(rng.randrange(game.players))
    assert view.text() and view.svg() and game.spectate().svg() and game.spectate().text()
    assert (game.full_state() <= game.ruleset.full_state.high).all()
    sample = view.sample(0)
    assert sample.view(view.seat) == view
    states = [game.state_bytes, sample.state_bytes]
    while not game.done and len(states) < steps:
        game.step(rng.choice(game.legal_actions()))
        states.append(game.state_bytes)
    check_states(game.ruleset, records(game.ruleset, states))
    pe.Game.from_json(game.to_json())


def fuzz(cases, seed, steps):
    """Count, for each loader, the cases that it accepted and those that it refused."""
    tally = {name: Counter() for name in LOADERS}
    for case in range(seed, seed + cases):
        for name, load in LOADERS.items():
            faulthandler.dump_traceback_later(SECONDS_A_CASE, exit=True)
            rng, game = random.Random(f"{name} {case}"), None
            try:
                game = load(rng)
                exercise(game, rng, steps)
            except Exception as error:
                if game is not None or not isinstance(error, pe.PlanetsError):
                    error.add_note(f"From a damaged {name}. Repeat it with --seed {case} --cases 1")
                    raise
                str(error).encode()  # It has to be fit to print.
            tally[name]["refused" if game is None else "accepted"] += 1
    faulthandler.cancel_dump_traceback_later()
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=10_000, help="for each loader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=60, help="to play in each accepted game")
    print(json.dumps(fuzz(**vars(parser.parse_args())), indent=1))
