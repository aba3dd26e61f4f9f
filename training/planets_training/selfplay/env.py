"""Games in which the learner decides for every seat, or for all that a league leaves to it."""

from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import numpy as np
from gymnasium.spaces import Discrete

from planets_env import Batch, InvalidInput, Opponents, Ruleset
from planets_env.envs.seating import list_opponents, take_seats
from planets_env.envs.settings import check_keywords
from planets_env.envs.spaces import scaled_space
from planets_env.kit import Array, derive, win_reward
from planets_env.players.batch_seats import BatchSeats
from planets_env.players.player import make_players
from planets_env.utils.checks import real
from planets_training.vec.slots import SharedSlots

LEARNER = -1
"""In `seating.seated`: a seat that the learner plays."""
_OWN_KEYWORDS = "opponent_share", "decision_cost", "history", "seed", "threads", "device"


class Step(NamedTuple):
    """One decision in each of some games, and what came of it.

    Attributes:
        observations: What the deciding seats saw, as `int8`, on the env's device.
        rewards: What each seat got, as `(games, players)`.
    """

    observations: Array
    seats: Array
    actions: Array
    rewards: Array
    terminated: Array
    truncated: Array


Reward = Callable[[Step], Array]
"""Makes rewards of the shape of `step.rewards` from a step with the game's own."""


def pays_wins(ruleset: Ruleset, reward: str | Reward, decision_cost: float) -> bool:
    return reward == "win" and ruleset.engine.rules.payoff is win_reward and not decision_cost


class SelfPlayEnv(SharedSlots):
    """Each step plays one decision in every game, whichever seat it belongs to.

    Where an opponent is to act, the mask holds only the action that it has chosen.

    Args:
        name: The game.
        num_envs: How many games run side by side.
        opponents: Agents for some of the seats. One seat of each game is always the learner's.
        opponent_share: How likely each other seat is to go to one of them.
        reward: `"win"`, `"points"`, `"lead"`, or a function from a `Step` to each seat's reward.
        decision_cost: What a seat pays for each of its decisions.
        history: How many events `batch.history` gives each deciding seat.
        **settings: `seed`, `threads`, `device` and the game's options, as for `Batch`.

    Attributes:
        batch: The games. Its `observations` and `to_act` describe the next decisions.
        pays_wins: Whether the only reward is that for the result.
        seating: Who has each seat.
        first_seats: A seat of each game that is the learner's.
        seat_probabilities: How likely the learner, and then each opponent, is to get a seat.
        record: For each opponent, the games that it met the learner in, and those that this lost.
        episodes: The return of one learning seat and the length, of each game that just ended.
    """

    def __init__(
        self,
        name: str,
        num_envs: int,
        opponents: Opponents = (),
        *,
        opponent_share: float = 0.5,
        reward: str | Reward = "win",
        decision_cost: float = 0.0,
        history: int = 0,
        **settings: Any,
    ) -> None:
        check_keywords(name, settings, "opponents", *_OWN_KEYWORDS)
        opponent_share = real("opponent_share", opponent_share, 0, 1)
        decision_cost = real("decision_cost", decision_cost)
        self.reward, self.decision_cost = reward, decision_cost
        own_reward = "win" if callable(reward) else reward
        self.batch = batch = Batch(name, num_envs, reward=own_reward, history=history, **settings)
        self.ruleset, self.most_players = batch.ruleset, int(batch.players.max())
        self.pays_wins = pays_wins(self.ruleset, reward, decision_cost)

        self.seating = BatchSeats(batch)
        sources = [] if opponents in ((), []) else list_opponents(opponents)
        for player in make_players(sources, *batch.rulesets):
            self.seating.add_player(player)
        shares = [opponent_share / len(sources) for _ in sources]
        self.seat_probabilities = np.array([1 - opponent_share if sources else 1, *shares], float)
        self.record = np.zeros((len(sources), 2))
        self.episodes: list[dict[str, float]] = []
        self.first_seats, self._lengths = np.zeros((2, batch.size), np.int64)
        self._returns = np.zeros(batch.size)
        self._forced: tuple[Array, Array] | None = None

        self.render_mode = None
        spaces = scaled_space(batch.ruleset.observation), Discrete(batch.ruleset.action_count)
        super().__init__(batch.size, *spaces)
        self._seeds[0] = batch.seed

    def reset(self) -> Array:
        """Start all games anew, from the seed last given to `seed` if there is one."""
        seed = self._seeds[0]
        self.batch.reset(derive(self.batch.seed, 0) if seed is None else seed)
        self._reset_seeds()
        self._forced = None
        self._seat(np.arange(self.num_envs))
        return self.scaled_observations()

    def scaled_observations(self) -> Array:
        """What the seat to act sees in each game, as new floats on the host."""
        return self.ruleset.observation.scaled(np.asarray(self.batch.observations))

    @property
    def learning(self) -> Array:
        """In which games the next decision is the learner's."""
        own: Array = self.seating.seated[np.arange(self.num_envs), self.batch.to_act] == LEARNER
        return own

    def opponents_actions(self) -> tuple[Array, Array]:
        """The games in which an opponent is to act, and what it has chosen in each."""
        if self._forced is None:
            slots = np.flatnonzero(~self.learning if self.seating.players else [])
            self._forced = slots, self.seating.choose(slots) if len(slots) else slots
        return self._forced

    def action_masks(self) -> Array:
        """What may be played in each game, as new booleans."""
        masks: Array = self.batch.masks != 0
        slots, actions = self.opponents_actions()
        masks[slots] = False
        masks[slots, actions] = True
        return masks

    def play(self, actions: Array) -> Step:
        """Play an action in each game. One that ends restarts, and `batch` keeps its last state."""
        batch = self.batch
        if self.seating.players:
            slots, chosen = self.opponents_actions()
            forced = np.zeros(self.num_envs, np.int64)
            forced[slots] = chosen
            actions = np.where(self.learning, actions, forced)
        observations, seats = batch.observations.copy(), np.array(batch.to_act)
        self.seating.play(actions)
        self._forced = None
        step = self.step_of(batch, observations, seats, actions)

        self._returns += step.rewards[np.arange(self.num_envs), self.first_seats]
        self._lengths += 1
        ended = np.flatnonzero(step.terminated | step.truncated)
        totals = zip(self._returns[ended].tolist(), self._lengths[ended].tolist(), strict=True)
        self.episodes = [{"r": earned, "l": length} for earned, length in totals]
        if len(ended):
            self._keep_record(ended)
            self._seat(ended)
        return step

    def infos(self, step: Step) -> list[dict[str, Any]]:
        """Those that a `VecMonitor` would give for the step that was just played."""
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        ended = np.flatnonzero(step.terminated | step.truncated).tolist()
        for slot, episode in zip(ended, self.episodes, strict=True):
            infos[slot] = {"episode": episode, "TimeLimit.truncated": bool(step.truncated[slot])}
        return infos

    def step_of(self, games: Batch, observations: Array, seats: Array, actions: Array) -> Step:
        """The step that a batch has just made, with this env's rewards."""
        results = map(np.array, (games.rewards, games.terminated, games.truncated))
        step = Step(observations, seats, actions, *results)
        if callable(self.reward):
            rewards = np.array(self.reward(step), np.float32)
            if rewards.shape != step.rewards.shape or not np.isfinite(rewards).all():
                raise InvalidInput(
                    f"The reward function must give finite numbers in the shape "
                    f"{step.rewards.shape}. It gave the shape {rewards.shape}."
                )
            step = step._replace(rewards=rewards)
        if self.decision_cost:
            step.rewards[np.arange(len(seats)), seats] -= self.decision_cost
        return step

    def _keep_record(self, ended: Array) -> None:
        batch = self.batch
        pays = batch.rewards[ended]
        pays[np.arange(self.most_players) >= batch.players[ended, None]] = -np.inf
        best = (pays == pays.max(axis=1, keepdims=True)) & batch.terminated[ended, None]
        seated = self.seating.seated[ended, : self.most_players]
        lost = 1 - (best & (seated == LEARNER)).sum(axis=1) / np.maximum(best.sum(axis=1), 1)
        for opponent, record in enumerate(self.record):
            met = (seated == opponent).any(axis=1)
            record += met.sum(), lost[met].sum()

    def _seat(self, slots: Array) -> None:
        self._returns[slots] = self._lengths[slots] = 0
        if self.seating.players:
            self.first_seats[slots] = take_seats(self.seating, slots, self.seat_probabilities)

    def step_async(self, actions: Array) -> NoReturn:
        """Refuse, since a trainer that calls this would take all seats of a game for one."""
        self.step_wait()

    def step_wait(self) -> NoReturn:
        raise InvalidInput(
            "A slot of a self_play_env holds several seats' decisions. Train with SelfPlayPPO, or "
            "call play() and fill a SeatRollout. For other trainers and to evaluate, use vec_env."
        )

    def close(self) -> None:
        pass


def self_play_env(name: str, num_envs: int, opponents: Opponents = (), **rules: Any) -> SelfPlayEnv:
    """The env of a `SelfPlayAlgorithm`. It takes the arguments of `SelfPlayEnv`."""
    return SelfPlayEnv(name, num_envs, opponents, **rules)
