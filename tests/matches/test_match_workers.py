import threading
from dataclasses import replace

import pytest
from kuhn_poker import SPEC
from match_agents import Dicey, Dying, Faulty, Network, same_games

import planets_env as pe
from planets_agents import AgentFailed, match
from planets_agents.jobs import WorkerLost, open_runner
from planets_env.core import registry

GAME = "space_pirates"


def test_workers_change_nothing():
    class Local(Dicey):
        """Cannot be imported, like a class in a notebook."""

    def locked():
        agent = Dicey()
        agent.lock = threading.Lock()  # So each worker must make its own.
        return agent

    agents = [Local(), Network, locked]
    alone = match(GAME, agents, precision=0.06, max_rounds=40)
    shared = match(GAME, agents, precision=0.06, max_rounds=40, workers=3)
    assert alone.games > 72
    assert same_games(alone, shared)
    assert alone.to_dict() == shared.to_dict()


def test_workers_report_the_same_failure():
    failures = []
    for workers in (1, 2):
        with pytest.raises(AgentFailed) as caught:
            match(GAME, ["greedy", Faulty], 100, workers=workers)
        failures.append((str(caught.value), caught.value.record))
    assert failures[0] == failures[1]


def test_a_worker_that_dies_is_reported():
    with pytest.raises(WorkerLost, match="died"):
        match(GAME, ["greedy", Dying], 2, workers=2)


def test_the_runner_keeps_order_and_carries_errors():
    def lack(job):
        raise pe.MissingExtra("Drawing", "render")

    def fail_with_a_lock(job):
        error = pe.InvalidInput("No answer.")
        error.lock = threading.Lock()
        raise error

    locked = Dicey()
    locked.lock = threading.Lock()
    with open_runner(2) as runner:
        assert list(runner.map(lambda job: job**2, range(100))) == [n**2 for n in range(100)]
        with pytest.raises(pe.MissingExtra, match='needs the "render" extra'):
            list(runner.map(lack, [0]))
        with pytest.raises(pe.PlanetsError, match="No answer"):
            list(runner.map(fail_with_a_lock, [0]))
        with pytest.raises(pe.InvalidInput, match="cannot be sent"):
            list(runner.map(locked.act, [0]))


def test_workers_and_a_cluster_exclude_each_other():
    with pytest.raises(pe.InvalidInput, match="not both"):
        open_runner(2, "")


def test_a_game_that_is_registered_at_run_time_reaches_the_workers(monkeypatch):
    monkeypatch.setattr(registry, "_SPECS", registry.registered_games())
    for name, spec in {
        "by_path-v0": "kuhn_poker:SPEC",
        "by_object-v0": SPEC,
        "variant-v0": replace(SPEC, action_names=lambda world: ("check", "raise")),
        "homeless-v0": replace(SPEC, engine=replace(SPEC.engine)),
    }.items():
        registry.add_game(name, spec)
    with open_runner(2) as runner:
        names = runner.map(
            lambda name: pe.Game(name).action_names[1], ["by_path", "by_object", "variant"]
        )
        assert list(names) == ["bet", "bet", "raise"]
    with pytest.raises(pe.InvalidInput, match="cannot import the rules of homeless-v0"):
        match("homeless", ["random", "random"], 2, workers=2)
