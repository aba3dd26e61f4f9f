"""Feed the loaders damaged states, positions, worlds, records, configs and policies.

Each must be refused with a `PlanetsError`, or give a game that can be shown, sampled, saved and
played with every invariant intact. Set `NUMBA_BOUNDSCHECK=1` or `NUMBA_DISABLE_JIT=1` to have
every index checked.
"""

import argparse
import faulthandler
import json
import random
from collections import Counter

from damaged_inputs import LOADERS
from invariants import check_states, records

import planets_env as pe

SECONDS_A_CASE = 300  # Room for compiling. Only a hang takes longer.
LONGEST_MESSAGE = 2000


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
                assert len(str(error).encode()) < LONGEST_MESSAGE, error
            tally[name]["refused" if game is None else "accepted"] += 1
    faulthandler.cancel_dump_traceback_later()
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=10_000, help="for each loader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=60, help="to play in each accepted game")
    print(json.dumps(fuzz(**vars(parser.parse_args())), indent=1))
