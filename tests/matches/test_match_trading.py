"""The figures for the study of bargaining."""

from collections import Counter

import pytest

import planets_env as pe
from planets_agents import match


def trading_in(record):
    """By the agent's name. It reads the actions and the hands, and none of the events."""
    counts, game = Counter(), record.start()
    for move in record.moves():
        agent, verb = record.agents[move.seat], move.name.partition(":")[0]
        if verb == "propose":
            counts[agent, "counters" if game.spectate().phase == "counter" else "offers"] += 1
        counts[agent, "acceptances"] += verb == "accept"
        if verb == "partner":
            hands = zip(
                record.agents, game.spectate().hands, move.game.spectate().hands, strict=True
            )
            for name, before, after in hands:
                given, received = Counter(before) - Counter(after), Counter(after) - Counter(before)
                counts[name, "trades"] += bool(given or received)
                counts[name, "gifts"] += bool(given and not received)
                counts[name, "cards_given"] += given.total()
                counts[name, "cards_received"] += received.total()
        game = move.game
    return counts


@pytest.mark.parametrize(
    ("game", "never"),
    [("mission_planets-v0", {"counters", "gifts"}), ("mission_planets-v1", set())],
)
def test_the_counts_are_those_of_the_saved_games(game, never, tmp_path):
    agents = ["random", "random-v0", "greedy"]
    result = match(game, agents, 6, records=tmp_path, count_trades=True, max_rounds=12)
    counts = sum((trading_in(pe.Record.load(path)) for path in tmp_path.iterdir()), Counter())
    for agent, row in zip(result.agents, result.to_dict()["agents"], strict=True):
        expected = {figure: counts[agent.name, figure] / 6 for figure in agent.trading}
        assert agent.trading == pytest.approx(expected)
        assert agent.trading.items() <= row.items()
    assert set(result.agents[0].trading) - {figure for _, figure in counts} == never
    assert "Cards received" in str(result)


def test_a_game_without_trade_is_refused(planets):
    code, _, err = planets("match space_pirates random random --count-trades")
    assert (code, err) == (1, "Error: space_pirates-v0 has no trades to count.\n")
