"""Our games as OpenSpiel plays them, and its bots as we play them."""

import copy
import json
import pickle
import random
import sys

import numpy as np
import pyspiel
import pytest
from odds import assert_odds, evenly

import planets_env as pe
from planets_agents import match
from planets_env.openspiel import ISMCTS, BotAgent, PlanetsGame

NAMES = [f"planets_{each.removesuffix('-v0').replace('-', '_')}" for each in pe.game_ids()]
SAMPLE = 0
PASS, BET = 0, 1


def load(name, **parameters):
    most = pyspiel.load_game(name).get_type().max_num_players
    return pyspiel.load_game(name, {"players": min(3, most), "rng_seed": 0, **parameters})


def decisions(game, seed=0):
    """The states of a random game at which a seat decides."""
    state, rng = game.new_initial_state(), random.Random(seed)
    while not state.is_terminal():
        if not state.is_chance_node():
            yield state
        state.apply_action(rng.choice(state.legal_actions()))


def dealt(game):
    return game.new_initial_state().child(SAMPLE)


@pytest.mark.parametrize("name", NAMES)
def test_openspiels_own_test(name):
    game = load(name, max_rounds=3)
    pyspiel.random_sim_test(game, num_sims=2, serialize=False, verbose=False)
    assert game.get_type().chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC


def test_parameters_are_the_games_options():
    game = pyspiel.load_game("planets_space_pirates(players=4,board=small,may_stay=True)")
    assert game.ruleset is pe.ruleset("space_pirates", players=4, board="small", may_stay=True)
    with pytest.raises(pe.InvalidInput, match="players"):
        pyspiel.load_game("planets_space_pirates(players=5)")
    with pytest.raises(pyspiel.SpielError, match="colour"):
        pyspiel.load_game("planets_space_pirates(colour=red)")


@pytest.mark.parametrize("copier", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_is_the_same_state_with_other_dice(copier):
    def facts(state):
        known = [state.information_state_string(seat) for seat in range(3)]
        return str(state), str(state.get_game()), state.history(), state.legal_actions(), known

    for state in decisions(load("planets_space_pirates", max_rounds=2)):
        twin = copier(state)
        assert facts(twin) == facts(state)
        assert str(dealt(twin.get_game())) != str(dealt(state.get_game()))


def test_a_seed_repeats_the_games_and_none_does_not():
    def story(**seed):
        game = pyspiel.load_game("planets_space_pirates", {"max_rounds": 10, **seed})
        return [str(state) for state in decisions(game)]

    assert story(rng_seed=1) == story(rng_seed=1) != story(rng_seed=2)
    assert story() != story()


def test_an_illegal_action_changes_nothing():
    state = dealt(load("planets_mission_planets"))
    before = state.serialize()
    with pytest.raises(pe.IllegalAction, match="may play"):
        state.apply_action(state.legal_actions_mask().index(0))
    assert state.serialize() == before
    with pytest.raises(pe.IllegalAction, match="one outcome"):
        state.child(state.legal_actions()[0]).apply_action(1)


@pytest.mark.parametrize("name", NAMES)
def test_tensors_are_the_scaled_observations(name):
    for state in decisions(load(name, max_rounds=2)):
        for seat in range(state.num_players()):
            due = state.game.ruleset.observation.scaled(state.game.view(seat).observation)
            assert np.array_equal(state.observation_tensor(seat), due)


@pytest.mark.parametrize("name", NAMES)
def test_a_seat_forgets_nothing_and_a_sample_keeps_only_that(name):
    rng, earlier = random.Random(0), {}
    for state in decisions(load(name, max_rounds=4)):
        seat, known = state.current_player(), state.information_state_string()
        assert known.startswith(earlier.get(seat, "")) and known != earlier.get(seat)
        earlier[seat] = known
        for player in range(state.num_players()):
            sample = state.resample_from_infostate(player, rng.random)
            assert sample.information_state_string(player) == state.information_state_string(player)
            assert sample.history() == []
            rival = (player + 1) % state.num_players()
            assert "chooses" not in sample.information_state_string(rival)


def test_kuhn_poker_has_the_information_states_and_returns_of_openspiels_own():
    ours, theirs, pairs = load("planets_kuhn_poker"), pyspiel.load_game("kuhn_poker"), set()

    def walk(state, twin):
        assert (state.current_player(), state.returns()) == (twin.current_player(), twin.returns())
        for action in state.legal_actions():
            pairs.add((state.information_state_string(), twin.information_state_string()))
            walk(state.child(action).child(SAMPLE), twin.child(action))

    for _ in range(40):
        state = dealt(ours)
        first, second = (int(np.argmax(state.observation_tensor(seat))) for seat in range(2))
        walk(state, theirs.new_initial_state().child(first).child(second))
    assert len(pairs) == len(dict(pairs)) == len({name for _, name in pairs}) == 12


def test_samples_draw_the_hidden_card_afresh():
    state, sampler = dealt(load("planets_kuhn_poker")), pyspiel.UniformProbabilitySampler(0, 0, 1)
    samples = (state.resample_from_infostate(0, sampler) for _ in range(300))
    cards = (int(np.argmax(sample.observation_tensor(1))) for sample in samples)
    assert_odds(cards, evenly({0, 1, 2} - {int(np.argmax(state.observation_tensor(0)))}))


def test_clones_foretell_neither_dice_nor_the_deck():
    state = dealt(load("planets_mission_planets"))
    state.game = pe.Game.from_position("mission_planets", {"rolled": True}, players=3)
    state.apply_action(state.game.action_id("end_turn"))
    futures = [state.child(SAMPLE).game.spectate() for _ in range(300)]
    assert_odds((future.roll for future in futures), evenly(range(1, 7)))
    assert len({tuple(future.deck) for future in futures}) > 290


class Spy(pyspiel.Bot):
    """Reads its rival's card from the state, and bets if its own is higher."""

    def __init__(self, game, seat, seed):
        super().__init__()

    def step(self, state):
        cards = [np.argmax(state.observation_tensor(seat)) for seat in range(2)]
        return int(cards[state.current_player()] > cards[1 - state.current_player()])


def test_a_bot_that_reads_the_whole_state_learns_nothing_hidden():
    bets = {}
    for game in (pe.Game("kuhn_poker", seed) for seed in range(30)):
        agent = BotAgent(Spy)
        agent.bind(game.ruleset)
        agent.reset(0, 7)
        action = agent.act(game.view(0))
        assert bets.setdefault(game.view(0), action) == action
    assert set(bets.values()) == {PASS, BET}


def test_a_bot_in_a_match_gets_the_information_states_of_the_openspiel_game():
    class Echo(pyspiel.Bot):
        def step(self, state):
            told.append(state.information_state_string())
            return state.legal_actions()[-1]

    ruleset, told = pe.ruleset("space_pirates_advanced", max_rounds=6), []
    state, agent = dealt(PlanetsGame(ruleset, 0)), BotAgent(lambda *_: Echo())
    agent.bind(ruleset)
    agent.reset(1, 0)
    while not state.is_terminal():
        if state.current_player() == 1:
            agent.act(state.game.view(1))
            assert told[-1] == state.information_state_string()
        state.apply_action(state.legal_actions()[-1])
    assert len(told) > 2


def test_a_native_bot_plays_in_a_match():
    def uniform():
        return BotAgent(lambda game, seat, seed: pyspiel.make_uniform_random_bot(seat, seed))

    assert match("space_pirates", [uniform, "greedy"], 8).agents[1].win_rate > 0.5


def test_ismcts_plays_from_the_command_line_and_repeats(planets):
    line = "match kuhn_poker planets_env.openspiel:ISMCTS:simulations=8 random --games 20 --json"
    (code, out, _), (_, again, _) = planets(line), planets(line)
    assert code == 0
    assert json.loads(out)["agents"] == json.loads(again)["agents"]


def test_ismcts_calls_with_a_king_and_folds_a_jack():
    for game in (pe.Game("kuhn_poker", seed) for seed in range(12)):
        game.step(BET)
        agent = ISMCTS(simulations=20)
        agent.bind(game.ruleset)
        agent.reset(1, 0)
        card = game.view(1).observation[:3].argmax()
        assert card == 1 or agent.act(game.view(1)) == (BET if card == 2 else PASS)


def test_without_the_extra_the_import_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    monkeypatch.delitem(sys.modules, "planets_env.openspiel")
    with pytest.raises(pe.MissingExtra, match="openspiel"):
        import planets_env.openspiel  # noqa: F401
