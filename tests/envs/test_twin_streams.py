"""All that an env gives seat 0, step after step, is the same whichever card its rival hides.

The rival never uses that card. With one of the two it has a choice, and with the other it has none.
"""

import pickle

import numpy as np
import pytest

import planets_env as pe

ROUNDS = {"max_rounds": 4}
OFFER = ["decline", "propose", "want:fuel", "give:ice"]
TRADE = {"rolled": True, "hands": {0: ["ice"], 1: ["fuel"]}}
BATTLE = {
    "ships": {1: "p1"},
    "hands": {1: ["bang"]},
    "turn_dice": ["red"],
    "dice": [3, 3],  # A draw, so that nothing is stolen.
    "treasures": {"p20": "plain"},
}
OTHER_CARD = {"hands": {0: ["ice"], 1: ["meteorite"]}}
OTHER_TREASURE = {"hands": {1: ["plain"]}, "treasures": {"p20": "bang"}}
TWINS = {
    "mission_planets": (TRADE, OTHER_CARD, {}),
    "mission_planets-v1": (TRADE, OTHER_CARD, {"counters": False}),
    "space_pirates_advanced": (BATTLE, OTHER_TREASURE, {}),
}


class Script:
    """Seat 0 makes offers or attacks. Both decline, hold and end their turns."""

    def act(self, view):
        names = [view.action_names[action] for action in view.legal_actions()]
        wishes = [*(OFFER if view.seat == 0 else ["decline"]), "hold", "end_turn", "wait"]
        flights = [name for name in names if name.startswith("fly")]
        return next(name for name in [*wishes, *flights, *names] if name in names)


def choice(game):
    return game.action_id(Script().act(game.view(game.to_act)))


def game_at(env, name, position):
    """A position under an env's own options. Both seats have been asked before."""
    game = pe.Game.from_position(name, position, **env.ruleset.rules)
    game._state.asked = 0b11
    return game


def aec_stream(name, position, rules):
    env = pe.env(name, history=16, reward="points", **rules)
    env.reset(seed=0)
    env._episodes._game, env.agent_selection = game_at(env, name, position), "player_0"
    for agent in env.agent_iter():
        if agent == "player_0":
            yield env.last()
        env.step(None if env.game.done else choice(env.game))


def parallel_stream(name, position, rules):
    env = pe.parallel_env(name, history=16, reward="points", **rules)
    env.reset(seed=0)
    env._aec._episodes._game, env._aec.agent_selection = game_at(env, name, position), "player_0"
    while env.agents:
        results = env.step({f"player_{env.game.to_act}": choice(env.game)})
        yield [each["player_0"] for each in results]


def in_seat_0(env, seats):
    seed = 0
    while env.reset(seed=seed) and np.any(seats()):
        seed += 1


def gym_stream(name, position, rules):
    env = pe.gym_env(name, Script, reward="points", render_mode="ansi", **rules)
    in_seat_0(env, lambda: env.seat)
    env._episodes._game = game_at(env, name, position)
    while not env.game.done:
        yield env.step(choice(env.game)), env.render()


def vector_stream(name, position, rules):
    env = pe.vector_env(name, 1, Script, reward="points", autoreset_mode="NextStep", **rules)
    in_seat_0(env, lambda: env.learner_batch.seats)
    env.learner_batch.put(0, game_at(env, name, position))
    over = False
    while not over:
        yield (results := env.step([choice(env.learner_batch.game(0))]))
        over = results[2][0] or results[3][0]


def streams(stream, name, **settings):
    position, change, rules = TWINS[name]
    twin = position | change
    rules = ROUNDS | rules | settings
    return [[*map(pickle.dumps, stream(name, each, rules))] for each in (position, twin)]


@pytest.mark.parametrize("name", TWINS)
@pytest.mark.parametrize("stream", [aec_stream, parallel_stream, gym_stream, vector_stream])
def test_a_seat_gets_the_same_stream(stream, name):
    first, second = streams(stream, name)
    assert len(first) > 1 and first == second


@pytest.mark.parametrize("name", TWINS)
def test_skipping_forced_decisions_would_show_in_the_parallel_env(name):
    first, second = streams(parallel_stream, name, skip_forced=True)
    assert len(first) > len(second)


def parallel_steps(names):
    """What seat 2 gets while the others play some actions, each for as long as it is repeated."""
    name, position = "mission_planets-v1", {**TRADE, "hands": {0: ["ice"] * 3, 1: ["fuel"] * 3}}
    env = pe.parallel_env(name, players=3, history=16)
    env.reset(seed=0)
    env._aec._episodes._game, env._aec.agent_selection = game_at(env, name, position), "player_0"
    for action in names:
        before, actor = env.game.to_json(), f"player_{env.game.to_act}"
        while env.game.to_json() == before:
            results = env.step({actor: action})
            yield pickle.dumps([each["player_2"] for each in results])
            mask = results[0][actor]["action_mask"]
            assert env.game.to_json() != before or [*mask.nonzero()[0]] == [
                env.game.action_id(action)
            ]


@pytest.mark.parametrize(
    ("opening", "short", "long"),
    [
        ([], ["give:ice", "cancel"], [*["give:ice", "want:fuel"] * 3, "cancel"]),
        (
            ["give:ice", "propose"],
            ["decline"],
            ["counter", *["give:fuel", "want:ice"] * 3, "cancel"],
        ),
        (["give:ice", "propose"], ["decline"], ["counter", "give:fuel", "cancel"]),
    ],
)
def test_the_number_of_parallel_steps_shows_nothing_of_a_dropped_draft(opening, short, long):
    first, second = ([*parallel_steps([*opening, *ending])] for ending in (short, long))
    assert len(first) >= len(opening) + len(long) and first == second
