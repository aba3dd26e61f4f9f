"""What `SelfPlayPPO` is made of, and how it fits into Stable-Baselines3. Its loop is in ppo.py."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from inspect import signature
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor

from planets_env import InvalidInput
from planets_env.kit import Array, win_reward
from planets_env.utils.memory import check_memory
from planets_training import devices
from planets_training.critic import Critic
from planets_training.lean import LeanMlpPolicy, LeanPolicy, LegalDistribution
from planets_training.lookahead import Lookahead
from planets_training.offers import Offers
from planets_training.rollouts import SeatRollout
from planets_training.scorer import ScorerPolicy
from planets_training.self_play import SelfPlayEnv, Step
from planets_training.soap import Soap
from planets_training.workers import Workers

LEAST_TEMPERATURE = 1e-3
_DEFAULTS = {"batch_size": 1024, "n_epochs": 1, "gamma": 1.0, "learning_rate": 2e-3}
_WITH_PPO = {"n_steps": 16, "gae_lambda": 0.8, "ent_coef": 0.005}
_WITH_LOOKAHEAD = {"n_steps": 4, "gae_lambda": 0.5, "ent_coef": 0.03, "vf_coef": 0.02}


class SelfPlaySetup(MaskablePPO):
    """The base of `SelfPlayPPO`.

    Attributes:
        temperature: With lookahead, what the policy's scores are in units of.
        critic_only: With lookahead, leave the policy as it is while the critic catches up.
    """

    policy_aliases = {"MlpPolicy": LeanMlpPolicy, "ScorerPolicy": ScorerPolicy}
    rollout_buffer: SeatRollout | Lookahead  # type: ignore[assignment]

    def __init__(
        self,
        policy: str | type[MaskableActorCriticPolicy],
        env: SelfPlayEnv,
        *args: Any,
        lookahead: bool = False,
        critic_arch: Sequence[int] = (64, 32),
        sharpness: float = 1.0,
        pull: float = 1.0,
        lead: float = 0.0,
        distributed: bool | Workers = False,
        **settings: Any,
    ) -> None:
        if "rollout_buffer_class" in settings or "rollout_buffer_kwargs" in settings:
            raise InvalidInput("SelfPlayPPO keeps its own rollouts, and takes no rollout buffer.")
        self.lookahead, self.critic_arch, self.lead = lookahead, tuple(critic_arch), lead
        if not isinstance(distributed, Workers):
            distributed = Workers.joined() if distributed else Workers()
        self.workers, self.critic_only = distributed, False
        self.sharpness, self.pull, self.temperature = sharpness, pull * lookahead, 0.0
        if env is not None:  # `load` may come without one, and restores these.
            _check_kind(env)
            self.ruleset, self.most_players = env.ruleset, env.most_players
            self._pays_wins = env.reward == "win" and env.ruleset.engine.rules.payoff is win_reward
            self._pays_wins &= not env.decision_cost
        defaults: dict[str, Any] = _DEFAULTS | (_WITH_LOOKAHEAD if lookahead else _WITH_PPO)
        for name in list(signature(MaskablePPO).parameters)[2 : 2 + len(args)]:
            defaults.pop(name, None)
        super().__init__(policy, env, *args, **defaults | settings)

    def _setup_model(self) -> None:
        ruleset, given = self.ruleset, self.policy_kwargs
        if self.lead and "points" not in ruleset.observation.slices:
            raise InvalidInput(f"A lead needs points, which {ruleset.id} does not observe.")
        views = 8 * self.most_players * ruleset.observation.size * self.lookahead
        row = ruleset.observation.size + 9 * ruleset.action_count + views
        check_memory((self.n_steps + self.most_players) * self.n_envs * row, "One rollout")

        described = issubclass(self.policy_class, ScorerPolicy)
        own = {"ruleset": ruleset} if described else {}
        self.policy_kwargs = own | ({"optimizer_class": Soap} if self.lookahead else {}) | given
        super()._setup_model()
        self.policy_kwargs = given
        self._high = self._tensor(ruleset.observation.high.astype(np.float32))
        self.rollout_buffer = self._make_rollout()
        for optimizer in self._optimizers():
            self.workers.share_tensors(optimizer.param_groups[0]["params"])
        if self.pull:
            self.slow_policy = deepcopy(self.policy)

    def _make_rollout(self) -> Any:
        """What keeps the decisions. With lookahead, this also makes the critic."""
        discounts = self.gamma, self.gae_lambda
        if not self.lookahead:
            return SeatRollout(self.n_steps, self.most_players, *discounts)
        if not isinstance(getattr(self.policy, "action_net", None), torch.nn.Linear):
            raise InvalidInput("With lookahead, a policy's action_net must be a linear layer.")
        described = issubclass(self.policy_class, ScorerPolicy)
        shape = self.most_players, self.critic_arch
        self.critic = Critic(self.ruleset, *shape, described, self.predicts_wins).to(self.device)
        settings = {"lr": self.lr_schedule(1), **self.policy.optimizer_kwargs}
        self.critic_optimizer = self.policy.optimizer_class(self.critic.parameters(), **settings)
        offers = Offers(self.ruleset, self.assess, self.device)
        return Lookahead(self.critic, offers, self.n_steps, *discounts, self.sharpness)

    @property
    def predicts_wins(self) -> bool:
        """Whether the policy's values are the reward for the result, and nothing else."""
        return self._pays_wins and self.gamma == 1 and (self.lookahead or not self.lead)

    def set_random_seed(self, seed: int | None = None) -> None:
        super().set_random_seed(None if seed is None else (seed + self.workers.rank) % 2**32)

    def _setup_learn(self, total_timesteps: int, *args: Any, **settings: Any) -> Any:
        before = self._last_obs
        ready = super()._setup_learn(total_timesteps, *args, **settings)
        if self._last_obs is not before:  # The games were reset.
            self.rollout_buffer.clear()
        return ready

    def _check_env(self, env: VecEnv, use_masking: bool) -> None:
        if not use_masking:
            raise InvalidInput("SelfPlayPPO always masks illegal actions.")
        if _check_kind(env).most_players > self.most_players:
            raise InvalidInput(f"The model was made for up to {self.most_players} players.")

    def _optimizers(self) -> list[torch.optim.Optimizer]:
        return [self.policy.optimizer, *([self.critic_optimizer] if self.lookahead else [])]

    def _get_torch_save_params(self) -> tuple[list[str], list[str]]:
        states, tensors = super()._get_torch_save_params()
        states += ["critic", "critic_optimizer"] * self.lookahead
        return states + ["slow_policy"] * bool(self.pull), tensors

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "workers", "_high"]

    def _follow_temperature(self) -> None:
        """Rescale the scores as `ent_coef` changes, so that the values behind them stay."""
        if self.lookahead and self.temperature != (now := max(self.ent_coef, LEAST_TEMPERATURE)):
            self._scale_scores((self.temperature or now) / now)
            self.temperature = now

    def _scale_scores(self, factor: float) -> None:
        for weights in self.policy.action_net.parameters():
            weights.data = weights.data * factor

    @contextmanager
    def at_temperature(self, temperature: float) -> Iterator[None]:
        """With lookahead, have the policy play at another temperature within a `with` block.

        Training needs one that explores. A lower one then plays better.
        """
        if not self.temperature:  # It has no lookahead, or has not learned yet.
            yield
            return
        kept = [(weights, weights.data) for weights in self.policy.action_net.parameters()]
        self._scale_scores(self.temperature / max(temperature, LEAST_TEMPERATURE))
        try:
            yield
        finally:
            for weights, data in kept:
                weights.data = data

    def potential(self, observations: Tensor) -> Tensor:
        """What the lead in each `int8` observation is taken to be worth. Values add to it."""
        if not self.lead or self.lookahead:
            return torch.zeros(len(observations), device=self.device)
        points = observations[:, self.ruleset.observation.slices["points"]].float()
        return self.lead * (points[:, 0] - points[:, 1:].amax(dim=1))

    def _inputs(self, observations: Tensor) -> Tensor:
        """`int8` observations as the policy takes them. The scorer reads them as they are."""
        return observations if type(self.policy) is ScorerPolicy else observations / self._high

    def _action_masks(self, env: SelfPlayEnv) -> Any:
        """`env.action_masks()`, or a tensor of them that has not left the env's GPU."""
        if env.batch.device == "cpu":
            return env.action_masks()
        masks = self._tensor(env.batch.masks) != 0
        slots, actions = map(self._tensor, env.opponents_actions())
        masks[slots] = False
        masks[slots, actions] = True
        return masks

    def _values(self, observations: Array) -> Tensor:
        seen = self._tensor(observations)
        return self.policy.predict_values(self._inputs(seen)).flatten() + self.potential(seen)

    def assess(
        self, observations: Tensor, masks: Any, slow: bool = False
    ) -> tuple[LegalDistribution, Tensor]:
        """The distribution over the legal actions and the values, for `int8` observations."""
        policy, inputs = self.slow_policy if slow else self.policy, self._inputs(observations)
        if isinstance(policy, LeanPolicy):
            return policy.assess(inputs, masks)
        dense: Any = policy.get_distribution(inputs, masks)
        rows, actions = self._tensor(masks).nonzero(as_tuple=True)
        scores = dense.distribution.logits[rows, actions]
        return LegalDistribution(scores, rows, actions, len(inputs)), policy.predict_values(inputs)

    def _infos(self, env: SelfPlayEnv, step: Step) -> list[dict[str, Any]]:
        """Infos for callbacks, as a `VecMonitor` gives them. The logger gets the episodes too."""
        infos: list[dict[str, Any]] = [{} for _ in range(env.num_envs)]
        ended = np.flatnonzero(step.terminated | step.truncated).tolist()
        for slot, episode in zip(ended, env.episodes, strict=True):
            infos[slot] = {"episode": episode, "TimeLimit.truncated": bool(step.truncated[slot])}
        if self.ep_info_buffer is not None:
            self.ep_info_buffer.extend(env.episodes)
        return infos

    def _scheduled(self, schedule: Any) -> float:
        return float(schedule(self._current_progress_remaining))

    def _tensor(self, array: Any) -> Tensor:
        return devices.as_tensor(array, self.device)


def _check_kind(env: Any) -> SelfPlayEnv:
    if not isinstance(env, SelfPlayEnv):
        raise InvalidInput(
            f"SelfPlayPPO needs a self_play_env without wrappers, not a {type(env).__name__}. Give "
            "that env a reward function, or the policy a features extractor."
        )
    return env
