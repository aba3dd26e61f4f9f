"""Checks that batches and envs play the games that `Game` plays."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from planets_env._conformance.failures import expect, expect_cells, expect_same_state
from planets_env.core.batch import Batch
from planets_env.core.game import Game
from planets_env.core.ruleset import Ruleset
from planets_env.envs.aec import PlanetsAEC
from planets_env.envs.parallel import PlanetsParallel

_BATCH_STEPS = 5
_ENV_STEPS = 100


def check_batches(ruleset: Ruleset, games: Sequence[Game]) -> None:
    batch = _batch_of(ruleset, games, reward="points")
    for _ in range(_BATCH_STEPS):
        twins, actions = list(map(batch.game, range(batch.size))), batch.random_actions()
        batch.step(actions)
        for slot, game in enumerate(twins):
            before = game.scores
            game.step(actions[slot])
            due = np.add(game.rewards, game.scores) - before
            expect(np.allclose(batch.rewards[slot], due, atol=1e-4), "a batch pays otherwise")
            if game.done:
                _expect_same(batch.final_game(slot), game, "a batch ends a game otherwise")
                game = Game(ruleset, batch.game(slot)._state.seed)
            _expect_slot(batch, slot, game, "a batch plays or deals otherwise than `Game`")
    # Only a batch that has moved holds dice that were rolled ahead.
    for slot, concealed in enumerate(batch.views().states.copy()):
        view = batch.game(slot).view(batch.to_act[slot])
        ruleset.engine.state(concealed).narrating = view._state.narrating
        expect_same_state(ruleset, concealed, view.state_bytes, "a batch conceals otherwise")


def check_search_operations(ruleset: Ruleset, games: Sequence[Game]) -> None:
    batch = _batch_of(ruleset, games, auto_reset=False)
    slots = np.arange(batch.size)
    backwards, samples, rerolled = batch.take(slots[::-1]), batch.sample(slots), batch.take(slots)
    backwards.copy_from(backwards.take(slots), slots[::-1])
    rerolled.reroll(slots)
    for slot in range(batch.size):
        game = batch.game(slot)
        expect(tuple(batch.scores[slot]) == game.scores, "a batch scores otherwise than `Game`")
        _expect_slot(backwards, slot, game, "`take` or `copy_from` changes a game")
        sample = game.view(game.to_act).sample(slot)
        _expect_slot(samples, slot, sample, "`Batch.sample` and `View.sample` differ")
        for seat in range(game.players):
            before, after = (each.view(seat).state_bytes for each in (game, rerolled.game(slot)))
            expect_same_state(ruleset, before, after, f"`reshuffle` changes what seat {seat} knows")


def check_envs(ruleset: Ruleset, games: Sequence[Game]) -> None:
    aec = PlanetsAEC(ruleset.id, **ruleset.rules)
    parallel = PlanetsParallel(ruleset.id, **ruleset.rules)
    rng, game = random.Random(0), None
    for step in range(_ENV_STEPS):
        if game is None or game.done:
            game = Game(ruleset, step)
            aec.reset(seed=step)
            parallel.reset(seed=step)
        agent, action = f"player_{game.to_act}", rng.choice(game.legal_actions())
        expect(aec.agent_selection == agent, "the AEC env asks another seat")
        repeats = 0 if ruleset.options.skip_forced else game.view(game.to_act).padding(action)
        for _ in range(repeats):
            parallel.step({agent: action})
        game.step(action)
        aec.step(action)
        seen, paid, *_ = parallel.step({agent: action})
        for seat, agent in enumerate(aec.possible_agents):
            for shown in (aec.observe(agent), seen[agent]):
                expect(aec.observation_space(agent).contains(shown), "an env leaves its space")
                same = shown["observation"] == game.observe(seat)[0]
                expect_cells(ruleset.observation, same, "an env observes otherwise than `Game`")
            expect(aec.rewards[agent] == paid[agent] == game.rewards[seat], "an env pays otherwise")


def _batch_of(ruleset: Ruleset, games: Sequence[Game], **settings: Any) -> Batch:
    running = [game for game in games if not game.done]
    batch = Batch(ruleset.id, len(running), **settings, **ruleset.rules)
    for slot, game in enumerate(running):
        batch.put(slot, game)
    return batch


def _expect_slot(batch: Batch, slot: int, game: Game, cause: str) -> None:
    _expect_same(batch.game(slot), game, cause)
    observation, mask = game.observe(game.to_act)
    expect_cells(game.ruleset.observation, batch.observations[slot] == observation, cause)
    expect(batch.to_act[slot] == game.to_act and np.array_equal(batch.masks[slot], mask), cause)


def _expect_same(game: Game, other: Game, cause: str) -> None:
    expect_same_state(game.ruleset, game.state_bytes, other.state_bytes, cause)
