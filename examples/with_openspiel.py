"""OpenSpiel's algorithms on our games. It fails unless each of them does well.

pip install ".[openspiel]" examples/kuhn_poker && python examples/with_openspiel.py
"""

import sys

import numpy as np
import pyspiel
from open_spiel.python import policy
from open_spiel.python.algorithms import expected_game_score, exploitability
from open_spiel.python.algorithms.outcome_sampling_mccfr import OutcomeSamplingSolver

import planets_env.openspiel  # noqa: F401
from planets_agents import match

SAMPLE = 0


def search_beats_random() -> bool:
    agents = ["planets_env.openspiel:ISMCTS:simulations=20", "random"]
    # These few games show that it runs. Telling its strength among so many dice takes hundreds.
    print(match("space_pirates", agents, games=2, board="small"))
    result = match("kuhn_poker", agents, games=300)
    print(result)
    return result.agents[0].low > 0.5


def regret_minimization_solves_kuhn_poker() -> bool:
    """Learn on our game, and grade on OpenSpiel's own, whose chance can be enumerated."""
    np.random.seed(0)
    ours = pyspiel.load_game("planets_kuhn_poker(rng_seed=0)")
    solver = OutcomeSamplingSolver(ours)
    for _ in range(10_000):
        solver.iteration()

    theirs = pyspiel.load_game("kuhn_poker")
    learned, table = solver.average_policy(), policy.TabularPolicy(theirs)

    def copy_policy(state, twin):
        for action in state.legal_actions():
            row = table.policy_for_key(twin.information_state_string())
            row[action] = learned.action_probabilities(state)[action]
            copy_policy(state.child(action).child(SAMPLE), twin.child(action))

    for _ in range(100):
        state = ours.new_initial_state().child(SAMPLE)
        first, second = (np.argmax(state.observation_tensor(seat)[:3]) for seat in range(2))
        copy_policy(state, theirs.new_initial_state().child(first).child(second))

    value = expected_game_score.policy_value(theirs.new_initial_state(), [table, table])[0]
    gap = exploitability.exploitability(theirs, table)
    print(f"Kuhn poker: value {value:.4f} (best play: {-1 / 18:.4f}), exploitability {gap:.4f}")
    return gap < 0.05


if __name__ == "__main__":
    sys.exit(not all([search_beats_random(), regret_minimization_solves_kuhn_poker()]))
