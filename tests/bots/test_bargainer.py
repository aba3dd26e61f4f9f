"""The agent that has learned to bargain: what it may know, what it remembers, and its file."""

import json
from pathlib import Path

import numpy as np
import pytest

import planets_env as pe
from planets_agents import load_policy, make_agent, match
from planets_agents.knowledge import shipped_policy
from planets_agents.policies import Bargainer

GAME = "mission_planets-v1"


def trader(**rules):
    return make_agent("baseline-v2", pe.ruleset(GAME, **rules))


def played_alone(game, agents):
    for seat, agent in enumerate(agents):
        agent.reset(seat, 0)
    while not game.done:
        game.step(agents[game.to_act].act(game.view(game.to_act)))
    return [game.action_names[action] for action in game.history]


def test_its_weights_and_inputs_are_frozen():
    moves = played_alone(pe.Game(GAME, 0, players=4, max_rounds=4), [trader(players=4)] * 4)
    frozen = json.loads(Path(__file__).with_name("baseline-v2.json").read_text())
    assert " ".join(moves) == frozen["moves"]
    assert {"propose", "counter", "accept", "decline", "partner:+1"} <= set(moves)


def test_its_values_for_two_seats_are_frozen():
    moves = played_alone(pe.Game(GAME, 0, max_rounds=20), [trader()] * 2)
    frozen = json.loads(Path(__file__).with_name("baseline-v2-two-seats.json").read_text())
    assert " ".join(moves) == frozen["moves"]


@pytest.mark.parametrize(
    "rules",
    [
        {"players": 6},
        {"players": 3, "counters": False, "skip_forced": False},
        {"players": 3, "max_trade_cards": 1, "max_offers": 1},
        {"players": 3, "max_trade_cards": 7, "max_offers": 6, "universe": "random"},
    ],
)
def test_it_plays_legally_among_random_traders_under_any_options(rules):
    agents = ["baseline-v2", "baseline-v2", *["random"] * (rules["players"] - 2)]
    result = match(GAME, agents, games=6, count_trades=True, max_rounds=12, **rules)
    assert result.agents[0].trading["trades"] > 0


def test_it_chooses_alike_alone_and_in_a_batch(tmp_path):
    match(GAME, ["baseline-v2"] * 3, games=6, records=tmp_path, max_rounds=5)
    for file in sorted(tmp_path.glob("*.json"))[-2:]:
        recorded = pe.Record.load(file).replay()
        game = pe.Game(recorded.ruleset, recorded.seed)
        played_alone(game, [trader(players=3) for _ in range(3)])
        assert game.history == recorded.history


def test_its_choices_are_the_same_whatever_is_hidden():
    games, agent = pe.Batch(GAME, 32, seed=1, players=4), trader(players=4)
    rows, trading = np.arange(games.size), 0
    for step in range(160):
        chosen = agent.act_views(games.views(), rows)
        if step % 8 == 0:
            twins = games.sample(rows + step)
            assert np.array_equal(agent.odds(games), agent.odds(twins))
            trading += (agent.odds(games).max(axis=1) == 1).sum()
        games.step(chosen)
    assert trading > 100


def asked_of(answer, seeds=range(12)):
    """How many more cards it asks than it gives, late in games whose seats always answer so."""
    balances = []
    for seed in seeds:
        game, agent = pe.Game(GAME, seed, players=3, max_rounds=8), trader(players=3)
        mover = make_agent("baseline-v1", game.ruleset)
        while not game.done:
            view = game.view(game.to_act)
            names = [view.action_names[action] for action in view.legal_actions()]
            if view.seat == 0:
                action = view.action_names[agent.act(view)]
                if action == "propose" and view.turns > 9:
                    give, want = view.draft
                    balances.append(sum(want.values()) - sum(give.values()))
            elif view.phase == "answer":
                action = answer if answer in names else "decline"
            else:
                action = int(mover.assess(game.ruleset, view.state_bytes[None], [0]).actions[0])
            game.step(action)
    return np.mean(balances)


def test_it_asks_more_of_partners_who_have_said_yes():
    assert asked_of("accept") > asked_of("decline") + 0.5


def test_reset_forgets_the_last_game():
    agents = [trader(players=3) for _ in range(3)]
    first, second = (played_alone(pe.Game(GAME, 5, players=3, max_rounds=5), agents) for _ in "12")
    assert first == second


@pytest.mark.parametrize(("name", "rules"), [(GAME, {"max_offers": 0}), ("space_pirates", {})])
def test_without_haggling_it_is_baseline_v1(name, rules):
    ruleset = pe.ruleset(name, max_rounds=8, **rules)
    first, second = (
        played_alone(pe.Game(ruleset, 2), [make_agent(agent, ruleset)] * 2)
        for agent in ("baseline-v1", "baseline-v2")
    )
    assert first == second


def test_a_search_takes_it_as_its_policy_but_not_as_a_known_opponent():
    game = pe.Game(GAME, 0)
    expert = make_agent("expert:policy=baseline-v2,simulations=4", game.ruleset)
    assert expert.act(game.view(game.to_act)) in game.legal_actions()
    with pytest.raises(pe.InvalidInput, match="opponent must be"):
        make_agent("expert:opponent=baseline-v2", game.ruleset)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"trader.consent.first": np.zeros((3, 64), np.float32)}, "trader's layers"),
        ({"trader.third.first": np.zeros((64, 64), np.float32)}, "trader's layers"),
        ({"trader.correction.last_bias": np.full(1, 1e9, np.float32)}, "too large"),
    ],
)
def test_a_trader_that_does_not_fit_is_refused(change, cause):
    shipped = load_policy(shipped_policy("baseline-v2", pe.ruleset(GAME)))
    with pytest.raises(pe.InvalidInput, match=cause):
        Bargainer(shipped.header, shipped.tensors | change)


def test_it_plays_the_action_that_it_prefers():
    game, agent = pe.Game(GAME, 0, players=4, max_rounds=5), trader(players=4)
    while not game.done:
        view = game.view(game.to_act)
        preferences = agent.preferences(view)
        game.step(action := agent.act(view))
        assert preferences[action] == max(preferences.values())


def test_its_advice_stays_legal_when_it_is_not_followed():
    random, drafts = np.random.default_rng(0), 0
    for seed in range(6):
        game, agent = pe.Game(GAME, seed, players=3, max_rounds=8), trader(players=3)
        while not game.done:
            view = game.view(game.to_act)
            if random.random() < 0.5:
                assert agent.act(view) in view.legal_actions()
                drafts += view.phase == "counter"
            game.step(random.choice(view.legal_actions()))
    assert drafts > 20


def test_a_match_resumes_with_the_same_policy_loaded_again(tmp_path):
    file = shipped_policy("baseline-v2", pe.ruleset(GAME))
    match(GAME, [load_policy(file), "random"], 2, records=tmp_path, max_rounds=2)
    again = match(
        GAME, [load_policy(file), "random"], 4, records=tmp_path, resume=True, max_rounds=2
    )
    assert again.games == 4


@pytest.mark.parametrize("players", [[2, 4, 4], [4, 2, 3]])
def test_two_seats_get_values_of_their_own_also_in_a_mixed_batch(players):
    games, agent = pe.Batch(GAME, 9, players=players), trader()
    rows, two = np.arange(9), games.players == 2
    for _ in range(40):
        chosen = agent.act_views(games.views(), rows)
        alone = [agent.act_views(pe.Views.of(view), [0])[0] for view in games.views()]
        assert chosen.tolist() == alone
        games.step(chosen)
    for folder, expected in ("baseline-v2/two-seats", two), ("baseline-v2", ~two):
        values = load_policy(shipped_policy(folder, games.ruleset))
        same = (agent.win_chances(games, rows) == values.win_chances(games, rows)).all(axis=1)
        assert same.tolist() == expected.tolist()
