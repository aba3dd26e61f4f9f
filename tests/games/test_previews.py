"""What previews say. `check_game` shows that they keep their bounds and tell no secret."""

import numpy as np
import pytest
from corpus import HAGGLING, from_each_phase, positions
from tabletop import mission, pirates, play

import planets_env as pe
from planets_agents.reports.provenance import changed_rules
from planets_env.games.mission_planets import previews as mission_previews
from planets_env.games.mission_planets.actions import KIND_OF, Action
from planets_env.games.mission_planets.routes import STANDING_SIZE, Standing

ON = {"observe_previews": True}
NAMES = ["space_pirates_advanced", "mission_planets", "mission_planets-v1"]


def previews(game, row):
    """One row of the previews, by the names of the legal actions."""
    cells = game.view(game.to_act).observation[game.observation_layout[f"preview_{row}"]]
    return {game.action_names[action]: int(cells[action]) for action in game.legal_actions()}


def best(game, kind=""):
    outlook = previews(game, "outlook")
    return {name for name in outlook if outlook[name] == 16 and name.startswith(kind)}


@pytest.mark.parametrize("name", NAMES)
def test_they_only_append_to_what_the_seat_to_act_sees_of_its_legal_actions(name):
    rules = {"players": 3, "observe_graph": True}
    plain, game = pe.Game(name, 3, **rules), pe.Game(name, 3, **rules, **ON)
    size, rng = plain.ruleset.observation.size, np.random.default_rng(0)
    rows = [cells for key, cells in game.observation_layout.items() if key.startswith("preview_")]
    for _ in range(300):
        for seat in range(3):
            seen, mask = game.observe(seat)
            assert np.array_equal(seen[:size], plain.observe(seat)[0])
            assert seat == game.to_act or not seen[size:].any()
            assert not any(seen[cells][mask == 0].any() for cells in rows)
        if game.done:
            break
        action = rng.choice(game.legal_actions())
        game, plain = play(game, action), play(plain, action)
    assert pe.Game.from_json(game.to_json()).view(0) == game.view(0)


def test_off_they_are_in_no_stored_rules_and_no_kernel():
    plain = pe.ruleset("mission_planets")
    assert "observe_previews" not in plain.rules and plain.compiled is plain.engine


@pytest.mark.parametrize("rules", [ON, {"max_events": 200}], ids=str)
def test_a_report_names_an_option_that_the_default_rules_leave_out(rules):
    assert changed_rules(pe.ruleset("space_pirates", **rules)) == rules


def test_a_game_without_them_refuses_the_option():
    with pytest.raises(pe.InvalidInput, match="kuhn_poker-v0 has no previews"):
        pe.ruleset("kuhn_poker", **ON)


@pytest.mark.parametrize("ruleset", [pe.ruleset("mission_planets", players=3), HAGGLING[0]])
def test_a_previewed_move_leaves_the_standing_that_the_real_one_does(ruleset):
    def standing(game, seat):
        state, found = ruleset.engine.state(game.state_bytes), Standing(bytearray(STANDING_SIZE))
        mission_previews.stand(state, seat, found)
        return state, found

    certain = {Action.JUMP, Action.WARP, Action.FOUND, Action.PLAY__FUEL, Action.SPEND}
    certain |= {Action.EXTRA, Action.PAY}
    unseen = set(certain)
    for game in [*from_each_phase(ruleset), *positions(ruleset)[::10]]:
        for action in game.legal_actions():
            if action < Action.GIVE and (kind := KIND_OF[action]) in certain:
                state, previewed = standing(game, game.to_act)
                mission_previews._play(state, previewed, kind, action - kind)
                after = game.clone()
                next(after.unfold(action))
                if not after.done:
                    assert previewed.record == standing(after, game.to_act)[1].record
                    unseen.discard(kind)
    assert not unseen


def test_founding_shows_its_points_its_cards_and_the_toll():
    keys = {"ships": {0: "water_2"}, **ON}
    game = mission("water", "water", bases={0: ["water_1"]}, **keys)
    assert [previews(game, row)["found"] for row in ("points", "cost", "risk")] == [8, 2, 0]
    game = mission("water", "water", bases={1: ["water_2"]}, **keys)
    assert [previews(game, row)["found"] for row in ("points", "cost", "risk")] == [4, 2, 24]


def test_the_jump_that_begins_the_best_route_is_best():
    hand = "fuel", "fuel", "sand", "sand", "sand", "sand"
    game = play(mission(*hand, ships={0: "water_1"}, **ON), "play:fuel")
    assert best(game) == {"jump:sand_1"}


def test_an_attack_shows_the_loss_that_the_rival_can_expect():
    game = mission("meteorite", "alien_invasion", bases={1: ["gas"]}, **ON)
    points, risk = previews(game, "points"), previews(game, "risk")
    assert (points["meteorite:gas"], risk["meteorite:gas"]) == (8, 0)
    assert (points["invade:gas"], risk["invade:gas"]) == (3, 15)


@pytest.mark.parametrize("version", [0, 1])
def test_a_trade_is_previewed_from_its_first_card_to_its_close(version):
    keys = {"ships": {0: "new_earth", 1: "fire_1"}, "bases": {0: ["ice_1", "ice_2", "ice_3"]}}
    game = mission("new_earth", "ice", hands={1: ["new_earth"]}, version=version, **keys, **ON)
    assert best(game, "give") == {"give:ice"}
    assert best(play(game, "give:ice"), "want") == {"want:new_earth"}
    risk = previews(game, "risk")
    assert (risk["want:new_earth"], risk["want:gas"]) == (0, 24)
    assert "accept" not in best(play(game, "want:new_earth", "propose"))
    assert best(play(game, "accept")) == {"partner:+1"}


def test_a_flight_to_a_treasure_is_best_and_a_power_costs_one():
    game = pirates("red", ships={0: "p6"}, empty=["p11"], advanced=True, **ON)
    assert previews(game, "points") == {"fly:p11": 0, "fly:p12": 12}
    assert best(game) == {"fly:p12"}
    game = pirates("asteroid", hands={0: ["asteroid"]}, advanced=True, **ON)
    assert (previews(game, "cost")["dodge:p1"], previews(game, "cost")["wait"]) == (1, 0)


def test_a_battle_shows_its_stakes():
    keys = {"ships": {1: "p1"}, "may_stay": True, **ON}
    game = pirates("red", hands={0: ["plain"], 1: ["fuel"]}, **keys)
    assert (previews(game, "points")["fly:p1"], previews(game, "risk")["fly:p1"]) == (5, 5)
    game = play(pirates("red", hands={0: ["bang"], 1: ["fuel"]}, dice=[1, 6], **keys), "fly:p1")
    assert previews(game, "risk") == {"bang": 0, "hold": 12} and best(game) == {"bang"}
