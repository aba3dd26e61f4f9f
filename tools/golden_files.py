"""What each versioned game is pinned to. To write the files anew:

    python tools/golden_files.py

That is right for a new game, version or option, and for a corrected wrong result. Any other
difference needs a new version of the game beside the old one.
"""

import json
import textwrap
import zlib
from itertools import count
from pathlib import Path

import numpy as np

import planets_env as pe

FOLDER = Path(__file__).parents[1] / "tests" / "compatibility" / "golden"
PLAYTHROUGHS = {
    "space_pirates-v0": {"players": 2},
    "space_pirates_advanced-v0": {"players": 3},
    "mission_planets-v0": {"players": 3, "points_to_win": 5},
    "mission_planets-v1": {"players": 3, "points_to_win": 4},
}


class Chooser:
    """Plays at random, but seldom opens an offer, so that a game stays short enough to read."""

    def reset(self, seat, seed):
        self.draws = (zlib.crc32(f"{n} {seed}".encode()) >> 8 for n in count())

    def act(self, view):
        by_kind = {}
        for action in view.legal_actions():
            by_kind.setdefault(view.action_names[action].partition(":")[0], []).append(action)
        if "end_turn" in by_kind and next(self.draws) % 8:
            by_kind.pop("give", None)
            by_kind.pop("want", None)
        alike = list(by_kind.values())[next(self.draws) % len(by_kind)]
        return alike[next(self.draws) % len(alike)]


def played(game_id, seed, **rules):
    game, chooser = pe.Game(game_id, seed, **rules), Chooser()
    chooser.reset(0, seed)
    while not game.done:
        game.step(chooser.act(game.view(game.to_act)))
    return game


def digest(*arrays):
    return f"{zlib.crc32(b''.join(array.tobytes() for array in arrays)):08x}"


def features(game):
    """Every seat's observation and mask, and the critic's state."""
    seen = (part for seat in range(game.players) for part in game.observe(seat))
    return digest(*seen, game.full_state())


def told(event):
    words = [f"{key}={value}" for key, value in event.details.items()]
    words += [f"[{key}={value} seen by {event.witnesses}]" for key, value in event.secret.items()]
    return " ".join([f"    {event.seat} {event.kind}", *words])


def ending(game):
    return f"turns {game.turns}, scores {game.scores}, winners {game.winners}"


def playthrough(game_id, rules):
    """One game, move by move."""
    record = played(game_id, 1, **rules).record()
    game = record.start()
    yield f"# {game_id} with {rules}, seed {record.seed}"
    yield "# Each move: seat, action, and a digest of all observations and masks after it."
    yield from map(told, game.events)
    for move in record.moves():
        choice = f"1 of {len(game.legal_actions())}" if move.chosen else "forced"
        game = move.game
        yield f"{move.seat} {move.name} ({choice}) {features(game)}"
        yield from map(told, move.events)
    yield ending(game)


def interface(game_id):
    """The defaults, actions and features, and how games and episodes follow from seeds."""
    ruleset = pe.ruleset(game_id)
    yield "# Default options"
    for key, value in ruleset.rules.items():
        yield from textwrap.wrap(f"{key} = {json.dumps(value)}", 100, subsequent_indent="    ")
    yield "\n# Actions"
    yield from (f"{action} {name}" for action, name in enumerate(ruleset.action_names))
    layouts = {
        "Observation": ruleset.observation,
        "state() under observe_graph": pe.ruleset(game_id, observe_graph=True).full_state,
    }
    for title, layout in layouts.items():
        yield f"\n# {title}: cells, name, shape, bound"
        for name, cells in layout.slices.items():
            field = layout.fields[name]
            yield f"{cells.start}:{cells.stop} {name} {field.shape} {field.high}"
    yield "\n# Games"
    most = ruleset.spec.options.model_json_schema()["properties"]["players"]
    for players in range(2, most.get("le", most.get("maximum")) + 1):
        for seed in range(2):
            game = played(game_id, seed, players=players, observe_graph=seed == 1)
            yield f"{players} players, seed {seed}: {ending(game)}, {features(game)}"
    yield "\n# Episodes of vector_env from seed 0"
    yield from episodes(game_id)


def episodes(game_id):
    env = pe.vector_env(game_id, 3, Chooser, players=[2, 4], max_rounds=4, reward="points")
    _, info = env.reset(seed=0)
    for step in range(40):
        observations, rewards, _, truncated, info = env.step(info["action_mask"].argmax(axis=1))
        if np.any(truncated):
            yield f"step {step}: seats {info['seat'].tolist()}, {digest(observations, rewards)}"


def golden_files(game_id):
    """The text of each of a game's files, by path."""
    parts = {
        "interface": interface(game_id),
        "playthrough": playthrough(game_id, PLAYTHROUGHS[game_id]),
    }
    return {
        FOLDER / game_id / f"{name}.txt": "\n".join([*lines, ""]) for name, lines in parts.items()
    }


if __name__ == "__main__":
    for game_id in PLAYTHROUGHS:
        for path, text in golden_files(game_id).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8", newline="\n")
            print(path)
