"""OpenSpiel's algorithms, unchanged, on our games. It fails unless each of them does well.

pip install ".[openspiel,train]" dm-tree examples/kuhn_poker && python examples/with_openspiel.py
"""

import random
import sys

import numpy as np
import pyspiel
import torch
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import cfr, expected_game_score, exploitability
from open_spiel.python.pytorch import deep_cfr, nfsp

import planets_env.openspiel  # noqa: F401
from planets_agents import match

KUHN = pyspiel.load_game("planets_kuhn_poker")


def grade(learner: str, learned: policy.Policy) -> float:
    value = expected_game_score.policy_value(KUHN.new_initial_state(), [learned, learned])[0]
    gap = exploitability.exploitability(KUHN, learned)
    print(f"{learner}: value {value:.4f} (best play: {-1 / 18:.4f}), exploitability {gap:.4f}")
    return gap


def search_beats_random() -> bool:
    result = match("kuhn_poker", ["planets_env.openspiel:ISMCTS:simulations=20", "random"], 300)
    print(result)
    return result.agents[0].low > 0.5


def cfr_solves_kuhn_poker() -> bool:
    solver = cfr.CFRSolver(KUHN)
    for _ in range(300):
        solver.evaluate_and_update_policy()
    return grade("CFR", solver.average_policy()) < 0.005


def deep_cfr_learns() -> bool:
    solver = deep_cfr.DeepCFRSolver(
        KUHN,
        policy_network_layers=(32,),
        advantage_network_layers=(32,),
        num_iterations=20,
        num_traversals=100,
        learning_rate=0.01,
        batch_size_advantage=128,
        batch_size_strategy=256,
        policy_network_train_steps=400,
        advantage_network_train_steps=100,
    )
    solver.solve()
    learned = policy.tabular_policy_from_callable(KUHN, solver.action_probabilities)
    return grade("Deep CFR", learned) < 0.15


def nfsp_learns() -> bool:
    env = rl_environment.Environment(KUHN)
    env.seed(0)
    size, actions = env.observation_spec()["info_state"][0], env.action_spec()["num_actions"]
    settings = {"learn_every": 16, "optimizer_str": "adam", "epsilon_start": 0.1}
    agents = [nfsp.NFSP(seat, size, actions, [64], 20_000, 0.3, **settings) for seat in range(2)]
    for _ in range(10_000):
        step = env.reset()
        while not step.last():
            step = env.step([agents[step.current_player()].step(step).action])
        for agent in agents:
            agent.step(step)

    def average_policy(state: pyspiel.State) -> dict[int, float]:
        env.set_state(state)
        agent = agents[state.current_player()]
        with agent.temp_mode_as(nfsp.MODE.AVERAGE_POLICY):
            shares = agent.step(env.get_time_step(), is_evaluation=True).probs
        return {action: float(shares[action]) for action in state.legal_actions()}

    return grade("NFSP", policy.tabular_policy_from_callable(KUHN, average_policy)) < 0.3


if __name__ == "__main__":
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)
    checks = search_beats_random, cfr_solves_kuhn_poker, deep_cfr_learns, nfsp_learns
    passed = [check() for check in checks]
    sys.exit(not all(passed))
