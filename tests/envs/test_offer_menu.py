"""`whole_offers=True`: a masked learner makes an offer or a counter-offer in one step."""

from functools import partial

import gymnasium
import numpy as np
import pytest
from corpus import HAGGLING, positions
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as zoo
from tabletop import mission, play

import planets_env as pe
from planets_env.envs.wrappers import ScaledObservations
from planets_env.games.mission_planets.v1.proposals import Proposal

V1 = "mission_planets-v1"
ON = {"whole_offers": True, "players": 3, "max_rounds": 6}
FIRST = pe.ruleset(V1).action_count


def listed(view):
    """The offers of a view's menu, by their places."""
    menu = pe.OfferMenu(view.ruleset)
    places = np.flatnonzero(menu.observe(view)[1][FIRST:]).tolist()
    return {place: menu.decode(view, FIRST + place) for place in places}


def pick(mask, rng):
    return int(rng.choice(np.flatnonzero(mask)))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_libraries_checkers_pass():
    zoo.api_test(pe.env(V1, **ON), num_cycles=150)
    zoo.api_test(ScaledObservations(pe.env(V1, **ON)), num_cycles=30)
    zoo.seed_test(partial(pe.env, V1, **ON), num_cycles=50)
    zoo.parallel_api_test(pe.parallel_env(V1, **ON))
    check_env(gymnasium.make(f"planets/{V1}", **ON).unwrapped, skip_render_check=True)


@pytest.mark.parametrize("ruleset", HAGGLING, ids=str)
def test_the_menu_has_the_views_candidates_as_far_as_there_is_room(ruleset):
    offers_seen = 0
    for game in positions(ruleset)[::5]:
        if game.done or (view := game.view(game.to_act)).phase in ("offer", "counter"):
            continue
        offers, candidates = listed(view), view.candidate_offers()
        assert len({*offers.values()}) == len(offers) and {*offers.values()} <= {*candidates}
        stride = 1 if view.phase == "answer" else game.players - 1
        for first in range(stride):
            to = None if view.phase == "answer" else first + 1
            room, count = range(first, 20, stride), sum(each.to == to for each in candidates)
            assert [place for place in offers if offers[place].to == to] == list(room[:count])
        offers_seen += len(offers)
    assert offers_seen


def test_the_offer_that_helps_both_comes_first_with_its_previews():
    ships = {0: "water_1", 1: "sand_1"}
    game = mission("water", "sand", "ice", hands={1: ["sand", "water"]}, ships=ships, version=1)
    menu, view = pe.OfferMenu(game.ruleset), game.view(0)
    assert str(listed(view)[0]) == "offer 1 sand for 1 water to +1"
    seen = menu.observation.split(menu.observe(view)[0])
    assert seen["offer_reach"][0] == 4
    assert seen["offer_outlook"][0] > 16 and seen["offer_partner_outlook"][0] > 16
    assert seen["offer_partner"][0].tolist() == [0, 1, 0, 0, 0, 0]
    answering = play(game, "offer 1 ice for 1 water").view(1)
    assert Proposal({"water": 1}, {"sand": 1}, counter=True) in listed(answering).values()


def test_the_whole_state_gives_the_menu_of_the_view():
    """A batch lists offers from games with all their secrets."""
    games, offers = pe.Batch(V1, 16, players=[2, 4, 6]), 0
    menu = pe.OfferMenu(games.ruleset)
    for step in range(600):
        games.step(games.random_actions())
        if step % 20 == 0:
            whole = menu.extend(games.state_bytes, games.observations, games.masks)
            known = menu.extend(games.views().states, games.observations, games.masks)
            assert all(map(np.array_equal, whole, known))
            offers += whole.masks[:, FIRST:].sum()
    assert offers > 100


def test_agents_never_draft_and_waiting_ones_see_no_menu():
    env, rng, kinds = pe.parallel_env(V1, **ON), np.random.default_rng(0), set()
    seen, infos = env.reset(seed=0)
    while env.agents:
        acting = next(agent for agent in env.agents if infos[agent]["acting"])
        for agent in {*env.agents} - {acting}:
            assert not seen[agent]["observation"][env.ruleset.observation.size :].any()
        before, action = env.game.clone(), pick(seen[acting]["action_mask"], rng)
        meant = env.menu.decode(before.view(before.to_act), action)
        seen, *_, infos = env.step({acting: env.action_names[action]})
        assert env.game.history == play(before, meant).history
        assert env.game.spectate().phase not in ("offer", "counter")
        kinds.add(str(meant).split()[0])
    assert {"offer", "counter"} <= kinds


@pytest.mark.parametrize("mode", ["SameStep", "NextStep"])
def test_a_vector_env_plays_the_games_of_a_single_one(mode, tmp_path):
    settings = {"reward": "points", **ON}
    single = pe.gym_env(V1, "random", **settings)
    envs = pe.vector_env(V1, 3, "random", autoreset_mode=mode, record_to=tmp_path, **settings)
    (alone, _), (seen, info) = single.reset(seed=1), envs.reset(seed=1)
    rng, offers, ended = np.random.default_rng(0), 0, False
    while not ended:
        assert np.array_equal(alone, seen[0]) and seen in envs.observation_space
        assert np.array_equal(single.action_masks(), info["action_mask"][0])
        actions = np.array([pick(mask, rng) if mask.any() else 0 for mask in envs.action_masks()])
        alone, reward, *flags, _ = single.step(actions[0])
        seen, rewards, *_, info = envs.step(actions)
        assert reward == rewards[0]
        offers, ended = offers + (actions[0] >= FIRST), any(flags)
    assert np.array_equal(alone, info["final_obs"][0] if mode == "SameStep" else seen[0])
    assert offers and single.game.history in {
        pe.Record.load(path).replay().history for path in tmp_path.iterdir()
    }


def to_a_turn(env):
    """Play until drafts would be legal."""
    while not env.action_masks()[..., FIRST:].any(axis=-1).all():
        env.step(env.action_masks().argmax(axis=-1))
    return env


@pytest.mark.parametrize("vector", [False, True])
@pytest.mark.parametrize("name", ["want:fuel", "offer:19"])
def test_a_draft_or_an_empty_place_is_masked(name, vector):
    def make(on_illegal):
        settings = {"on_illegal": on_illegal, **ON}
        env = pe.vector_env(V1, 1, "random", **settings) if vector else pe.gym_env(V1, **settings)
        env.reset(seed=0)
        action = env.action_names.index(name)
        return env if name == "offer:19" else to_a_turn(env), [action] if vector else action

    env, action = make("raise")
    masks = env.action_masks()
    with pytest.raises(pe.IllegalAction, match=f"'{name}' .* is not legal now"):
        env.step(action)
    with pytest.raises(pe.IllegalAction, match=f"0 to {FIRST + 19}"):
        env.step([FIRST + 20] if vector else FIRST + 20)
    assert np.array_equal(env.action_masks(), masks)
    env, action = make("forfeit")
    with pytest.warns(match="forfeited"):
        assert env.step(action)[1] == -0.5


def test_without_the_menu_a_gymnasium_env_takes_an_offer_in_words():
    env = pe.gym_env(V1, "random")
    env.reset(seed=0)
    while env.game.view(env.seat).phase != "act":
        env.step(env.action_masks().argmax())
    env.step("offer nothing for 1 fuel")
    assert env.action_names.index("propose") in env.game.history and not env.game.done


@pytest.mark.parametrize(
    ("name", "rules", "reason"),
    [
        ("mission_planets", {}, "mission_planets-v0 has no whole offers"),
        (V1, {"max_offers": 0}, "no offers to list"),
        (V1, {"whole_offers": 3}, "whole_offers"),
    ],
)
@pytest.mark.parametrize("make", [pe.env, pe.gym_env, partial(pe.vector_env, num_envs=2)])
def test_it_is_refused_where_it_has_no_effect(make, name, rules, reason):
    with pytest.raises(pe.InvalidInput, match=reason):
        make(name, **{"whole_offers": True, **rules})


def test_it_takes_only_a_ruleset_and_views_that_fit():
    with pytest.raises(pe.InvalidInput, match="takes a Ruleset"):
        pe.OfferMenu(V1)
    menu = pe.OfferMenu(pe.ruleset(V1))
    for game in pe.Game("space_pirates"), pe.Game(V1, observe_previews=True):
        with pytest.raises(pe.InvalidInput, match="another game, or has other cells"):
            menu.observe(game.view(0))


def test_stock_maskable_ppo_learns_with_it_and_plays_a_match(tmp_path):
    pytest.importorskip("sb3_contrib")
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import VecNormalize

    from planets_agents import match
    from planets_training import as_agent, vec_env

    env = VecNormalize(vec_env(V1, 4, "random", **ON))
    model = MaskablePPO("MlpPolicy", env, n_steps=32, n_epochs=1, seed=0).learn(128)
    agent = as_agent(model)
    result = match(V1, [agent, "random"], 2, count_trades=True, max_rounds=6)
    assert result.agents[0].trading["offers"] > 0

    agent.deterministic, env.training = True, False
    seen, views = env.reset(), env.venv.learner_batch.views
    for _ in range(20):
        actions, _ = model.predict(seen, deterministic=True, action_masks=env.action_masks())
        for view, action in zip(views(), actions, strict=True):
            assert agent.act(view) == env.menu.decode(view, action)
        seen, *_ = env.step(actions)
    with pytest.raises(pe.InvalidInput, match="observe_previews=False"):
        match(V1, [agent, "random"], 2, observe_previews=True)
    model.save(tmp_path / "model.zip")
    with pytest.raises(pe.InvalidInput, match="chooses among whole offers"):
        match(V1, [tmp_path / "model.zip", "random"], 2)
