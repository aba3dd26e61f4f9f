"""Proximal policy optimization (Schulman and others, 2017), in which every seat learns."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from pydantic import StrictBool
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

from planets_env import AgentSource, InvalidInput, Ruleset
from planets_env.kit import Array
from planets_training.algorithms.base import Collected, Metrics, SelfPlayAlgorithm
from planets_training.algorithms.imitation import imitate
from planets_training.algorithms.settings import TUNED, Amount, Positive, Settings, Share, WarmStart
from planets_training.networks.choice import Network, PolicyChoice, choose_recurrent
from planets_training.networks.recurrent import GruNetwork, RecurrentNetwork
from planets_training.selfplay.env import Step
from planets_training.selfplay.policy_rollouts import PolicyRollout, RecurrentRollout
from planets_training.selfplay.rollouts import Columns


class PpoSettings(Settings):
    """As in MaskablePPO, but for `lead`: the potential of each point by which a seat leads."""

    constant = (*Settings.constant, "lead")

    gamma: Share = 1.0
    gae_lambda: Share = 0.8
    clip_range: Positive = 0.2
    clip_range_vf: Positive | None = None
    normalize_advantage: StrictBool = True
    ent_coef: Amount = 0.005
    final_ent_coef: Amount | None = None
    vf_coef: Amount = 0.5
    target_kl: Positive | None = None
    lead: Amount = 0.0


class SelfPlayPPO(SelfPlayAlgorithm):
    """MaskablePPO's loss on trajectories that each follow one seat.

    Its policy is `"MlpPolicy"`, `"ScorerPolicy"` or any `MaskableActorCriticPolicy`. For memory it
    is `"GruPolicy"` or any `RecurrentNetwork`, which also reads the events of the env's `history`.
    """

    Settings = PpoSettings
    policy_aliases = {**SelfPlayAlgorithm.policy_aliases, "GruPolicy": GruNetwork}
    tuned = TUNED / "ppo"
    settings: PpoSettings
    rollout_buffer: PolicyRollout

    @classmethod
    def choose_policy(cls, network: Network, ruleset: Ruleset) -> PolicyChoice:
        return choose_recurrent(network) or super().choose_policy(network, ruleset)

    @classmethod
    def _check_setting_names(cls, names: Any) -> None:
        if "lookahead" in names:
            raise InvalidInput("Lookahead is an algorithm of its own: use SelfPlayLookahead.")
        super()._check_setting_names(names)

    def build(self) -> None:
        if vars(self).get("lookahead"):
            raise InvalidInput("This model learned by lookahead. Load it as a SelfPlayLookahead.")
        if not isinstance(self.policy, MaskableActorCriticPolicy | RecurrentNetwork):
            raise InvalidInput(f"PPO cannot train a {type(self.policy).__name__}.")
        if self.settings.lead and "points" not in self.ruleset.observation.slices:
            raise InvalidInput(f"A lead needs points, which {self.ruleset.id} does not observe.")

    def make_rollout(self) -> PolicyRollout:
        self.check_rollout_memory(self.ruleset.observation.size + 9 * self.ruleset.action_count)
        settings = self.settings
        shape = settings.n_steps, self.most_players, settings.gamma, settings.gae_lambda
        if isinstance(self.policy, RecurrentNetwork):
            if self.env is not None:
                self.policy.history_rows.fill_(self.env.batch.history.shape[1])
            return RecurrentRollout(self.n_envs, self.policy, self.inputs, *shape)
        return PolicyRollout(self.policy, self.inputs, *shape)

    @property
    def predicts_wins(self) -> bool:
        return self.pays_wins and self.settings.gamma == 1 and not self.settings.lead

    def collect(self) -> Collected:
        observations, masks = self.observations(), self.action_masks()
        learning, rollout = self.tensor(self.env.learning), self.rollout_buffer
        context = rollout.context(self.env.batch)
        actions, values, log_probs = rollout.act(observations, masks, context)
        step = self.env.play(actions.cpu().numpy())
        potentials = self.potentials(observations)
        values = values.flatten() + potentials
        rollout.add(
            values=values,
            rewards=self.tensor(step.rewards),
            ended=self.tensor(step.terminated | step.truncated),
            final_values=self._final_values(step),
            learning=learning,
            observations=observations,
            masks=masks,
            actions=actions,
            log_probs=log_probs,
            potentials=potentials,
            **{"seats": self.tensor(step.seats), **context},
        )
        return Collected(step, lambda: (values, log_probs))

    def finish_rollout(self) -> None:
        games, rollout = self.env.batch, self.rollout_buffer
        values = self._values(games.observations, rollout.context(games))
        rollout.finish(self.tensor(games.to_act), values)
        self.logger.record("train/explained_variance", rollout.explained_variance())

    def loss(self, batch: Columns) -> Metrics:
        settings = self.settings
        values, log_probs, entropy = self.rollout_buffer.evaluate(batch)
        advantages = batch["advantages"]
        if settings.normalize_advantage and len(advantages) > 1:
            deviation, mean = torch.std_mean(advantages)
            advantages = (advantages - mean) / (deviation + 1e-8)

        log_ratio = log_probs - batch["log_probs"]
        ratio = log_ratio.exp()
        clipped_ratio = ratio.clamp(1 - settings.clip_range, 1 + settings.clip_range)
        policy_loss = -torch.minimum(ratio * advantages, clipped_ratio * advantages).mean()

        values = values.flatten() + batch["potentials"]
        if (reach := settings.clip_range_vf) is not None:
            values = batch["values"] + (values - batch["values"]).clamp(-reach, reach)
        value_loss = torch.nn.functional.mse_loss(values, batch["returns"])
        entropy_loss = log_probs.mean() if entropy is None else -entropy.mean()
        return {
            "loss": policy_loss + settings.ent_coef * entropy_loss + settings.vf_coef * value_loss,
            "policy_gradient_loss": policy_loss,
            "value_loss": value_loss,
            "entropy_loss": entropy_loss,
            "approx_kl": (ratio.detach() - 1 - log_ratio.detach()).mean(),
            "clip_fraction": (ratio != clipped_ratio).float().mean(),
        }

    def ends_update(self, metrics: Metrics) -> bool:
        if self.settings.target_kl is None:
            return False
        own = metrics["approx_kl"].item() if metrics else 0.0
        (total,) = self.workers.total(own)
        return total / self.workers.count > 1.5 * self.settings.target_kl

    @classmethod
    def check_warm_start(cls, agent: Any, settings: WarmStart, network: Network) -> None:
        """Imitation shuffles the decisions, so it cannot train a memory."""
        if choose_recurrent(network):
            raise InvalidInput("warm_start: a recurrent network imitates nobody.")

    def warm_start(
        self, agent: AgentSource, settings: WarmStart, rulesets: Sequence[Ruleset], seed: int
    ) -> Iterator[int]:
        """Imitate an agent, yielding how many more decisions were learned from."""
        return imitate(self, agent, settings, rulesets, seed, self.potentials)

    def potentials(self, observations: Tensor) -> Tensor:
        """What the lead in each `int8` observation is taken to be worth. Values add to it."""
        if not self.settings.lead:
            return torch.zeros(len(observations), device=self.device)
        points = observations[:, self.ruleset.observation.slices["points"]].float()
        return self.settings.lead * (points[:, 0] - points[:, 1:].amax(dim=1))

    def _values(self, observations: Array, context: Columns) -> Tensor:
        seen = self.tensor(observations)
        values: Tensor = self.rollout_buffer.values(seen, context)
        return values + self.potentials(seen)

    def _final_values(self, step: Step) -> Tensor | None:
        """A truncated game has no result, so each seat is paid what it could still expect."""
        if not step.truncated.any():
            return None
        games, values = self.env.batch, torch.zeros(step.rewards.shape, device=self.device)
        for seat in range(self.env.most_players):
            slots = np.flatnonzero(step.truncated & (seat < games.players))
            if len(slots):
                seen = games.final_observations(np.minimum(seat, games.players - 1), slots)
                context = self.rollout_buffer.final_context(slots, seat)
                values[slots, seat] = self._values(seen, context)
        return values
