"""The policy behind baseline-v1: what it may know, how it values actions, and how it trades."""

import json
from pathlib import Path

import numpy as np
import pytest
from corpus import midgame
from golden_chances import chances_and_odds

import planets_env as pe
from planets_agents import load_policy, match
from planets_agents._games.mission_planets.afterstates import cases
from planets_agents._games.mission_planets.afterstates.features import describe, hash_table
from planets_agents.knowledge import knowledge_of, shipped_policy
from planets_agents.knowledge.seat_network import MOST_FEATURES
from planets_agents.policies import AfterstatePolicy, BaselineV1
from planets_agents.policies.afterstate import count_features, world_checksums
from planets_env.games.mission_planets import routes
from planets_env.utils.threads import using_threads

GAMES = {"space_pirates": 4, "space_pirates_advanced": 4, "mission_planets": 6}
GAMES["mission_planets-v1"] = 6


def bound(games):
    policy = BaselineV1()
    policy.bind(games.ruleset)
    return policy


def state_of(game):
    return game.ruleset.engine.state(np.array(game.state_bytes))


def features(game, seat, action=None):
    state, out = state_of(game), np.zeros(MOST_FEATURES + 1, np.int64)
    rules = knowledge_of(game.ruleset.engine).afterstates
    rules.describe(
        state, seat, 0 if action is None else rules.cases.play_case(state, action, 0), True, out
    )
    return out[1 : 1 + out[0]].tolist()


@pytest.mark.parametrize("name", GAMES)
def test_it_is_small_and_beats_random_at_the_fewest_and_the_most_players(name):
    assert shipped_policy("baseline-v1", pe.ruleset(name)).stat().st_size < 3_000_000
    for players in (2, GAMES[name]):
        result = match(name, ["baseline-v1", *["random"] * (players - 1)], games=36)
        assert result.agents[0].low > 1 / players


@pytest.mark.parametrize("name", GAMES)
def test_its_weights_and_features_are_frozen(name):
    frozen = json.loads(Path(__file__).with_name("baseline-v1.json").read_text())
    assert chances_and_odds(name) == pytest.approx(frozen[name], abs=2e-3)


@pytest.mark.parametrize("name", ["mission_planets", "mission_planets-v1"])
def test_an_offer_that_is_merely_open_moves_no_seats_chance(name):
    hands = {0: ["ice", "ice", "fire", "fuel"], 1: ["gas", "fuel"]}
    position = {"rolled": True, "ships": {0: "ice_1"}, "hands": hands}
    game, policy = pe.Game.from_position(name, position, skip_forced=False), BaselineV1()
    before = [policy.win_chance(game.view(seat)) for seat in (0, 1)]
    assert all(0.05 < chance < 0.95 for chance in before)
    for action in ["give:fire", "want:gas", "propose", "decline", "decline"]:
        game.step(action)
        assert [policy.win_chance(game.view(seat)) for seat in (0, 1)] == pytest.approx(before)


@pytest.mark.parametrize("name", GAMES)
def test_its_choices_ignore_secrets_and_the_other_games_of_a_batch(name):
    games, seeds = midgame(name, 48, 40, players=[2, 3]), np.arange(48)
    policy, twins = bound(games), games.sample(seeds)
    assert not np.array_equal(games.states(), twins.states())
    odds, actions = policy.odds(games), policy.act_views(games.views(), seeds)
    assert np.array_equal(odds, policy.odds(twins))
    assert np.array_equal(policy.choose(games, None, seeds), policy.choose(twins, None, seeds))
    assert np.array_equal(odds.argmax(axis=1), actions) and not odds[games.masks == 0].any()
    assert [policy.act(view) for view in games.views()] == actions.tolist()


@pytest.mark.parametrize("name", GAMES)
def test_its_critic_shares_out_one_win_among_the_seats_in_play(name):
    games = midgame(name, 48, 40, players=[2, 4])
    chances = bound(games).win_chances(games)
    assert np.allclose(chances.sum(axis=1), 1, atol=1e-5) and not chances[::2, 2:].any()


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("space_pirates_advanced", {"board": {"planets": 30}, "players": 4}),
        ("mission_planets", {"universe": {"planet_tiles": 16}, "players": 6}),
    ],
)
def test_the_features_fit_their_row_and_table_in_the_largest_worlds(name, rules):
    for steps in (0, 25, 150):
        games = midgame(name, 3, steps, **rules)
        for game in map(games.game, range(3)):
            on = features(game, game.to_act)
            assert len(on) < MOST_FEATURES and 0 <= min(on) <= max(on) < count_features(
                game.ruleset
            )


def test_an_action_that_is_said_to_leave_the_rivals_alone_does():
    games, kinds = midgame("mission_planets", 40, 60, players=3, max_offers=0), set()
    for game in map(games.game, range(40)):
        rival = (game.to_act + 1) % 3
        for action in game.legal_actions():
            if not cases.changes_rivals(action):
                kinds.add(game.action_names[action].partition(":")[0])
                assert features(game, rival, action) == features(game, rival)
    assert {"end_turn", "jump", "play"} <= kinds


@pytest.mark.parametrize("action", ["invade:gas", "fight", "play:black_hole"])
def test_the_cases_of_an_action_have_the_odds_that_the_engine_plays(action):
    hands = {0: ["gas", "gas", "ice", "ice", "alien_invasion", "black_hole"]}
    position = {"rolled": True, "ships": {0: "gas"}, "bases": {1: ["gas"]}, "hands": hands}
    game = pe.Game.from_position("mission_planets", position)
    if action == "fight":
        game.step("found")

    def outcome(state):
        kind = state.warp_kind if state.phase == cases.Phase.WARP else state.kind_of[state.ship[0]]
        return state.bases[1], tuple(state.hand[0]), kind

    expected, number = {}, game.action_names.index(action)
    for case in range(cases.count_cases(state_of(game), number)):
        draw, odds = cases.weigh_case(state := state_of(game), number, case)
        if odds:
            cases.play_case(state, number, case)
            expected[draw] = outcome(state), odds
    played = []
    for seed in range(600):
        (copy := game.clone()).reroll(seed)
        copy.step(action)
        played.append(outcome(state_of(copy)))
    assert sum(odds for _, odds in expected.values()) == pytest.approx(1)
    for result, odds in expected.values():
        assert played.count(result) / 600 == pytest.approx(odds, abs=0.06)


def test_a_route_counts_the_set_bonus_and_what_it_lacks():
    tiles = [*pe.ruleset("mission_planets").worlds[0].planet_kinds]
    tiles = ["water_1", "water_2", *(tile for tile in tiles if "water" not in tile)]
    tiles += ["alien", *(f"space_{number}" for number in range(1, 7))]
    hands = {0: ["water"] * 3 + ["fuel"]}
    position = {"rolled": True, "tiles": tiles, "ships": {0: "water_1"}, "hands": hands}
    state, gains = state_of(pe.Game.from_position("mission_planets", position)), [0] * 16
    standing = routes.Standing(bytearray(routes.STANDING_SIZE))
    routes.take_stand(state, 0, state.hand[0], standing)
    routes.survey_routes(state, standing, 2, gains)
    assert (gains[0], gains[routes.JUMPS_USED]) == (1, 0)
    assert gains[routes.SHORTFALLS] == gains[routes.BY_KIND + 2] == 4  # With one more water.


NEAR_THE_WIN = ["water_1", "water_2", "gas"]


@pytest.mark.parametrize("name", ["mission_planets", "mission_planets-v1"])
@pytest.mark.parametrize(
    ("players", "gives", "want", "accepts"),
    [
        pytest.param(2, ["hidden_base", "hidden_base"], "fire", True, id="gift"),
        pytest.param(4, ["hidden_base"], "fire", True, id="small gain"),
        pytest.param(2, ["hidden_base"], "fire", False, id="small gain from a sole rival"),
        pytest.param(4, ["fire"], "new_earth", False, id="the win for sale"),
        pytest.param(2, ["fire"], "new_earth", False, id="the win for a sole rival"),
    ],
)
def test_its_answers_to_offers(name, players, gives, want, accepts):
    hands = {0: [*gives, "new_earth"], 1: ["fire", "new_earth"]}
    bases = {0: NEAR_THE_WIN} if want == "new_earth" else {}
    position = {"rolled": True, "hands": hands, "bases": bases, "ships": {0: "new_earth"}}
    game = pe.Game.from_position(name, position, players=players)
    for action in (*(f"give:{card}" for card in gives), f"want:{want}", "propose"):
        game.step(action)
    assert (game.action_names[BaselineV1().act(game.view(1))] == "accept") == accepts


@pytest.mark.parametrize("name", ["mission_planets", "mission_planets-v1"])
def test_it_finishes_any_draft_and_trades_with_itself_at_four_seats(name):
    games = midgame(name, 24, 45, players=4)  # Random play leaves many in the midst of an offer.
    policy, closed = bound(games), 0
    for _ in range(60):
        actions = policy.act_views(games.views(), np.zeros(24, int))
        closed += sum(games.action_names[action].startswith("partner") for action in actions)
        games.step(actions)
    assert closed > 0


def test_neither_threads_nor_what_was_valued_before_change_a_value():
    games = midgame("mission_planets", 80, 45, players=3)
    policy = bound(games)
    AfterstatePolicy(policy.header, {k: -x for k, x in policy.tensors.items()}).odds(games)
    alone = policy.odds(games)
    assert np.array_equal(policy.odds(games, np.arange(80)[::-1])[::-1], alone)
    with using_threads(3):
        assert np.array_equal(bound(games).odds(games), alone)


def test_a_remembered_decision_is_that_of_the_same_network_at_its_best():
    games, rows = midgame("mission_planets", 80, 45, max_offers=0), np.arange(80)
    policy, decisions = bound(games), (games.ruleset, games.state_bytes, rows)
    best = policy.assess(*decisions).actions
    opposite = AfterstatePolicy(policy.header, {k: -x for k, x in policy.tensors.items()})
    assert not np.array_equal(opposite.choose(games, rows, rows), best)
    sampled = policy.assess(*decisions, seeds=rows, temperature=1.0, only_actions=True).actions
    assert not np.array_equal(sampled, best)
    for _ in range(2):
        assert np.array_equal(policy.choose(games, rows, rows), best)


class Watched:
    def __init__(self, state):
        self.state, self.read = state, set()

    def __getattr__(self, name):
        self.read.add(name)
        return getattr(self.state, name)


def test_worths_are_remembered_by_all_that_the_features_follow_from():
    games = midgame("mission_planets", 12, 45, players=3)
    described, hashed = Watched(None), Watched(None)
    for cells in games.state_bytes:
        described.state = hashed.state = games.ruleset.engine.state(cells.copy())
        describe(described, 0, cases.Moment.IN_TURN, True, np.zeros(MOST_FEATURES + 1, np.int64))
        hash_table(hashed, bound(games).weights.hash_factors)
    assert described.read - hashed.read == {"base_points", "distance", "kind_of", "planets"}


def test_only_the_shape_of_a_world_makes_it_home():
    policy = bound(pe.Batch("space_pirates", 1))
    board = pe.ruleset("space_pirates").rules["board"]
    moved = board | {"places": {name: [2 * x, y] for name, (x, y) in board["places"].items()}}
    checksums = world_checksums(pe.ruleset("space_pirates", board=[moved, "small"]))
    assert (checksums == policy.header.home).tolist() == [True, False]


def test_a_file_round_trips_and_a_damaged_or_foreign_one_is_refused(tmp_path):
    games = midgame("space_pirates", 8)
    (policy := bound(games)).save(tmp_path / "own.safetensors")
    assert np.array_equal(load_policy(tmp_path / "own.safetensors").odds(games), policy.odds(games))
    tensors = policy.tensors
    for changed, cause in [
        ({"strength": tensors["strength"][1:]}, "do not fit"),
        ({"extra": tensors["strength"]}, "its tensors must be"),
        ({"embedding": tensors["embedding"][1:]}, "other features"),
        ({"hidden": tensors["hidden"] * np.nan}, "finite"),
        ({"strength": tensors["strength"] * 1e30}, "too large"),
    ]:
        with pytest.raises(pe.InvalidInput, match=cause):
            AfterstatePolicy(policy.header, tensors | changed).bind(games.ruleset)
    with pytest.raises(pe.InvalidInput, match="not for space_pirates_advanced"):
        load_policy(tmp_path / "own.safetensors").bind(pe.ruleset("space_pirates_advanced"))
    assert not hasattr(policy, "act_batch")


def test_a_decision_with_one_candidate_is_made_without_the_network():
    games, rows = midgame("mission_planets", 200, 45), np.arange(200)
    policy, decisions = bound(games), (games.ruleset, games.state_bytes, rows)
    quick, whole = policy.assess(*decisions, only_actions=True), policy.assess(*decisions)
    no_choice = (whole.values >= 0).sum(axis=1) == 1
    assert no_choice.any() and (quick.values[no_choice] == -1).all()
    assert np.array_equal(quick.actions, whole.actions)
