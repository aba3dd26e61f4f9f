"""MaskablePPO in which every seat learns. This is the training loop: collect, then train."""

from collections import defaultdict
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from torch import Tensor

from planets_training.gradients import Gradients, follow
from planets_training.lookahead import Lookahead
from planets_training.ppo_setup import SelfPlaySetup
from planets_training.rollouts import Columns, SeatRollout
from planets_training.self_play import SelfPlayEnv, Step

Figures = dict[str, Tensor]
_FOLLOWING = 0.03
"""How far the slow copy moves toward the policy after each rollout."""


class SelfPlayPPO(SelfPlaySetup):
    """A `MaskablePPO` for a `self_play_env`, which learns from the decisions of every seat.

    It takes MaskablePPO's arguments, with defaults that suit many short rollouts side by side. A
    timestep is one decision of the learner. `"ScorerPolicy"` names a policy, as `"MlpPolicy"` does.

    Args:
        lookahead: Learn what all actions are worth from a critic that sees every seat's view, in
            place of the clipped objective. `ent_coef` is then the policy's temperature.
        critic_arch: That critic's widths: the first for each seat, then the shared ones.
        sharpness: It values the policy at its temperature over this, as if it explored less.
        pull: The weight of a KL pull toward a slow copy of the policy, as a multiple of `ent_coef`.
        lead: Without lookahead, the potential of each point by which a seat leads.
        distributed: Share the gradients with the other processes of `torch.distributed`, or with
            a run's `Workers`.
    """

    @torch.no_grad()
    def collect_rollouts(  # type: ignore[override]
        self,
        env: SelfPlayEnv,
        callback: BaseCallback,
        rollout_buffer: SeatRollout | Lookahead,
        n_rollout_steps: int,
        use_masking: bool = True,
    ) -> bool:
        """Play `n_rollout_steps` decisions in every game. False if a callback says to stop."""
        self._check_env(env, use_masking)
        self.policy.set_training_mode(False)
        self._follow_temperature()
        rollout, first_step, going_on = rollout_buffer, self.num_timesteps, True
        callback.on_rollout_start()

        for _ in range(n_rollout_steps):
            learning = env.learning
            step = self._play(env, rollout)
            self.num_timesteps += int(learning.sum()) * self.workers.count
            actions, rewards = step.actions, step.rewards[np.arange(env.num_envs), step.seats]
            dones = step.terminated | step.truncated
            infos = self._infos(env, step)
            callback.update_locals(locals())
            if not (going_on := callback.on_step()):
                break

        own_steps = (self.num_timesteps - first_step) // self.workers.count
        steps, stops = self.workers.total(own_steps, not going_on)
        self.num_timesteps = first_step + int(steps)
        if stops:
            rollout.clear()
            return False
        self._finish(env, rollout)
        callback.on_rollout_end()
        return True

    def _play(self, env: SelfPlayEnv, rollout: Any) -> Step:
        """Make one decision in every game, and keep it in the rollout."""
        observations, masks = self._tensor(env.batch.observations.copy()), self._action_masks(env)
        kept = {"observations": observations, "learning": self._tensor(env.learning)}
        if self.lookahead:
            choices = rollout.offers.rationed(self.assess(observations, masks)[0])
            actions = choices.get_actions()
            rollout.add(env, choices, actions, **kept)
            return env.play(actions.cpu().numpy())

        actions, values, log_probs = self.policy(self._inputs(observations), action_masks=masks)
        step, potentials = env.play(actions.cpu().numpy()), self.potential(observations)
        rollout.add(
            self._tensor(step.seats),
            values.flatten() + potentials,
            self._tensor(step.rewards),
            self._tensor(step.terminated | step.truncated),
            final_values=self._final_values(env, step),
            masks=self._tensor(masks),
            actions=actions,
            log_probs=log_probs,
            potentials=potentials,
            **kept,
        )
        return step

    def _finish(self, env: SelfPlayEnv, rollout: Any) -> None:
        """Work out the returns of a full rollout."""
        if self.lookahead:
            rollout.finish()
        else:
            rollout.finish(self._tensor(env.batch.to_act), self._values(env.batch.observations))
            self.logger.record("train/explained_variance", rollout.explained_variance())

    def _final_values(self, env: SelfPlayEnv, step: Step) -> Tensor | None:
        """A truncated game has no result, so each seat is paid what it could still expect."""
        if not step.truncated.any():
            return None
        values, players = torch.zeros(step.rewards.shape, device=self.device), env.batch.players
        for seat in range(env.most_players):
            if len(slots := np.flatnonzero(step.truncated & (seat < players))):
                seen = env.batch.final_observations(np.minimum(seat, players - 1), slots)
                values[slots, seat] = self._values(seen)
        return values

    def train(self) -> None:
        """Take one step of the optimizers for each minibatch of the last rollout."""
        self.policy.set_training_mode(True)
        self._update_learning_rate(self._optimizers())
        rollout, gradients = self.rollout_buffer, Gradients(self._optimizers(), self.workers)
        size = self.n_steps * self.n_envs
        count = max(round(size / (self.batch_size or size)), 1)
        logged: dict[str, list[Tensor]] = defaultdict(list)

        batches = (batch for _ in range(self.n_epochs) for batch in rollout.batches(count))
        for batch in batches:
            gradients.clear()
            if len(batch["index"]):
                figures = self._loss(batch)
                figures["loss"].backward()  # type: ignore[no-untyped-call]
                for name, figure in figures.items():
                    logged[name].append(figure.detach())
            if self._has_moved_too_far(logged):
                break
            gradients.apply(self.max_grad_norm)

        gradients.share_weights()
        if self.pull:
            follow(self.slow_policy, self.policy, _FOLLOWING)
        self._n_updates += self.n_epochs
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
        for name, each in logged.items():
            self.logger.record(f"train/{name}", torch.stack(each).mean().item())

    def _loss(self, batch: Columns) -> Figures:
        """The `"loss"` of a minibatch, and whatever else is to be logged."""
        return self._lookahead_loss(batch) if self.lookahead else self._ppo_loss(batch)

    def _ppo_loss(self, batch: Columns) -> Figures:
        observations, advantages = batch["observations"], batch["advantages"]
        values, log_probs, entropy = self.policy.evaluate_actions(
            self._inputs(observations), batch["actions"], action_masks=batch["masks"]
        )
        values = values.flatten() + batch["potentials"]
        if self.normalize_advantage and len(advantages) > 1:
            spread, mean = torch.std_mean(advantages)
            advantages = (advantages - mean) / (spread.item() + 1e-8)

        clip, log_ratio = self._scheduled(self.clip_range), log_probs - batch["log_probs"]
        ratio = log_ratio.exp()
        # PPO's clipping comes to this: no gain counts beyond that of a ratio at its limit.
        gains = (advantages * ratio).clamp(max=advantages.add(advantages.abs(), alpha=clip))
        if self.clip_range_vf is not None:
            reach = self._scheduled(self.clip_range_vf)
            values = batch["values"] + (values - batch["values"]).clamp(-reach, reach)
        policy_loss = -gains.mean()
        value_loss = torch.nn.functional.mse_loss(values, batch["returns"])
        entropy_loss = log_probs.mean() if entropy is None else -entropy.mean()
        loss = policy_loss + self.ent_coef * entropy_loss + self.vf_coef * value_loss

        change = ratio.detach() - 1
        return {
            "loss": loss,
            "policy_gradient_loss": policy_loss,
            "value_loss": value_loss,
            "entropy_loss": entropy_loss,
            "approx_kl": (change - log_ratio.detach()).mean(),
            "clip_fraction": (change.abs() > clip).mean(dtype=change.dtype),
        }

    def _lookahead_loss(self, batch: Columns) -> Figures:
        rollout: Any = self.rollout_buffer
        critic_loss = rollout.critic_loss(batch)
        if self.critic_only:
            return {"loss": critic_loss, "critic_loss": critic_loss}
        choices, values = self.assess(batch["observations"], batch["masks"])
        scores = choices.log_probs
        if self.pull:
            with torch.no_grad():
                slow = self.assess(batch["observations"], batch["masks"], slow=True)[0]
            scores = scores + self.pull * (scores - slow.log_probs)
        policy_loss = rollout.policy_loss(batch, choices, self.temperature * scores)
        # The policy's own value, from one seat's view, serves no training. It is for win chances.
        errors = (values.flatten() - batch["returns"][:, 0]) * batch["learning"]
        value_loss = errors.square().mean()
        return {
            "loss": policy_loss + critic_loss + self.vf_coef * value_loss,
            "policy_loss": policy_loss,
            "critic_loss": critic_loss,
            "value_loss": value_loss,
        }

    def _has_moved_too_far(self, logged: dict[str, list[Tensor]]) -> bool:
        if self.target_kl is None:
            return False
        own = logged["approx_kl"][-1].item() if "approx_kl" in logged else 0.0
        return self.workers.total(own)[0] / self.workers.count > 1.5 * self.target_kl
