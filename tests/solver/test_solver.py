"""The solver against published values and plain recursion, and what it refuses."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pig
import pytest

import planets_env as pe
from planets_agents import load_solution, match, solve
from planets_agents.policies.files import read_tensors, write_tensors
from planets_agents.solver import Perfect, solving
from planets_agents.solver.graph import POSITION, Count, Graph
from planets_agents.solver.values import iterate_values

GOAL = 12


@pytest.fixture(scope="module")
def solution():
    return solve("pig", goal=GOAL)


@pytest.mark.slow
def test_pig_has_the_value_that_neller_and_presser_published():
    assert solve("pig").start_values[0] == pytest.approx(0.5306, abs=5e-5)


def test_the_small_plain_board_has_the_value_of_a_separate_calculation():
    solution = solve("space_pirates", board="small_plain")
    assert solution.start_values == pytest.approx((0.523453, 0.476547), abs=1e-6)
    result = match("space_pirates", ["perfect", "random"], 200, board="small_plain", regret=True)
    assert result.agents[0].regret.value == 0
    assert 0.1 < result.agents[1].regret.value < 0.2


def test_a_low_cap_is_solved_exactly():
    @cache
    def value(text):
        game = pe.Game.from_json(text)
        if game.done:
            return (game.rewards[0] + 1) / 2
        return (min if game.to_act else max)(after(game, a) for a in game.legal_actions())

    def after(game, action):
        return sum(p * value(forget(each)) for p, each in game.successors(action))

    def forget(game):
        buffer = game.ruleset.game_buffer(game.state_bytes)
        return pe.Game.from_buffer(game.ruleset, buffer).to_json()

    rules = {"goal": 7, "max_rounds": 2}
    capped = solve("pig", **rules).start_values[0]
    assert capped == pytest.approx(value(forget(pe.Game("pig", **rules))), abs=1e-12)
    assert abs(capped - solve("pig", goal=7).start_values[0]) > 0.001


def test_a_rule_that_reads_the_clock_makes_it_part_of_a_position():
    def sudden_death(state, action):
        pig.apply(state, action)
        state.done |= state.round == 3

    assert not pig.SPEC.engine.counts_time
    assert replace(pig.SPEC.engine, rules=pig.RULES._replace(apply=sudden_death)).counts_time


def test_each_action_is_worth_the_mean_of_its_successors(solution):
    def share(game, seat):
        if game.done:
            return float(game.winners == (seat,))
        best = max(solution.action_values(game.view(game.to_act)).values())
        return best if game.to_act == seat else 1 - best

    for seed in range(5):
        game = pe.Game("pig", seed, goal=GOAL, skip_forced=False, max_rounds=900)
        assert share(game, 0) == pytest.approx(solution.start_values[0])
        while not game.done:
            seat = game.to_act
            assert solution.action_values(game.view(1 - seat)) == {}
            for action, value in solution.action_values(game.view(seat)).items():
                due = sum(p * share(after, seat) for p, after in game.successors(action))
                assert value == pytest.approx(due)
            game.step(game.legal_actions()[-1])


def test_a_loop_keeps_no_value_that_it_had_only_for_a_while():
    """Seat 0 may stall for ever, or take a bet whose win shows a sweep before its greater loss."""
    loss, stall, bet = range(3)
    graph = Graph.empty(pe.ruleset("pig"))._replace(
        positions=np.array([(0, 2, 0), (2, 1, 1)], POSITION),
        choices=np.array([stall, bet, loss], np.int32),
        payoffs=np.array([-1, 0, 0.3]),
        bounds=np.array([0, 0, 1, 2], np.int32),
        outcomes=np.array([0, 1], np.int32),
        probabilities=np.array([1, 0.7]),
    )
    graph.counts[Count.AFTERSTATES], values = 3, np.zeros(3)
    list(iterate_values(graph, values))
    assert values == pytest.approx([-1, 0, -0.4])


def test_a_share_against_perfect_play_is_a_half_less_the_regret():
    perfect, other = match("pig", ["perfect", "random"], 4000, goal=GOAL, regret=True).agents
    assert perfect.regret == (0, 0, 0)
    assert other.low < 0.5 - other.regret.value < other.high
    assert other.regret.high - other.regret.low < other.high - other.low


class Quitter:
    def act(self, view):
        raise RuntimeError


def test_a_forfeit_gives_away_the_seats_whole_share():
    result = match("pig", [Quitter, Quitter], 2, goal=GOAL, regret=True, on_error="forfeit")
    first = solve("pig", goal=GOAL).start_values[0]
    assert [agent.regret.value for agent in result.agents] == pytest.approx([first / 2] * 2)


def test_the_commands_solve_save_play_and_measure(planets, solution):
    rule, file = f"--rule goal={GOAL}", "pig.safetensors"
    code, out, _ = planets(f"solve pig {rule} --out {file} --json")
    assert (code, tuple(json.loads(out)["start_values"])) == (0, solution.start_values)
    assert np.array_equal(load_solution(file).shares, solution.shares)
    line = f"match pig perfect:solution={file} random {rule} --games 20"
    agents = json.loads(planets(f"{line} --solution {file} --json")[1])["agents"]
    assert agents[0]["regret"] == {"mean": 0, "low": 0, "high": 0}
    assert agents[1]["regret"]["low"] < agents[1]["regret"]["mean"] < agents[1]["regret"]["high"]
    assert "Regret" in planets(f"{line} --regret")[1]
    assert "with another goal" in planets(f"match pig random random --solution {file}")[2]


def test_a_file_with_other_content_is_refused(solution, tmp_path):
    solution.save(path := tmp_path / "pig.safetensors")
    header, tensors = read_tensors(path, "planets-solution")
    write_tensors(path, "planets-solution", header, tensors | {"keys": tensors["keys"][::-1]})
    with pytest.raises(pe.InvalidInput, match="rising `keys`"):
        load_solution(path)


def test_a_stored_solution_still_opens_and_knows_its_positions():
    stored = load_solution(Path(__file__).with_name("solution-v1.safetensors"))
    fresh = solve(stored.ruleset.id, **stored.ruleset.rules)
    assert np.array_equal(stored.keys, fresh.keys)
    assert stored.shares == pytest.approx(fresh.shares)


def test_a_solution_refuses_another_game(solution):
    with pytest.raises(pe.InvalidInput, match="for pig-v0, not kuhn_poker-v0"):
        Perfect(solution).bind(pe.ruleset("kuhn_poker"))


@pytest.mark.parametrize(
    ("name", "rules", "cause"),
    [
        ("kuhn_poker", {}, "has secrets"),
        ("mission_planets", {"players": 2}, "has secrets"),
        ("space_pirates", {"board": "small"}, "has secrets"),
        ("pig", {"players": 3}, "two players"),
        ("space_pirates", {"board": {"planets": 20, "treasures": {"plain": 20}}}, "too large"),
    ],
)
def test_what_cannot_be_solved_is_refused_before_exploring(name, rules, cause, monkeypatch):
    monkeypatch.setattr(solving, "_explore", None)
    with pytest.raises(pe.InvalidInput, match=cause):
        solve(name, **rules)


def test_exploring_also_stops_at_a_secret_or_at_the_limit(monkeypatch):
    monkeypatch.setattr(solving, "_deals_secrets", lambda ruleset: False)
    with pytest.raises(pe.InvalidInput, match="has secrets"):
        solve("space_pirates", board={"planets": 4, "treasures": {"plain": 3, "bang": 1}})
    monkeypatch.setattr(solving, "MAX_POSITIONS", 100)
    with pytest.raises(pe.InvalidInput, match="too large"):
        solve("pig", goal=GOAL)


def test_no_regret_is_measured_for_none():
    assert match("space_pirates", ["random", "random"], 2, regret=None).agents[0].regret is None
