"""Advantages and returns, against slow and plain computations."""

from collections import defaultdict

import numpy as np
import pytest
import torch
from training_tools import tiny

from planets_training import SeatRollout, SelfPlayPPO, self_play_env
from planets_training.run.learner import Learner

GAMMA, LAMBDA = 0.9, 0.7


def random_steps(counts, length, random):
    """Games with any order of seats, rewards for all of them, and both kinds of ending."""
    present = np.arange(max(counts)) < np.array(counts)[:, None]
    for step in range(length):
        ending = random.choice(3, len(counts), p=[0.86, 0.07, 0.07])
        numbers = random.normal(size=(2, *present.shape)).astype(np.float32) * present
        yield {
            "seats": random.integers(counts),
            "values": random.normal(size=len(counts)).astype(np.float32),
            "rewards": numbers[0],
            "ended": ending > 0,
            "final_values": numbers[1] * (ending == 2)[:, None],
            "learning": random.random(len(counts)) < 0.8,
            "names": step * len(counts) + np.arange(len(counts)),
        }


def plain_advantage(steps, start, game, stop):
    """Follow one seat from one decision. None if it has not decided again by `stop`."""
    seat, earned, value = steps[start]["seats"][game], 0.0, steps[start]["values"][game]
    for now in range(start, stop):
        earned += steps[now]["rewards"][game, seat]
        if steps[now]["ended"][game]:
            return earned + GAMMA * steps[now]["final_values"][game, seat] - value
        if steps[now + 1]["seats"][game] == seat:
            later = plain_advantage(steps, now + 1, game, stop) or 0
            return earned + GAMMA * (steps[now + 1]["values"][game] + LAMBDA * later) - value
    return None


@pytest.mark.parametrize("counts", [[2] * 4, [3] * 4, [6] * 4, [2, 3, 4, 5, 6]])
@pytest.mark.parametrize("n_steps", [1, 7])
def test_each_decision_is_learned_once_with_its_seats_advantage(counts, n_steps):
    steps = list(random_steps(counts, 43, np.random.default_rng(n_steps)))
    rollout, learned = SeatRollout(n_steps, max(counts), GAMMA, LAMBDA), set()
    for stop in range(n_steps, len(steps), n_steps):
        for step in steps[stop - n_steps : stop]:
            rollout.add(**{name: torch.tensor(array) for name, array in step.items()})
        rollout.finish(torch.tensor(steps[stop]["seats"]), torch.tensor(steps[stop]["values"]))
        expected = {
            name: advantage
            for start, step in enumerate(steps[:stop])
            for game, name in enumerate(step["names"].tolist())
            if step["learning"][game] and name not in learned
            if (advantage := plain_advantage(steps, start, game, stop)) is not None
        }
        found = []
        for batch in rollout.batches(2):
            assert torch.allclose(batch["returns"], batch["advantages"] + batch["values"])
            found += zip(batch["names"].tolist(), batch["advantages"].tolist(), strict=True)
        assert len(found) == len(expected)
        assert dict(found) == pytest.approx(expected, abs=1e-5)
        learned |= expected.keys()
    assert len(learned) > 100


def test_every_seat_of_real_games_gets_its_result_or_its_last_value():
    """With lambda 1, a return is the game's result, or the value of the seat's last view."""
    rules = {"players": [2, 3, 4], "max_rounds": 9, "board": "small"}
    env = self_play_env("space_pirates_advanced", 12, **rules)
    model = SelfPlayPPO("MlpPolicy", env, n_steps=120, gae_lambda=1, seed=0)
    model.train, waiting, expected, endings = lambda: None, defaultdict(list), {}, set()

    def follow(seen, _):
        step, row = seen["step"], model.rollout_buffer._filled - 1
        for game, seat in enumerate(step.seats):
            waiting[game].append((row, seat))
            for at, who in waiting.pop(game) if seen["dones"][game] else ():
                final = env.batch.final_game(game).view(who).observation
                last = model.policy.predict_values(
                    torch.tensor(env.ruleset.observation.scaled(final))[None]
                )
                expected[at, game] = (
                    last.item() if step.truncated[game] else step.rewards[game, who]
                )
                endings.add(bool(step.truncated[game]))
        return True

    model.learn(1, follow)
    returns = model.rollout_buffer.columns["returns"]
    assert {key: returns[key].item() for key in expected} == pytest.approx(expected, abs=1e-4)
    assert endings == {False, True}


def test_lookahead_values_each_action_as_single_games_do(monkeypatch):
    monkeypatch.setattr("planets_training.selfplay.lookahead_rollout._TRIED_ABOVE", 1e-3)
    rules = {"players": [2, 3, 4], "max_rounds": 4, "board": "small"}
    settings = {"gamma": GAMMA, "gae_lambda": LAMBDA, "n_steps": 24, "play_temperature": None}
    changes = {"network": {"kind": "mlp"}, "shaping": {"decision_cost": 0.1}, "num_envs": 3}
    learner = Learner(tiny("space_pirates", rules=rules, learner=settings, **changes))
    model, env, scaled = learner.model, learner.env, learner.env.ruleset.observation.scaled
    torch.nn.init.normal_(model.critic.layers[-1].weight)
    model.train, games, played, play = lambda: None, [], [], env.play

    def watched(actions):
        games.append([env.batch.game(slot) for slot in range(3)])
        played.append(actions)
        return play(actions)

    def value(game, first):
        order = [(first + steps) % game.players for steps in range(game.players)]
        views = torch.zeros(1, 4, env.ruleset.observation.size)
        for place, seat in enumerate(order):
            views[0, place] = torch.tensor(scaled(game.view(seat).observation))
        return (
            model.critic(views, torch.tensor([game.players]))[0].detach().numpy()[np.argsort(order)]
        )

    def outcome(game, action):
        mover, after = game.to_act, game.clone()
        after.step(action)
        own, first = np.arange(game.players) == mover, mover if after.done else after.to_act
        later = value(after, first) * (not after.done or after.truncated)
        rewards = np.array(after.rewards) * after.done - 0.1 * own
        return rewards + np.where(own, GAMMA, 1) * later, later, after.done

    env.play = watched
    model.collect_rollouts()
    columns, policy, endings = model.rollout_buffer.columns, learner.agent(), 0
    for slot in range(3):
        following = None
        for step in reversed(range(24)):
            game = games[step][slot]
            mover, shares = game.to_act, policy.preferences(game.view(game.to_act))
            values = {action: outcome(game, action)[0] for action in shares}
            found = {
                action: columns["action_values"][step, slot, action].item() for action in shares
            }
            assert found == pytest.approx({a: v[mover] for a, v in values.items()}, abs=1e-4)
            _, later, done = outcome(game, played[step][slot])
            sharp = {action: share**3 for action, share in shares.items()}
            returns = sum(sharp[a] * values[a] for a in shares) / sum(sharp.values())
            if following is not None and not done:
                discounts = np.where(np.arange(game.players) == mover, GAMMA, 1)
                returns = returns + discounts * LAMBDA * (following - later)
            found = columns["returns"][step, slot, : game.players].numpy()
            assert found == pytest.approx(np.roll(returns, -mover), abs=1e-4)
            following, endings = returns, endings + done
    assert endings >= 2
