"""Policy iteration with one step of lookahead, regularized by entropy and a KL term.

The policy's target is the update of magnetic mirror descent (Sokota and others, 2023), with a
uniform magnet and an EMA policy in place of the last one. The action values come from the engine,
and from a critic that sees every seat's view.
"""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import torch
from pydantic import Field
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.save_util import load_from_zip_file
from torch import Tensor

from planets_env import AgentSource, InvalidInput, Ruleset
from planets_training.algorithms.base import Collected, Metrics, SelfPlayAlgorithm
from planets_training.algorithms.imitation import imitate
from planets_training.algorithms.settings import (
    TUNED,
    Amount,
    Count,
    OptimizerName,
    Positive,
    Settings,
    Share,
    WarmStart,
)
from planets_training.migrations import migrate_model
from planets_training.networks.choice import Widths
from planets_training.networks.critic import Critic
from planets_training.networks.lean import LegalDistribution, assess
from planets_training.networks.scorer import ScorerPolicy
from planets_training.networks.weights import copy_policy, update_average
from planets_training.selfplay.lookahead_rollout import LookaheadRollout
from planets_training.selfplay.offers import Offers
from planets_training.selfplay.rollouts import Columns

_LEAST_TEMPERATURE = 1e-3
_EMA_RATE = 0.03
"""How far the EMA policy moves toward the policy after each rollout."""
_CRITIC_WARM_UP = 0.3
"""After a warm start, the critic alone learns from this many steps for each imitated decision."""


class LookaheadSettings(Settings):
    """The settings of `SelfPlayLookahead`.

    Attributes:
        gae_lambda: The lambda of the critic's returns.
        ent_coef: The policy's temperature, in units of the reward.
        kl_coef: The weight of the KL term toward the EMA policy, as a multiple of `ent_coef`.
        vf_coef: The weight of the policy's own value head, which gives its chance to win.
        critic_arch: The critic's widths: the first for each seat, then the shared ones.
        sharpness: The critic values the policy at its temperature over this.
        play_temperature: That of the agent. By default it plays as it trains.
    """

    constant = (*Settings.constant, "sharpness")

    n_steps: Count = 4
    optimizer: OptimizerName = "soap"
    gamma: Share = 1.0
    gae_lambda: Share = 0.5
    ent_coef: Amount = 0.03
    final_ent_coef: Amount | None = None
    kl_coef: Amount = 1.0
    vf_coef: Amount = 0.02
    critic_arch: Widths = (64, 32)
    sharpness: Annotated[Positive, Field(le=8)] = 1.0
    play_temperature: Amount | None = None


class SelfPlayLookahead(SelfPlayAlgorithm):
    """Tries the legal actions on copies of each game, and fits the policy to what they are worth.

    Its policy is `"MlpPolicy"`, `"ScorerPolicy"` or any `MaskableActorCriticPolicy`.

    Attributes:
        temperature: What the policy's scores are in units of. It is 0 before the first rollout.
    """

    Settings = LookaheadSettings
    shared_state = (
        "policy",
        "policy.optimizer",
        "critic",
        "critic_optimizer",
        "ema_policy",
        "temperature",
    )
    tuned = TUNED / "lookahead"
    settings: LookaheadSettings
    rollout_buffer: LookaheadRollout
    kl_coef: Any
    temperature = 0.0
    _trains_policy = True

    def build(self) -> None:
        if not isinstance(self.policy, MaskableActorCriticPolicy):
            raise InvalidInput("With lookahead, a policy must be a MaskableActorCriticPolicy.")
        if not isinstance(self.policy.action_net, torch.nn.Linear):
            raise InvalidInput("With lookahead, a policy's action_net must be a linear layer.")
        self.critic_players: int = vars(self).get("critic_players", self.most_players)
        featurized = isinstance(self.policy, ScorerPolicy)
        critic = Critic(self.ruleset, self.critic_players, self.settings.critic_arch, featurized)
        self.critic = critic.to(self.device)
        self.critic_optimizer = self.make_optimizer(self.critic)
        self.ema_policy = copy_policy(self.policy) if self.kl_coef else None

    def _optimizer_options(self) -> dict[str, Any]:
        if self.settings.optimizer == "adam":  # Its gradients are smaller than PPO's.
            return {"optimizer_kwargs": {"eps": 1e-8, "fused": True}}
        return super()._optimizer_options()

    def set_parameters(self, load_path_or_dict: Any, *args: Any, **options: Any) -> None:
        """As in Stable-Baselines3. The saved model may have had another `kl_coef`."""
        saved = load_path_or_dict
        if not isinstance(saved, dict):
            _, saved, _ = load_from_zip_file(saved, load_data=False, device=self.device)
        migrate_model(saved := dict(saved))
        ema = saved.pop("ema_policy", saved.get("policy"))
        if ema and self.ema_policy is not None:
            saved["ema_policy"] = ema
        super().set_parameters(saved, *args, **options)

    def make_rollout(self) -> LookaheadRollout:
        if self.most_players > self.critic_players:
            raise InvalidInput(f"The critic was made for up to {self.critic_players} players.")
        views = (1 + 8 * self.most_players) * self.ruleset.observation.size
        self.check_rollout_memory(views + 9 * self.ruleset.action_count)
        self.critic.predicts_wins = self.predicts_wins
        offers, settings = Offers(self.ruleset, self._distribution, self.device), self.settings
        discounts = settings.gamma, settings.gae_lambda
        return LookaheadRollout(
            self.critic, offers, settings.n_steps, *discounts, settings.sharpness
        )

    @property
    def predicts_wins(self) -> bool:
        return self.pays_wins and self.settings.gamma == 1

    def collect(self) -> Collected:
        self._follow_temperature()
        observations, rollout = self.observations(), self.rollout_buffer
        choices, values = assess(self.policy, self.inputs(observations), self.action_masks())
        choices = rollout.offers.rationed(choices)
        actions = choices.get_actions()
        learning = self.tensor(self.env.learning)
        rollout.add(self.env, choices, actions, observations=observations, learning=learning)
        step = self.env.play(actions.cpu().numpy())
        return Collected(step, lambda: (values.flatten(), choices.log_prob(actions)))

    def finish_rollout(self) -> None:
        self.rollout_buffer.finish()

    def loss(self, batch: Columns) -> Metrics:
        critic_values = self.critic(batch["views"], batch["players"], batch.get("opponents"))
        critic_loss = torch.nn.functional.mse_loss(critic_values, batch["returns"])
        if not self._trains_policy:
            return {"loss": critic_loss}

        # At the optimum, an action's score is its value, but for a constant of its decision.
        inputs = self.inputs(batch["observations"])
        choices, values = assess(self.policy, inputs, batch["masks"])
        scores = choices.log_probs
        if self.ema_policy is not None:
            with torch.no_grad():
                ema, _ = assess(self.ema_policy, inputs, batch["masks"])
            scores = scores + self.settings.kl_coef * (scores - ema.log_probs)
        action_values, weights = self.rollout_buffer.targets(batch, choices)
        errors = self.temperature * scores - action_values
        constants = choices.spread(choices.row_sum(weights * errors.detach()))
        policy_loss = (weights * (errors - constants) ** 2).sum() / len(inputs)

        # The policy's own value, from one seat's view, serves no training. It is for win chances.
        value_errors = (values.flatten() - batch["returns"][:, 0]) * batch["learning"]
        value_loss = value_errors.square().mean()
        return {
            "loss": policy_loss + critic_loss + self.settings.vf_coef * value_loss,
            "policy_loss": policy_loss,
            "critic_loss": critic_loss,
            "value_loss": value_loss,
        }

    def train(self) -> None:
        super().train()
        if self.ema_policy is not None:
            update_average(self.ema_policy, self.policy, _EMA_RATE)

    def to_agent(self, policy: Any, name: str) -> Any:
        """Training needs a temperature that explores. A lower one may play better."""
        if self.temperature and self.settings.play_temperature is not None:
            policy = copy_policy(policy)
            cooler = max(self.settings.play_temperature, _LEAST_TEMPERATURE)
            _scale_scores(policy, self.temperature / cooler)
        return super().to_agent(policy, name)

    def warm_start(
        self, agent: AgentSource, settings: WarmStart, rulesets: Sequence[Ruleset], seed: int
    ) -> Iterator[int]:
        """Imitate an agent, yielding how many more decisions were learned from."""
        yield from imitate(self, agent, settings, rulesets, seed)
        if self.ema_policy is not None:
            update_average(self.ema_policy, self.policy, 1)
        # A critic that knows nothing yet would undo what was imitated.
        self._trains_policy, logger = False, self.logger
        self._logger = Logger(None, [])
        while self.num_timesteps < _CRITIC_WARM_UP * settings.decisions:
            self.collect_rollouts()
            self.train()
        self._trains_policy, self._logger, self.num_timesteps = True, logger, 0

    def _distribution(self, observations: Tensor, masks: Tensor) -> LegalDistribution:
        return assess(self.policy, self.inputs(observations), masks)[0]

    def _follow_temperature(self) -> None:
        """Rescale the scores as `ent_coef` changes, so that the values behind them stay."""
        now = max(self.settings.ent_coef, _LEAST_TEMPERATURE)
        if self.temperature not in (0, now):
            _scale_scores(self.policy, self.temperature / now)
        self.temperature = now


@torch.no_grad()
def _scale_scores(policy: Any, factor: float) -> None:
    for weights in policy.action_net.parameters():
        weights *= factor
