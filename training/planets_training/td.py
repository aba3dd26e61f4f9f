"""Self-play that learns only what positions are worth. The engine turns that into a policy."""

from typing import Any

import numpy as np
import torch

from planets_env import InvalidInput
from planets_env.kit import MAX_SEED
from planets_env.utils.memory import check_memory
from planets_training.afterstates import AfterstateRollout
from planets_training.ppo import Figures, SelfPlayPPO
from planets_training.rollouts import Columns
from planets_training.seat_network import SeatNetwork
from planets_training.self_play import SelfPlayEnv, Step
from planets_training.soap import Soap

_DEFAULTS = {"n_steps": 16, "batch_size": 2048, "gae_lambda": 0.6, "ent_coef": 0.01}
_OPEN_EVERY = 8
"""Every so many games are played with open hands, so that the network also serves as a critic."""


class SelfPlayTD(SelfPlayPPO):
    """TD(lambda) on afterstates, in the loop of `SelfPlayPPO`. `as_agent` gives its policy.

    Its policy is `"SeatNetwork"`. `gae_lambda` is lambda, and `ent_coef` is the temperature at
    which it explores, in chances to win. It runs on the CPU, and learns from wins alone.
    """

    policy_aliases = {"SeatNetwork": SeatNetwork}
    policy: SeatNetwork  # type: ignore[assignment]
    rollout_buffer: AfterstateRollout  # type: ignore[assignment]

    def __init__(self, policy: Any, env: SelfPlayEnv, **settings: Any) -> None:
        super().__init__(policy, env, **{"device": "cpu", **_DEFAULTS, **settings})

    def _setup_model(self) -> None:
        if not self.predicts_wins or self.lookahead or self.device.type != "cpu":
            raise InvalidInput(
                "An afterstate network learns on the CPU, from the reward for a win, and with no "
                "discount, shaping or lookahead."
            )
        if not issubclass(kind := self.policy_class, SeatNetwork):
            raise InvalidInput(f'The policy of a SelfPlayTD is "SeatNetwork", not {kind.__name__}.')
        check_memory(self.n_steps * self.n_envs * 300 * self.most_players, "One rollout")
        self._setup_lr_schedule()
        self.set_random_seed(self.seed)
        spaces, settings = (self.observation_space, self.action_space), self.policy_kwargs
        policy = kind(*spaces, self.ruleset, **{"optimizer_class": Soap, **settings})
        settings = {"lr": self.lr_schedule(1), **policy.optimizer_kwargs}
        policy.optimizer = policy.optimizer_class(policy.parameters(), **settings)
        self.workers.share_tensors(list(policy.parameters()))
        self.policy, self.rollout_buffer = policy, AfterstateRollout(self.n_steps, self.gae_lambda)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_player"]

    def _play(self, env: SelfPlayEnv, rollout: Any) -> Step:
        if rollout.is_empty:
            self._player = self.policy.frozen("self")
        games, slots = env.batch, np.flatnonzero(env.learning)
        answers = self._player.assess(
            games.ruleset,
            games.state_bytes,
            slots,
            players=self.most_players,
            open_hands=slots % _OPEN_EVERY == 0,
            seeds=np.random.randint(MAX_SEED, size=len(slots)),
            temperature=self.ent_coef,
            described=True,
        )
        self._player.bargain(games.ruleset, games.state_bytes, slots, answers, offers=False)
        actions = np.zeros(games.size, np.int64)
        actions[slots] = answers.actions
        step = env.play(actions)

        players, results = games.players[:, None], np.zeros((games.size, self.most_players))
        shares = (step.rewards * (players - 1) + 1) / players
        ended = (step.terminated | step.truncated)[:, None]
        results[:, : env.most_players] = shares * (ended & (np.arange(env.most_players) < players))
        rollout.add(slots, answers, step.seats, games.players, results)
        return step

    def _finish(self, env: SelfPlayEnv, rollout: Any) -> None:
        chances = self._player.win_chances(env.batch)
        rollout.finish(np.pad(chances, ((0, 0), (0, self.most_players - env.most_players))))

    def _loss(self, batch: Columns) -> Figures:
        positions, players = batch["index"].numpy(), batch["players"].numpy()
        log_chances = self.policy(self.rollout_buffer.features, positions, players)
        targets = batch["targets"].T
        errors = torch.square(log_chances.detach().exp() - targets).sum(dim=0) / batch["players"]
        return {"loss": -(log_chances * targets).sum(dim=0).mean(), "value_loss": errors.mean()}
