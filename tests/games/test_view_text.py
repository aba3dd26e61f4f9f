"""What `view.text()`, `narrate` and `rules_text` say, and what they do not."""

import random
import re
from dataclasses import replace

import pytest

import planets_env as pe
from planets_env.core.definition.events import Event

GAMES = ["space_pirates", "space_pirates_advanced", "mission_planets"]


def positions(name, seed, steps=150, **rules):
    game, dice = pe.Game(name, seed=seed, **rules), random.Random(seed)
    for _ in range(steps):
        yield game
        if game.done:
            return
        game.step(dice.choice(game.legal_actions()))


def listed_actions(text):
    menu = text.partition("Legal actions:\n")[2]
    return [name for names in re.findall(r"^- (.*?) \(", menu, re.M) for name in names.split(", ")]


@pytest.mark.parametrize("name", GAMES)
def test_text_lists_exactly_the_legal_actions(name):
    for game in positions(name, seed=1, steps=400, players=3):
        for seat in range(3):
            view = game.view(seat)
            names = listed_actions(view.text())
            assert sorted(map(game.action_id, names)) == view.legal_actions()
            assert bool(view.question()) == (seat == game.to_act)


@pytest.mark.parametrize("seat", [0, 1, 2])
def test_a_toll_card_is_named_to_its_two_parties_only(seat):
    def text_after_paying(card):
        position = {
            "rolled": True,
            "ships": {0: "gas"},
            "bases": {1: ["gas"]},
            "hands": {0: ["gas", "gas", card, "fuel", "ice"]},
        }
        game = pe.Game.from_position("mission_planets", position, players=3)
        game.step("found")
        game.step(f"pay:{card}")
        return game.view(seat).text()

    text = text_after_paying("meteorite")
    assert ("paid player_1 a meteorite card" in text) == (seat != 2)
    assert (text == text_after_paying("black_hole")) == (seat == 2)


@pytest.mark.parametrize("name", GAMES)
def test_every_kind_of_event_tells_all_it_holds_and_no_more(name):
    view = pe.Game(name, players=4).view(0)
    sentences = set()
    forms = view.ruleset.spec.event_forms(view.world)
    for kind, form in forms.items():
        details = {detail.name: detail.decode(n) for n, detail in enumerate(form.details, 1)}
        event = Event(kind.label, 3, details)
        words = view.narrate(event)
        assert re.fullmatch(r"player_3 [^.{}]+\.", words)
        for value in details.values():
            assert all(str(part) in words for part in (value if type(value) is tuple else [value]))
        if form.secret:
            secret = form.secret.decode(4)
            assert secret not in words
            assert secret in view.narrate(replace(event, secret={form.secret.name: secret}))
        sentences.add(words)
    assert len(sentences) == len(forms)


def test_a_battle_in_words():
    position = {
        "ships": {1: "p1"},
        "hands": {0: ["bang"]},
        "turn_dice": ["red"],
        "dice": [2, 5],
    }
    game = pe.Game.from_position("space_pirates", position)
    game.step("fly:p1")
    text = game.view(0).text()
    assert "  harbor: red to p1; yellow to p2*; green to p3*; blue to p4*; purple to p5*\n" in text
    assert text.endswith(
        "- player_0 flew to p1.\n"
        "- player_0 attacked player_1 and rolled 2 against 5.\n\n"
        "You rolled 2 and player_1 rolled 5. Do you play a Bang?\n"
        "Legal actions:\n"
        "- bang (Play a Bang to win, unless it is answered)\n"
        "- hold (Play no Bang)"
    )
    view = game.view(0)
    assert view.narrate(view.events[0], ["you", "{it}"]) == "You flew to p1."
    assert view.narrate(view.events[1], ["{it}", "you"]).startswith("{it} attacked you ")


def test_an_offer_is_put_from_the_side_of_who_answers():
    position = {"rolled": True, "turn": 1, "hands": {1: ["ice"], 0: ["gas"]}}
    game = pe.Game.from_position("mission_planets", position)
    for action in ["Give: ICE", " want gas ", "propose"]:
        game.step(action)
    assert game.view(0).question() == "player_1 offers 1 ice for your 1 gas. Do you accept?"
    game.step("accept")
    assert "- partner:+1 (Trade with player_0)" in game.view(1).text()


def test_the_roulette_cells_ahead_are_those_that_the_die_reaches():
    for pips in range(1, 7):
        position = {"astronauts": {0: 15}, "turn_dice": [pips]}
        waiting = pe.Game.from_position("mission_planets", {**position, "rolled": True}).view(0)
        ahead = re.search(r"cell 15, before (.*)\.", waiting.text())[1].split(", ")
        moved = pe.Game.from_position("mission_planets", position).view(0)
        assert ahead[pips - 1] == moved.universe.roulette[moved.astronauts[0]]


@pytest.mark.parametrize(
    ("name", "rules", "words"),
    [
        ("space_pirates", {"may_stay": True}, "wait at will"),
        ("space_pirates", {"max_rounds": 7}, "After 7 rounds"),
        ("space_pirates", {"players": 3}, "for 3 players"),
        ("space_pirates_advanced", {"bridge_in_asteroids": False}, "but not on an asteroid"),
        ("mission_planets", {"points_to_win": 5}, "have 5 points"),
        ("mission_planets", {"hand_limit": 4}, "at most 4"),
        ("mission_planets", {"max_offers": 0}, "no trade"),
        ("mission_planets", {"max_trade_cards": 1}, "up to 1 card a side"),
        ("mission_planets", {"found_after_spend": False}, "not to found"),
    ],
)
def test_the_rules_text_follows_the_options(name, rules, words):
    assert words in pe.Game(name, **rules).view(0).rules_text()
    assert words not in pe.Game(name).view(0).rules_text()


def test_only_the_advanced_mode_speaks_of_bridges():
    for name, advanced in [("space_pirates", False), ("space_pirates_advanced", True)]:
        view = pe.Game(name).view(0)
        assert ("bridge" in view.rules_text()) == ("bridge" in view.text()) == advanced


@pytest.mark.parametrize("name", ["space_pirates", "space_pirates_advanced"])
def test_a_power_says_so_where_it_costs_a_point(name):
    position = {"ships": {1: "p1"}, "hands": {0: ["bang"]}, "turn_dice": ["red"], "dice": [1, 6]}
    battle = pe.Game.from_position(name, position, skip_forced=False)
    battle.step("fly:p1")
    position |= {"hands": {0: ["asteroid"]}, "turn_dice": ["asteroid"]}
    stuck = pe.Game.from_position(name, position)
    for game, power in [(battle, "bang"), (stuck, "dodge:p2")]:
        words = game.view(0).explain(game.action_id(power)).words
        assert ("costs a point" in words) == name.endswith("advanced")
