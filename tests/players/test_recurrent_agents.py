"""Agents that decide in batches and have a memory."""

import zlib

import numpy as np
import pytest
from match_agents import OneByOne, same_games

import planets_env as pe
from planets_agents import AgentFailed, match, tournament, write_dataset
from planets_env.players.player import Player

GAME, RULES = "space_pirates_advanced", {"max_rounds": 12}


def digest(memory, observation, history, length, overflow):
    return zlib.crc32(observation.tobytes() + history.tobytes() + bytes([length, overflow]), memory)


class Remembering:
    """Each choice depends on all that its seat was ever given."""

    def __init__(self, history_rows=5):
        self.history_rows, self.memory, self.widest = history_rows, {}, 0

    def act_recurrent(self, steps):
        self.widest = max(self.widest, len(steps))
        assert len(set(steps.slots)) == len(steps) and steps.slots.max() < steps.slot_count
        for row, key in enumerate(zip(steps.slots, steps.seats, strict=True)):
            news = steps.history[row], steps.history_lengths[row], int(steps.history_overflow[row])
            before = 0 if steps.starts[row] else self.memory[key]
            self.memory[key] = digest(before, steps.observations[row], *news)
        legal = map(np.flatnonzero, steps.masks)
        keys = zip(steps.slots, steps.seats, strict=True)
        return [each[self.memory[key] % len(each)] for each, key in zip(legal, keys, strict=True)]


class RememberingViews:
    """The same through `act`."""

    def __init__(self, rows=5):
        self.rows = rows

    def reset(self, seat, seed):
        self.memory = 0

    def act(self, view):
        news, history = view.event_rows[-self.rows :], np.zeros((self.rows, 7), np.int8)
        history[: len(news)] = news
        overflow = len(view.event_rows) > self.rows
        self.memory = digest(self.memory, view.observation, history, len(news), overflow)
        return view.legal_actions()[self.memory % len(view.legal_actions())]


def test_in_a_match_it_plays_as_an_agent_that_reads_its_views():
    agent = Remembering()
    batched = match(GAME, [agent, Remembering(40), "random", agent], 16, **RULES)
    plain = [RememberingViews, RememberingViews(40), "random", RememberingViews]
    assert same_games(batched, match(GAME, plain, 16, **RULES))
    assert same_games(batched, match(GAME, [agent, Remembering(40), OneByOne, agent], 16, **RULES))
    assert agent.widest > 1


def test_so_it_does_in_tournaments_and_datasets(tmp_path):
    agents = Remembering, RememberingViews
    ours, plain = (tournament(GAME, [a, "random", "greedy"], 8, **RULES) for a in agents)
    assert (ours.mean_turns, ours.turn_order) == (plain.mean_turns, plain.turn_order)
    ours, plain = (write_dataset(tmp_path / "a.npz", GAME, [a], 4, **RULES) for a in agents)
    assert np.array_equal(ours.actions, plain.actions)


def added_later(agent):
    envs = pe.vector_env(GAME, 3, "random", max_rounds=4)
    envs.learner_batch.add_player(Player(agent, envs.ruleset))
    return envs


@pytest.mark.parametrize(
    "make",
    [
        lambda agent: pe.gym_env(GAME, agent, players=3, max_rounds=4),
        lambda agent: pe.vector_env(GAME, 3, agent, players=[2, 4], max_rounds=4),
        added_later,
    ],
)
def test_so_it_does_as_an_opponent(make):
    envs = make(Remembering), make(RememberingViews)
    assert np.array_equal(*(env.reset(seed=1)[0] for env in envs))
    endings = 0
    for _ in range(40):
        ours, plain = (env.step(env.action_masks().argmax(axis=-1)) for env in envs)
        assert np.array_equal(ours[0], plain[0])
        endings += np.sum(over := ours[2] | ours[3])
        if over is True:
            assert np.array_equal(*(env.reset()[0] for env in envs))
    assert endings > 1


def test_it_is_never_asked_twice_when_it_fails():
    class Broken:
        calls = 0

        def act_recurrent(self, steps):
            self.calls += 1
            raise RuntimeError

    agent = Broken()
    with pytest.raises(AgentFailed, match="RuntimeError"):
        match(GAME, [agent, "random"], 8)
    assert agent.calls == 1
    assert match(GAME, [agent, "random"], 8, on_error="forfeit").agents[0].forfeits == 8
    with pytest.raises(pe.InvalidInput, match=r"Remembering\.history_rows"):
        match(GAME, [Remembering(-1), "random"], 8)
