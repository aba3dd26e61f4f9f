"""The table: whole games, drafts, hints, and what the person is not told."""

import itertools
import random
import re

import pytest

import planets_env as pe
from planets_agents.play import HumanGame, thinking
from planets_agents.play.scene import scene

TRADER = {"rolled": True, "hands": {0: ["ice", "fire"]}}


class Passive:
    """Ends its turns at once, and else takes the last legal action: `hold` or `decline`."""

    def __init__(self):
        self.asked = []

    def act(self, view):
        names = [view.action_names[action] for action in view.legal_actions()]
        self.asked.append("end_turn" if "end_turn" in names else names[-1])
        return self.asked[-1]


@pytest.mark.parametrize("skip_forced", [True, False])
@pytest.mark.parametrize("name", ["space_pirates", "space_pirates_advanced", "mission_planets"])
def test_the_story_is_the_record_as_the_seat_saw_it(name, skip_forced):
    rules = {"skip_forced": skip_forced, "max_rounds": 25}
    table, dice = HumanGame(name, ["random", "human", "random"], 5, rules), random.Random(0)
    while not (view := table.view).done:
        assert view.to_act == 1
        if table.drafting and dice.random() < 0.2:
            table.take_back()
        else:
            table.play(dice.choice(view.legal_actions()))
    record = pe.Record.from_json(table.record().to_json())
    events = [*record.start().events, *(e for move in record.moves() for e in move.events)]
    told = [view.narrate(event.seen_by(1), table.names) for event in events]
    assert [line.words for line in table.story] == told
    assert record.agents == ("random", "human", "random")


def test_a_chosen_hold_looks_like_a_forced_one(table_at):
    scenes, bots = [], [Passive(), Passive()]
    for seed, (treasure, bot) in enumerate(zip(["bang", "fuel"], bots, strict=True)):
        position = {
            "turn": 1,
            "ships": {1: "p1"},
            "hands": {1: [treasure]},
            "turn_dice": ["asteroid", "red", "asteroid", "yellow"],
            "dice": [3, 3],
        }
        table = table_at("space_pirates", position, ["human", bot], seed)
        scenes.append(scene(table, table.play("fly:p1")))
    assert ["hold" in bot.asked for bot in bots] == [True, False]
    assert scenes[0] == scenes[1]


def test_a_chosen_decline_looks_like_a_forced_one(table_at):
    scenes, bots = [], [Passive(), Passive()]
    for seed, (card, bot) in enumerate(zip(["fuel", "meteorite"], bots, strict=True)):
        position = {
            "turn": 1,
            "turn_dice": [1, 2],
            "tiles": pe.Game("mission_planets").view(0).tiles,
            "hands": {0: ["ice"], 1: [card]},
        }
        table = table_at("mission_planets", position, ["human", bot], seed)
        actions = ["give:ice", "want:fuel", "propose"]
        scenes.append([scene(table, table.play(action)) for action in actions])
    assert ["decline" in bot.asked for bot in bots] == [True, False]
    assert scenes[0] == scenes[1]


def test_a_slow_agent_pauses_only_where_it_might_have_had_a_choice(monkeypatch):
    pauses = []
    monkeypatch.setattr(thinking, "sleep", pauses.append)
    monkeypatch.setattr(thinking, "perf_counter", itertools.count(step=2).__next__)
    times = thinking.ThinkingTimes(pytest.fail)
    for _ in range(2):
        with times.measure(1):
            pass
    for hand, expected in [([], []), (["fuel"], [2])]:
        position = {"ships": {1: "p1"}, "hands": {1: hand}, "turn_dice": ["red"], "dice": [5, 2]}
        game = pe.Game.from_position("space_pirates", position)
        game.step("fly:p1")
        times.feign(game.view(0))
        assert pauses == expected


def test_a_full_offer_waits_and_can_be_taken_back(table_at):
    table = table_at("mission_planets", TRADER)
    before = scene(table)
    for action in ["give:ice", "want:gas", "want:gas"]:
        table.play(action)
    assert [choice["action"] for choice in scene(table)["choices"]] == ["propose"]
    table.take_back()
    assert scene(table) == before


@pytest.mark.parametrize("name", ["space_pirates_advanced", "mission_planets"])
def test_the_rules_speak_in_words_under_headings(name):
    shown = scene(HumanGame(name, ["human", "random"], 0))
    assert not re.search(r"\w:[\w<+]|end_turn", str(shown["rulebook"]))
    assert [section["heading"] for section in shown["rulebook"][:2]] == ["Goal", "Points"]
    assert shown["goal"].count(".") == 1


def test_a_game_that_has_only_a_text_of_its_rules_gets_one_section():
    view = pe.Game("kuhn_poker").view(0)
    assert view.rulebook() == ([("", view.rules_text(), ())], "")


def test_a_proposed_offer_stands(table_at):
    table = table_at("mission_planets", TRADER)
    for action in ["give:ice", "want:gas", "want:gas", "propose"]:
        table.play(action)
    assert "player_1 declined the offer." in [line.words for line in table.story]
    with pytest.raises(pe.IllegalAction, match="not yet proposed"):
        table.take_back()


def test_giving_up_within_an_offer_leaves_a_true_record():
    table = HumanGame("mission_planets", ["human", "random"], 0)
    table.play(table.view.legal_actions()[0])
    for action in ["give:ice", "want:gas", "want:gas"]:
        table.play(action)
    table.resign()
    assert table.record().replay().forfeiter == 0
    assert table.story[-1].words == "You gave up."
    assert table.ending == "You gave up. player_1 won."


def test_hints_are_legal_steady_and_change_nothing_but_their_count():
    plain, advised = (
        HumanGame("space_pirates", ["human", "random"], 1, adviser="random") for _ in "12"
    )
    asked = 0
    while not advised.view.done:
        action = advised.hint()
        assert advised.hint() == action
        assert advised.play(action) == plain.play(action)
        asked += 1
    assert (plain.record().notes, advised.record().notes) == ({"hints": 0}, {"hints": asked})


@pytest.mark.parametrize("act", [lambda view: 1 / 0, lambda view: "bang", lambda view: None])
def test_a_failing_agent_forfeits(act, caplog):
    broken = type("Broken", (), {"act": staticmethod(act)})
    table = HumanGame("space_pirates", [broken, "human"], 0)
    assert table.view.winners == (1,)
    assert table.record().actions == ("forfeit",)
    assert "'Broken' in seat 0 failed" in caplog.text

    table = HumanGame("space_pirates", ["human", "random"], 0, adviser=broken)
    with pytest.raises(pe.IllegalAction, match="adviser failed"):
        table.hint()
    assert table.play(table.view.legal_actions()[0])


@pytest.mark.parametrize(
    ("agents", "rules", "cause"),
    [
        (["random", "random"], {}, "Exactly one seat"),
        (["human", "human"], {}, "Exactly one seat"),
        (["human"], {}, "players"),
        (["human", "random"], {"players": 3}, "3 players need as many agents, not 2"),
        (["human", "gredy"], {}, "Did you mean 'greedy'"),
    ],
)
def test_bad_seating_is_refused(agents, rules, cause):
    with pytest.raises(pe.InvalidInput, match=cause):
        HumanGame("space_pirates", agents, 0, rules)


def test_warming_up_passes_over_an_agent_that_remembers_and_cannot_be_copied():
    class Unique:
        calls = 0

        def __deepcopy__(self, memo):
            raise TypeError("no copies")

        def act_recurrent(self, steps):
            self.calls += 1
            return steps.masks.argmax(axis=1)

    game = HumanGame("space_pirates", ["human", agent := Unique()], 0, adviser="greedy")
    before = agent.calls
    game.warm_up()
    assert agent.calls == before
