"""Uniform random play in the peers, each through its usual interface."""

import random
from typing import Any

import jax
import jax.numpy as jnp
import pettingzoo
import pgx
import pyspiel
from pgx.experimental import auto_reset

from benchmarks.speed.ours import CLONE_AFTER, STEPS_A_CALL
from benchmarks.speed.timing import Work


def connect_four_aec() -> Any:
    """What `connect_four_v3.env()` returns."""
    return pettingzoo.make("aec", "classic/connect_four-v3")


def _roll(state: Any, draw: Any) -> None:
    """Chance nodes are the engine's business, and count as no step."""
    while state.is_chance_node():
        ticket = draw()
        for outcome, probability in state.chance_outcomes():  # noqa: B007 - the last one is kept
            ticket -= probability
            if ticket < 0:
                break
        state.apply_action(outcome)


def backgammon_loop() -> Work:
    game, draw = pyspiel.load_game("backgammon"), random.Random(0).random
    state = game.new_initial_state()

    def work() -> int:
        nonlocal state
        for _ in range(STEPS_A_CALL):
            _roll(state, draw)
            state.observation_tensor()
            legal = state.legal_actions()
            state.apply_action(legal[int(draw() * len(legal))])
            if state.is_terminal():
                state = game.new_initial_state()
        return STEPS_A_CALL

    return work


def backgammon_to_clone() -> Any:
    state, choose = pyspiel.load_game("backgammon").new_initial_state(), random.Random(0).choice
    for _ in range(CLONE_AFTER):
        state.apply_action(choose(state.legal_actions()))
    return state


def pgx_loop(size: int, name: str = "connect_four", steps: int = 4) -> Work:
    """Choosing, stepping and restarting are one jitted call, and XLA may use every core."""
    env = pgx.make(name)
    step_each = jax.vmap(auto_reset(env.step, env.init))

    def step(states: Any, key: Any) -> tuple[Any, Any]:
        key, for_actions, for_games = jax.random.split(key, 3)
        # One random number a game, as we use. `categorical` would take one an action.
        before = jnp.cumsum(states.legal_action_mask, axis=1)
        tickets = jax.random.uniform(for_actions, (size, 1)) * before[:, -1:]
        actions = (before <= tickets).sum(axis=1)
        return step_each(states, actions, jax.random.split(for_games, size)), key

    compiled, key = jax.jit(step, donate_argnums=0), jax.random.PRNGKey(0)
    states = jax.jit(jax.vmap(env.init))(jax.random.split(key, size))

    def work() -> int:
        nonlocal states, key
        for _ in range(steps):  # Python's dispatch overlaps the work, as in a user's loop.
            states, key = compiled(states, key)
        jax.block_until_ready(states)
        return steps * size

    for _ in range(10):
        work()
    return work
