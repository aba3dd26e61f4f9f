"""Two games that differ only in what the person cannot know look the same from start to end."""

import io

import pytest

import planets_env as pe
from planets_agents.play import thinking
from planets_agents.play.server import create_app
from planets_agents.play.terminal import play_in_terminal

ROUNDS = 3


class Rival:
    """Declines every offer and ends every turn. In version 1 it first drafts some cards in vain."""

    name = "rival"

    def __init__(self, cards):
        self.cards = cards

    def act(self, view):
        legal = [view.action_names[action] for action in view.legal_actions()]
        if "cancel" in legal:
            terms = view.offer if view.phase == "offer" else view.counters[view.seat]
            return "want:water" if terms.want.get("water", 0) < self.cards else "cancel"
        if "counter" in legal and self.cards > 1:
            return "counter"
        return next(name for name in ("decline", "want:water", "end_turn") if name in legal)


def twins(table_at, name):
    for seed, (secrets, cards) in enumerate(
        [(["fuel", "fuel"], 1), (["meteorite", "terraforming"], 2)]
    ):
        position = {
            "turn": 1,
            "turn_dice": [1] * 3 * (ROUNDS + 1),
            "tiles": pe.Game("mission_planets").view(0).tiles,
            "deck": ["black_hole", "extra_planet", "alien_invasion", "black_hole"],
            "hands": {0: ["ice"], 1: secrets[:1], 2: secrets[1:]},
        }
        yield table_at(name, position, ["human", Rival(cards), Rival(cards)], seed)


MOVES = ["give:ice", "want:fuel", "propose", "end_turn"] * ROUNDS


@pytest.mark.parametrize("name", ["mission_planets", "mission_planets-v1"])
def test_the_page_gets_the_same_scenes(table_at, name):
    streams = []
    for table in twins(table_at, name):
        client, stream = create_app(table).test_client(), []
        scene = client.get("/scene").json
        for action in MOVES:
            command = {"ticket": scene["ticket"], "action": action}
            response = client.post("/do/play", json=command, headers={"Origin": "http://localhost"})
            assert response.status_code == 200
            stream.append((scene := response.json) | {"ticket": None, "game": None})
        streams.append(stream)
    assert streams[0] == streams[1]


@pytest.mark.parametrize("name", ["mission_planets", "mission_planets-v1"])
def test_the_terminal_prints_the_same(table_at, name, monkeypatch, capsys):
    printed = []
    for table in twins(table_at, name):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(MOVES)))
        play_in_terminal(table)
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1] and printed[0].count("player_2 declined") == ROUNDS


def test_a_slow_agent_takes_as_long_over_a_forced_answer_from_the_first(table_at, monkeypatch):
    clock = [0]

    def sleep(seconds):
        clock[0] += seconds

    class Slow(Rival):
        def act(self, view):
            sleep(5)
            return super().act(view)

    monkeypatch.setattr(thinking, "sleep", sleep)
    monkeypatch.setattr(thinking, "perf_counter", lambda: clock[0])
    for card in ("fuel", "meteorite"):
        position = {"turn": 1, "turn_dice": [1, 1], "hands": {0: ["ice"], 1: [card]}}
        table, waits = table_at("mission_planets", position, ["human", Slow(0)], max_offers=5), []
        for _ in range(4):
            began = clock[0]
            for action in MOVES[:3]:
                table.play(action)
            waits.append(clock[0] - began)
        assert waits == [5] * 4
