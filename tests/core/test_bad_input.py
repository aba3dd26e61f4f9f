"""A caller's mistake gets a clear error, and leaves every game as it was."""

import pickle

import numpy as np
import pytest
from interface_tools import NAMES, Network, everything, finished, masked_action

import planets_env as pe
from planets_agents.language import BadReply
from planets_env.core.engine.successors import TooManySuccessors
from planets_env.utils.memory import OutOfMemory

MAKERS = {
    "game": pe.Game,
    "aec": pe.env,
    "parallel": pe.parallel_env,
    "gym": pe.gym_env,
    "vector": lambda name, **rules: pe.vector_env(name, 2, **rules),
    "batch": lambda name, **rules: pe.Batch(name, 2, **rules),
}
ENVS = ["aec", "parallel", "gym", "vector"]
NO_ACTIONS = [
    -1,
    256,
    2**64,
    1.0,
    0.5,
    np.nan,
    True,
    np.True_,
    None,
    "",
    "fyl",
    b"1",
    [1],
    np.ones(1, int),
]


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize(
    ("name", "rules", "message"),
    [
        ("mision_planets", {}, "Did you mean 'mission_planets'"),
        ("mission_planets-v9", {}, "Unknown game 'mission_planets-v9'"),
        (None, {}, "Unknown game None"),
        ("mission_planets", {"max_ofers": 1}, "Did you mean 'max_offers'"),
        ("space_pirates", {"max_offers": 1}, "Unknown option 'max_offers'"),
        ("space_pirates", {"players": 1}, "players.* 2"),
        ("space_pirates", {"players": 5}, "players.* 4"),
        ("mission_planets", {"players": 7}, "players.* 6"),
        ("mission_planets", {"players": 2.0}, "players.*whole number"),
        ("mission_planets", {"players": "3"}, "players.*whole number"),
        ("mission_planets", {"players": []}, "players"),
        ("mission_planets", {"players": [2, 9]}, "players"),
        ("mission_planets", {"max_rounds": 0}, "max_rounds"),
        ("mission_planets", {"skip_forced": "no"}, "skip_forced"),
    ],
)
def test_games_and_options(kind, name, rules, message):
    with pytest.raises(pe.InvalidInput, match=message):
        MAKERS[kind](name, **rules)


@pytest.mark.parametrize("kind", ENVS)
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"reward": "point"}, "Did you mean 'points'"),
        ({"on_illegal": None}, "Choose from: raise, forfeit"),
        ({"render_mode": "rgb"}, "Did you mean 'rgb_array'"),
        ({"record_to": True}, "record_to must be the path of a folder"),
        ({"record_to": __file__}, "record_to: cannot make the folder"),
        ({"rewrad": "win"}, "Did you mean 'reward'"),
    ],
)
def test_env_settings(kind, settings, message):
    with pytest.raises(pe.InvalidInput, match=message):
        MAKERS[kind]("space_pirates", **settings)


@pytest.mark.parametrize("size", [0, -1, 2.0, "2", None, 10**13])
@pytest.mark.parametrize("make", [pe.Batch, pe.vector_env])
def test_sizes(make, size):
    with pytest.raises(pe.InvalidInput, match=r"size|num_envs|memory"):
        make("space_pirates", size)


@pytest.mark.parametrize("dtype", [bool, "words", object, 3])
def test_dtypes(dtype):
    with pytest.raises(pe.InvalidInput, match="dtype"):
        pe.env("space_pirates", dtype=dtype)


def games_of(env):
    if isinstance(env, pe.Game):
        return everything(env)
    if hasattr(env, "game") and isinstance(env.game, pe.Game):
        return everything(env.game)
    batch = env if isinstance(env, pe.Batch) else env.learner_batch.batch
    return [batch.game(slot).to_json() for slot in range(batch.size)], batch.masks.tolist()


@pytest.mark.parametrize("kind", [*ENVS, "batch"])
def test_seeds(kind):
    env = MAKERS[kind]("space_pirates")
    env.reset(seed=np.int64(1))
    before = games_of(env)
    for seed in (-1, 1.5, "1", True, [1, 2]):
        with pytest.raises(pe.InvalidInput, match="seed must be a whole number"):
            env.reset(seed=seed)
        assert games_of(env) == before
    env.reset(seed=2**200)
    assert games_of(env) != before


@pytest.mark.parametrize("name", NAMES)
def test_an_illegal_action_is_named_with_the_legal_ones(name):
    game = pe.Game(name)
    action, before = masked_action(game.observe(game.to_act)[1]), everything(game)
    for play in (game.step, lambda action: list(game.unfold(action))):
        for form in (action, game.action_names[action].upper()):
            with pytest.raises(pe.IllegalAction) as error:
                play(form)
            for named in (action, *game.legal_actions()):
                assert game.action_names[named] in str(error.value)
    assert everything(game) == before


@pytest.mark.parametrize("on_illegal", ["raise", "forfeit"])
@pytest.mark.parametrize("kind", ["aec", "parallel", "gym"])
def test_what_is_no_action_never_moves_or_forfeits(kind, on_illegal):
    env = MAKERS[kind]("mission_planets", on_illegal=on_illegal, reward="points")
    env.reset(seed=0)
    before = games_of(env)
    masked = [masked_action(env.game.observe(env.game.to_act)[1])] if on_illegal == "raise" else []
    for action in NO_ACTIONS + masked:
        with pytest.raises(pe.IllegalAction, match="may play: place:"):
            env.step(dict.fromkeys(env.agents, action) if kind == "parallel" else action)
        assert games_of(env) == before


@pytest.mark.parametrize("on_illegal", ["raise", "forfeit"])
@pytest.mark.parametrize("kind", ["vector", "batch"])
def test_one_bad_entry_moves_no_game_of_a_batch(kind, on_illegal):
    env = MAKERS[kind]("mission_planets", on_illegal=on_illegal)
    env.reset(seed=0)
    before = games_of(env)
    masks = np.array(before[1])
    good = masks.argmax(axis=1)
    cases = [
        (good[:1], "shape"),
        (good[:, None], "shape"),
        (good[0], "shape"),
        (None, "shape"),
        ([good[0], [1]], "cannot be read as an array"),
        (good.astype(float), "whole numbers"),
        (good.astype(bool), "whole numbers"),
        ([good[0], None], "whole numbers"),
        ([int(good[0]), 2**70], "whole numbers"),
        ([good[0], -1], "Game 1.*outside"),
        ([good[0], good[1] + 2**32], "Game 1.*outside"),
        (np.array([good[0], 2**64 - 1], np.uint64), "Game 1.*outside"),
    ]
    if on_illegal == "raise":
        cases.append(([good[0], masked_action(masks[1])], "Game 1.*not legal now.*may play"))
    for actions, message in cases:
        with pytest.raises(pe.IllegalAction, match=message):
            env.step(actions)
        assert games_of(env) == before
    env.step(good.astype(np.uint8))
    assert games_of(env) != before


def test_parallel_actions():
    env = pe.parallel_env("space_pirates")
    _, infos = env.reset(seed=0)
    (acting,) = (agent for agent in env.agents if infos[agent]["acting"])
    action, before = env.game.legal_actions()[0], games_of(env)
    for actions, message in [
        (action, "dict by agent"),
        ({}, f"{acting} is to act"),
        ({acting: action, "player_9": 0}, "Unknown agent 'player_9'"),
    ]:
        with pytest.raises(pe.IllegalAction, match=message):
            env.step(actions)
    assert games_of(env) == before


@pytest.mark.parametrize(
    ("kind", "calls"),
    [
        ("aec", {"step": [0], "last": [], "observe": ["player_0"], "state": [], "agent_iter": []}),
        ("parallel", {"step": [{}], "state": []}),
        ("gym", {"step": [0], "action_masks": []}),
        ("vector", {"step": [[0, 0]], "action_masks": []}),
    ],
)
def test_use_before_reset(kind, calls):
    env = MAKERS[kind]("space_pirates", render_mode="ansi")
    for method, arguments in {**calls, "render": []}.items():
        with pytest.raises(pe.NotStarted, match="reset"):
            getattr(env, method)(*arguments)
    env.close()


def test_steps_after_the_end():
    with pytest.raises(pe.GameOver):
        finished(pe.Game("space_pirates")).step(0)
    aec, parallel, gym = (MAKERS[kind]("space_pirates", max_rounds=1) for kind in ENVS[:3])
    for env, wrap in [
        (aec, int),
        (gym, int),
        (parallel, lambda a: dict.fromkeys(parallel.agents, a)),
    ]:
        env.reset(seed=0)
        while not env.game.done:
            env.step(wrap(env.game.legal_actions()[0]))
        before = games_of(env)
        with pytest.raises(pe.GameOver, match="over"):
            env.step(wrap(0))
        assert games_of(env) == before
    aec.step(None)
    aec.step(None)
    for call in (aec.last, lambda: aec.step(None)):
        with pytest.raises(pe.GameOver, match="reset"):
            call()


@pytest.mark.parametrize("seat", [-1, 2, 0.0, None, "player_0", True])
def test_seats(seat):
    game, batch = pe.Game("space_pirates"), pe.Batch("space_pirates", 2)
    for call in (
        game.view,
        game.observe,
        game.full_state,
        batch.observe,
        batch.final_observations,
        batch.states,
    ):
        with pytest.raises(pe.InvalidInput, match="seat"):
            call(seat)
    with pytest.raises(pe.InvalidInput, match="slot"):
        batch.game(seat)


def test_agents_of_an_aec_env():
    env = pe.env("space_pirates")
    env.reset(seed=0)
    for call in (env.observe, env.observation_space, env.action_space):
        with pytest.raises(pe.InvalidInput, match="Did you mean 'player_1'"):
            call("player1")


@pytest.mark.parametrize("active", [[1, 0], [True], True, [[True], [False]]])
def test_active_games(active):
    batch = pe.Batch("space_pirates", 2)
    with pytest.raises(pe.InvalidInput, match="active"):
        batch.step(batch.random_actions(), active)


class Cheat:
    def act(self, view):
        return masked_action(view.action_mask)


class BatchCheat(Cheat):
    def act_batch(self, observations, masks, seeds):
        return masks.argmin(axis=1)


@pytest.mark.parametrize("opponent", [Cheat, BatchCheat])
@pytest.mark.parametrize("kind", ["gym", "vector"])
def test_an_opponents_illegal_action_is_blamed_on_it_and_its_seat_is_never_handed_over(
    kind, opponent
):
    env = MAKERS[kind]("space_pirates", opponents=opponent, on_illegal="forfeit")
    with pytest.raises(pe.IllegalAction, match=f"{opponent.__name__!r} failed .*not legal"):
        env.reset(seed=0)
        env.step(env.action_masks().argmax(axis=-1))
    with pytest.raises(pe.NotStarted, match="opponent"):
        env.step(0 if kind == "gym" else [0, 0])


@pytest.mark.parametrize("kind", ["gym", "vector"])
def test_a_reset_recovers_from_an_interrupted_opponent(kind):
    class Interrupted(Network):
        armed = True

        def act(self, view):
            return self.act_batch(view.observation[None], view.action_mask[None], np.zeros(1))[0]

        def act_batch(self, *arguments):
            if Interrupted.armed:
                raise KeyboardInterrupt
            return super().act_batch(*arguments)

    env, untroubled = (MAKERS[kind]("space_pirates", opponents=a) for a in (Interrupted, Network))
    with pytest.raises(KeyboardInterrupt):
        env.reset(seed=0)
        env.step(env.action_masks().argmax(axis=-1))
    Interrupted.armed = False
    for each in (env, untroubled):
        each.reset(seed=0)
        each.step(each.action_masks().argmax(axis=-1))
    assert games_of(env) == games_of(untroubled)


@pytest.mark.parametrize(
    "error",
    [
        pe.MissingExtra("Drawing", "render"),
        TooManySuccessors("roll"),
        OutOfMemory("No room."),
        BadReply("empty"),
    ],
    ids=lambda error: type(error).__name__,
)
def test_an_error_reaches_another_process_whole(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


def test_one_player_count_may_be_an_array_without_axes():
    assert pe.Batch("space_pirates", 2, players=np.array(3)).players.tolist() == [3, 3]
