"""The drawings show what a view knows, and nothing else."""

import math
import random
import re
from itertools import combinations
from xml.etree import ElementTree

import pytest
from odd_worlds import BOARDS, MARKUP, UNIVERSES
from tabletop import mission, play

import planets_env as pe
from planets_env.drawing.sheet import BOARD
from planets_env.games.mission_planets.drawing.panels import _TASKS
from planets_env.games.mission_planets.state import Phase
from planets_env.games.mission_planets.v1.state import Drafting
from planets_env.games.space_pirates.drawing.colors import looks

TABLES = [
    ("space_pirates", 2),
    ("space_pirates_advanced", 3),
    ("space_pirates_advanced", 4),
    *(("mission_planets", players) for players in range(2, 7)),
]
TAGS = {"svg", "title", "defs", "g", "use", "rect", "circle", "path", "text", "desc"}


def positions(name, seed=0, moves=120, every=8, **rules):
    game, chance = pe.Game(name, seed, skip_forced=False, **rules), random.Random(seed)
    for move in range(moves):
        if move % every == 0 or game.done:
            yield game
        if game.done:
            return
        game.step(chance.choice(game.legal_actions()))


def first(name, wanted, **rules):
    for seed in range(20):
        for game in positions(name, seed, 400, 1, **rules):
            if wanted(game.spectate()):
                return game
    raise AssertionError("No such position came up.")


def parsed(svg):
    root = ElementTree.fromstring(svg)
    assert {node.tag.split("}")[1] for node in root.iter()} <= TAGS
    assert set(re.findall(r'href="#([^"]+)"', svg)) <= set(re.findall(r' id="([^"]+)"', svg))
    assert not re.search(r"\b(nan|inf)\b| style=", svg)
    return root


def marked(root, sort):
    return {node.get(f"data-{sort}"): node for node in root.iterfind(f".//*[@data-{sort}]")}


def words(node, tag="text"):
    return [child.text for child in node.iterfind(f".//{{*}}{tag}")]


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_a_seats_picture_ignores_what_is_hidden_from_it(name, players):
    secrets_differed = 0
    for number, game in enumerate(positions(name, players=players)):
        view = game.view(number % players)
        other = view.sample(number)
        assert other.view(view.seat).svg() == view.svg()
        secrets_differed += other.spectate().hands != game.spectate().hands
    assert secrets_differed


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_the_panels_show_each_seats_score_and_what_is_known_of_its_hand(name, players):
    for game in positions(name, players=players, every=24):
        for view in (game.view(players - 1), game.spectate()):
            root = parsed(view.svg())
            panels = marked(root, "seat")
            assert list(panels) == [str(seat) for seat in range(players)]
            assert set(marked(root, "card")) == set(() if view.all_seeing else view.hand)
            rivals = [
                hand for s, hand in enumerate(view.hands) if view.all_seeing or s != view.seat
            ]
            assert set(marked(root, "rival")) == set().union(*rivals)
            for seat, panel in enumerate(panels.values()):
                known = view.hands[seat]
                hand = {**known, "unknown": view.hand_sizes[seat] - sum(known.values())}
                used = view.used[seat] if hasattr(view, "used") else {}
                piles = [f"{size} {kind}" for kind, size in [*hand.items(), *used.items()] if size]
                assert words(panel, "title") == piles
                unit = next(at for at, word in enumerate(words(panel)) if word.startswith("point"))
                assert words(panel)[unit - 1] == str(view.scores[seat])


def test_only_a_spectator_sees_what_is_buried():
    game = pe.Game("space_pirates")
    seen, hidden = (marked(parsed(v.svg()), "place") for v in (game.spectate(), game.view(0)))
    for planet, kind in game.spectate().treasures.items():
        assert words(seen[planet], "title") == [f"{planet}: {kind}"]
        assert words(hidden[planet], "title") == [f"{planet}: a treasure"]


def test_tiles_carry_their_bases_and_ships_and_the_bank_its_piles():
    view = first("mission_planets", lambda view: sum(map(len, view.bases)) > 2, players=4).view(0)
    root = parsed(view.svg())
    for tile, node in marked(root, "place").items():
        owners = [str(seat) for seat in range(4) if tile in view.bases[seat]]
        visitors = [str(seat) for seat in range(4) if tile == view.ships[seat]]
        assert words(node) == [tile, *owners, *visitors]
    assert {kind: int(words(node)[0]) for kind, node in marked(root, "bank").items()} == view.bank


def test_the_word_used_is_one_part_with_the_used_treasures():
    view = first("space_pirates", lambda view: view.used[0]).view(0)
    part = marked(parsed(view.svg()), "seat")["0"].find(".//*[@data-part='used']")
    assert words(part)[0] == "used" and set(marked(part, "pile")) == set(view.used[0])


def test_a_battle_shows_both_dice():
    view = first("space_pirates", lambda view: view.battle).view(0)
    (stage,) = (line for line in view.svg().split("\n") if ">Battle<" in line)
    pips = [die.count('r="4.4"') for die in stage.split(">vs<")]
    assert pips == [view.battle.attack_die, view.battle.defense_die]


def test_an_offer_shows_both_sides():
    view = first("mission_planets", lambda view: view.phase == "answer").view(0)
    (stage,) = (line for line in view.svg().split("\n") if "Offer by" in line)
    sides = [re.findall("<title>(.*?)</title>", side) for side in stage.split(">for<")]
    offer = view.offer
    assert sides == [[f"{n} {card}" for card, n in s.items()] for s in (offer.give, offer.want)]


def test_haggling_shows_whom_it_asks_each_counter_offer_and_no_draft_of_another():
    game = mission("ice", version=1, players=3, hands={2: ["gas", "fuel"]})
    assert "Gift by player_0" in words(
        parsed(play(game.clone(), "give:ice", "propose").view(1).svg())
    )
    play(game, "want:gas", "propose:+2")
    asked = game.view(0).svg()
    assert {"Request by player_0 to player_2", "gives nothing"} <= set(words(parsed(asked)))
    play(game, "counter", "give:gas", "want:ice")
    assert game.view(0).svg() == asked and ">offers<" in game.view(2).svg()
    panel = marked(parsed(play(game, "propose").view(1).svg()), "seat")["2"]
    assert words(panel.find(".//*[@data-part='terms']"), "title") == ["1 gas", "1 ice"]


def test_a_panel_says_where_its_points_come_from():
    game = mission("terraforming", bases={0: ["sand_1", "sand_2", "new_earth"]}, points_to_win=20)
    own, other = (words(marked(parsed(game.view(s).svg()), "seat")["0"], "desc") for s in (0, 1))
    assert own[0].split() == [*other[0].split(), "+", "2", "secret"]
    assert " ".join(other[0].split()) == "Points: 2 sand + 3 new_earth + 2 set bonus"


def test_a_toll_names_its_owner():
    view = first("mission_planets", lambda view: view.phase == "toll", players=6).view(0)
    assert f"Toll to player_{view.toll_owner} on {view.ships[view.turn_seat]}" in view.svg()


def test_every_phase_has_words():
    assert set(_TASKS) == {phase.label for phase in (*Phase, *Drafting)}


@pytest.mark.parametrize("name", ["space_pirates", "mission_planets"])
def test_the_last_event_and_each_kind_of_ending_are_told(name):
    game = first(name, lambda view: view.turns > 1, max_rounds=2)
    assert words(parsed(game.view(0).svg()))[-1] == game.view(0).narrate(game.view(0).events[-1])
    forfeited = game.clone()
    forfeited.forfeit()
    assert f"player_{forfeited.winners[0]} wins" in words(parsed(forfeited.view(0).svg()))
    while not game.done:
        game.step(game.legal_actions()[0])
    assert "The rounds ran out, and nobody won." in words(parsed(game.spectate().svg()))


@pytest.mark.parametrize("board", BOARDS)
def test_any_board_is_drawn_with_its_places_apart_and_in_sight(board):
    for game in positions(
        "space_pirates_advanced", moves=31, every=30, players=4, board=BOARDS[board]
    ):
        places = marked(parsed(game.view(0).svg()), "place")
    assert list(places) == list(BOARDS[board]["places"])
    assert MARKUP in places
    centers = [[*map(float, re.findall(r"[\d.-]+", at.get("transform")))] for at in places.values()]
    assert min(math.dist(*pair) for pair in combinations(centers, 2)) > 80
    assert all(BOARD.x + 40 < across < BOARD.right - 40 for at in centers for across in at)


@pytest.mark.parametrize("universe", UNIVERSES)
def test_any_universe_is_drawn(universe):
    rules = {"universe": UNIVERSES[universe], "players": 6, "max_trade_cards": 7}
    for game in positions("mission_planets", every=20, **rules):
        view = game.spectate()
        assert set(marked(parsed(view.svg()), "place")) == set(view.tiles)


def test_no_two_colors_share_a_mark():
    colors = tuple(BOARDS["dense"]["die"][:8])
    assert len({look.mark for look in looks(colors).values()}) == 8


def test_agents_names_stay_text():
    svg = pe.Game("space_pirates").spectate().svg(["<script>", "a\x00\nb\ud800"])
    panels = marked(parsed(svg), "seat")
    assert "<script>" in words(panels["0"])
    assert "a  b " in words(panels["1"])
