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
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import cfr, expected_game_score, generate_playthrough, mcts

import planets_env as pe
from planets_agents import match
from planets_env.openspiel import ISMCTS, BotAgent, PlanetsGame, exploitability

NAMES = [f"planets_{each.removesuffix('-v0').replace('-', '_')}" for each in pe.game_ids()]
PASS, BET = 0, 1


def load(name, **parameters):
    most = pyspiel.load_game(name).get_type().max_num_players
    return pyspiel.load_game(name, {"players": min(3, most), **parameters})


def decisions(game, seed=0):
    """The states of a random game at which a seat decides."""
    state, rng = game.new_initial_state(), random.Random(seed)
    while not state.is_terminal():
        if not state.is_chance_node():
            yield state
        state.apply_action(rng.choice(state.legal_actions()))


def dealt(game):
    return next(decisions(game))


@pytest.mark.parametrize("name", NAMES)
def test_openspiels_own_test_playthrough_and_tree_search(name):
    game = load(name, max_rounds=2)
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)
    text = generate_playthrough.playthrough(str(game), None, seed=1)
    assert "EXPLICIT_STOCHASTIC" in text and "IsTerminal() = True" in text
    rng, state = np.random.RandomState(0), dealt(game)
    bot = mcts.MCTSBot(game, 2, 5, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    assert bot.step(state) in state.legal_actions()


def test_kuhn_poker_has_its_known_values():
    game = load("planets_kuhn_poker")

    def value(strategy):
        return expected_game_score.policy_value(game.new_initial_state(), [strategy] * 2)[0]

    assert value(policy.UniformRandomPolicy(game)) == pytest.approx(0.125)
    solver = cfr.CFRPlusSolver(game)
    for _ in range(60):
        solver.evaluate_and_update_policy()
    assert value(solver.average_policy()) == pytest.approx(-1 / 18, abs=1e-3)


class Stubborn:
    """Tosses one coin a game, and then always bets or always passes."""

    def reset(self, seat, seed):
        self.action = random.Random(seed).choice([PASS, BET])

    def act(self, view):
        return self.action


class Equilibrium:
    def preferences(self, view):
        card, first, facing = view.observation[:3].argmax(), *view.observation[[3, 5]]
        bets = [0, 1 / 3, 1] if facing else [0, 0, 0] if first else [1 / 3, 0, 1]
        return {PASS: 1 - bets[card], BET: bets[card]}

    def act(self, view):
        return int(random.random() < self.preferences(view)[BET])


def test_exploitability_of_agents_that_tell_their_probabilities_or_have_a_memory():
    assert exploitability("random", "kuhn_poker") == pytest.approx(11 / 24)
    assert exploitability(Equilibrium, "kuhn_poker") == pytest.approx(0, abs=1e-9)
    # In seat 0 it passes and then always folds, which costs 2/3; in seat 1 it is `random`, at 1/2.
    assert exploitability(Stubborn, "kuhn_poker", samples=300) == pytest.approx(7 / 12, abs=0.04)


@pytest.mark.parametrize("name", ["mission_planets", "pig"])
def test_exploitability_refuses_a_large_game(name):
    with pytest.raises(pe.InvalidInput, match="too large"):
        exploitability("random", name)


def test_only_an_observation_with_perfect_recall_is_an_information_state_tensor():
    game = load("planets_kuhn_poker")
    states = policy.TabularPolicy(game).states
    assert len({tuple(state.information_state_tensor()) for state in states}) == 12
    with pytest.raises(pe.InvalidInput, match="deal is not finished"):
        game.new_initial_state().child(0).information_state_tensor(0)
    with pytest.raises(pe.InvalidInput, match="no information-state tensor"):
        dealt(load("planets_space_pirates")).information_state_tensor()


@pytest.mark.parametrize("board", ["small", ["small", "default"], {"planets": 9, "count": 300}])
def test_a_games_string_keeps_its_board(board):
    ruleset = pe.ruleset("space_pirates", board=board, max_events=99)
    assert pyspiel.load_game(str(PlanetsGame(ruleset))).ruleset is ruleset


def test_a_draw_among_many_is_split_into_chance_nodes_that_keep_it_uniform():
    def worlds(state, reach):
        if state.outcomes:
            return {state.outcomes[0]: reach}
        below = [worlds(state.child(a), reach * p) for a, p in state.chance_outcomes()]
        return {world: share for each in below for world, share in each.items()}

    game = PlanetsGame(pe.ruleset("space_pirates", board=["small"] * 257))
    shares = worlds(game.new_initial_state(), 1)
    assert shares == pytest.approx(dict.fromkeys(range(257), 1 / 257))


def test_parameters_are_the_games_options():
    game = pyspiel.load_game("planets_space_pirates(players=4,board=small,may_stay=True)")
    assert game.ruleset is pe.ruleset("space_pirates", players=4, board="small", may_stay=True)
    with pytest.raises(pe.InvalidInput, match="players"):
        pyspiel.load_game("planets_space_pirates(players=5)")
    with pytest.raises(pyspiel.SpielError, match="colour"):
        pyspiel.load_game("planets_space_pirates(colour=red)")


def reloaded(state):
    text = state.serialize()
    assert json.loads(text)["history"] == state.history()
    return state.get_game().deserialize_state(text)


@pytest.mark.parametrize(
    "copier", [copy.deepcopy, reloaded, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_is_the_same_state(copier):
    def facts(state):
        known = [state.information_state_string(seat) for seat in range(3)]
        return str(state), str(state.get_game()), state.history(), state.legal_actions(), known

    for state in decisions(load("planets_space_pirates", max_rounds=2)):
        sample = state.resample_from_infostate(0, random.Random(0).random)
        for each in (state, sample, sample.child(sample.legal_actions()[0])):
            assert facts(copier(each)) == facts(each)


def test_a_pickle_or_another_games_state_is_refused():
    game, state = load("planets_kuhn_poker"), dealt(load("planets_pig"))
    for text in (state.serialize(), pyspiel.State.serialize(state)):
        with pytest.raises(pe.InvalidInput, match="serialized state"):
            game.deserialize_state(text)


def test_an_environments_seed_repeats_the_deals_and_the_games_own_warns():
    def deals(seed):
        env = rl_environment.Environment("planets_kuhn_poker")
        env.seed(seed)
        return [env.reset().observations["info_state"][0] for _ in range(20)]

    assert deals(1) == deals(1) != deals(2)
    with pytest.warns(FutureWarning, match="draws nothing itself"):
        load("planets_kuhn_poker", rng_seed=0)


def test_an_illegal_action_changes_nothing():
    state = dealt(load("planets_mission_planets"))
    before = state.serialize()
    with pytest.raises(pe.IllegalAction, match="may play"):
        state.apply_action(state.legal_actions_mask().index(0))
    assert state.serialize() == before
    with pytest.raises(pe.IllegalAction, match="has the outcomes"):
        state.get_game().new_initial_state().apply_action(200)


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
            walk(state.child(action), twin.child(action))

    for seed in range(40):
        state = next(decisions(ours, seed))
        first, second = (int(np.argmax(state.observation_tensor(seat))) for seat in range(2))
        walk(state, theirs.new_initial_state().child(first).child(second))
    assert len(pairs) == len(dict(pairs)) == len({name for _, name in pairs}) == 12


def test_samples_draw_the_hidden_card_afresh():
    state, sampler = dealt(load("planets_kuhn_poker")), pyspiel.UniformProbabilitySampler(0, 0, 1)
    samples = (state.resample_from_infostate(0, sampler) for _ in range(300))
    cards = (int(np.argmax(sample.observation_tensor(1))) for sample in samples)
    assert_odds(cards, evenly({0, 1, 2} - {int(np.argmax(state.observation_tensor(0)))}))


def test_chance_nodes_lead_to_the_successors_of_a_move():
    def leaves(state, reach):
        if not state.is_chance_node():
            return [(reach, state.game.view(0))]
        return [x for a, p in state.chance_outcomes() for x in leaves(state.child(a), reach * p)]

    for state in decisions(load("planets_mission_planets", max_rounds=2, skip_forced=False)):
        action = state.legal_actions()[0]
        due = [(pytest.approx(p), game.view(0)) for p, game in state.game.successors(action)]
        assert leaves(state.child(action), 1) == due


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

    ruleset, told = pe.ruleset("space_pirates_advanced", max_rounds=12), []
    rng = random.Random(0)
    state, agent = dealt(PlanetsGame(ruleset)), BotAgent(lambda *_: Echo())
    agent.bind(ruleset)
    agent.reset(1, 0)
    while not state.is_terminal():
        if state.current_player() == 1:
            agent.act(state.game.view(1))
            assert told[-1] == state.information_state_string()
        actions = state.legal_actions()
        state.apply_action(rng.choice(actions) if state.is_chance_node() else actions[-1])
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
