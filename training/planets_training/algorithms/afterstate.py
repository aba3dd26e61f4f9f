"""TD(lambda) on afterstates, as in TD-Gammon (Tesauro, 1995). The engine makes it a policy."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from planets_agents import make_agent
from planets_agents.knowledge import knowledge_of
from planets_agents.policies import AfterstatePolicy
from planets_agents.policies.action_values import ActionValues
from planets_env import AgentSource, InvalidInput, Ruleset
from planets_env.kit import MAX_SEED, Array
from planets_training.algorithms.base import Collected, Metrics, SelfPlayAlgorithm
from planets_training.algorithms.settings import (
    TUNED,
    Amount,
    BatchSize,
    OptimizerName,
    Settings,
    Share,
    WarmStart,
)
from planets_training.networks.afterstate import SeatNetwork, check_widths
from planets_training.networks.choice import Network, PolicyChoice
from planets_training.selfplay.afterstate_rollout import AfterstateRollout
from planets_training.selfplay.env import Step
from planets_training.selfplay.rollouts import Columns

_OPEN_EVERY = 8
"""Every so many games are played with open hands, so that the network also serves as a critic."""


class TdSettings(Settings):
    """The settings of `SelfPlayTD`.

    Attributes:
        gae_lambda: The lambda of TD(lambda).
        turn_lambda: That between two decisions in a row by one seat. By default the same.
        ent_coef: The temperature at which it explores, in chances to win.
    """

    constant = (*Settings.constant, "turn_lambda")

    batch_size: BatchSize = 2048
    optimizer: OptimizerName = "soap"
    gae_lambda: Share = 0.6
    turn_lambda: Share | None = None
    ent_coef: Amount = 0.01
    final_ent_coef: Amount | None = None


class SelfPlayTD(SelfPlayAlgorithm):
    """Learns each seat's chance to win in the position that an action leads to.

    Its policy is `"SeatNetwork"`. It runs on the CPU, and learns from wins alone.
    """

    Settings = TdSettings
    policy_aliases = {"SeatNetwork": SeatNetwork}
    runs_on_gpu = False
    threads_its_kernels = True
    tuned = TUNED / "afterstate"
    policy: SeatNetwork
    settings: TdSettings
    rollout_buffer: AfterstateRollout

    @classmethod
    def check_game(cls, ruleset: Ruleset, pays_wins: bool) -> None:
        if knowledge_of(ruleset.engine).afterstates is None:
            raise InvalidInput(f"{ruleset.id} has no features for an afterstate network.")
        if not pays_wins:
            raise InvalidInput("Afterstate values are learned from the reward for a win alone.")

    @classmethod
    def choose_policy(cls, network: Network, ruleset: Ruleset) -> PolicyChoice:
        if network.kind != "afterstate" or network.has_own_parts:
            raise InvalidInput("Afterstate values need their own kind of network, and no parts.")
        check_widths(network.trunk)
        return PolicyChoice(SeatNetwork, {"widths": network.trunk, **network.policy_kwargs})

    def build(self) -> None:
        if not isinstance(self.policy, SeatNetwork):
            kind = type(self.policy).__name__
            raise InvalidInput(f'The policy of a SelfPlayTD is "SeatNetwork", not {kind}.')
        self.policy.expect_passes()

    def make_rollout(self) -> AfterstateRollout:
        self.check_rollout_memory(300 * self.most_players)
        settings = self.settings
        return AfterstateRollout(settings.n_steps, settings.gae_lambda, settings.turn_lambda)

    def collect(self) -> Collected:
        if self.rollout_buffer.is_empty:
            self._player = self.policy.frozen("self")
        games, slots = self.env.batch, np.flatnonzero(self.env.learning)
        valued = self._assess(slots)
        if self.env.seating.players:  # Only an opponent begins a trade.
            self._player.bargain(games.ruleset, games.state_bytes, slots, valued, offers=False)
        actions = np.zeros(games.size, np.int64)
        actions[slots] = valued.actions
        step = self.env.play(actions)
        self.rollout_buffer.add(slots, valued, step.seats, games.players, self._results(step))
        return Collected(step, lambda: self._estimates(valued, slots, step.seats))

    def _assess(self, slots: Array) -> ActionValues:
        return self._player.assess(
            self.env.batch.ruleset,
            self.env.batch.state_bytes,
            slots,
            players=self.most_players,
            open_hands=slots % _OPEN_EVERY == 0,
            seeds=np.random.randint(MAX_SEED, size=len(slots)),
            temperature=self.settings.ent_coef,
            described=True,
        )

    def finish_rollout(self) -> None:
        self.rollout_buffer.finish(self._widened(self._player.win_chances(self.env.batch)))

    def loss(self, batch: Columns) -> Metrics:
        positions, players = batch["index"].numpy(), batch["players"].numpy()
        log_chances = self.policy(self.rollout_buffer.features, positions, players)
        targets = batch["targets"].T
        cross_entropy = -(targets * log_chances).sum(dim=0)
        squared_errors = (log_chances.detach().exp() - targets).square().sum(dim=0)
        return {
            "loss": cross_entropy.mean(),
            "value_loss": (squared_errors / batch["players"]).mean(),
        }

    def to_agent(self, policy: SeatNetwork, name: str) -> AfterstatePolicy:
        return policy.frozen(name)

    @classmethod
    def check_warm_start(cls, agent: Any, settings: WarmStart, network: Network) -> None:
        """It imitates nobody, and takes over the weights of a policy like its own."""
        if not isinstance(agent, AfterstatePolicy) or settings != WarmStart(agent=settings.agent):
            raise InvalidInput(
                "An afterstate network imitates nobody. Its warm start must be a policy of the "
                "same kind, with no other setting of warm_start."
            )
        if agent.widths != network.trunk:
            raise InvalidInput(f"The warm start needs network.trunk = {list(agent.widths)}.")

    def warm_start(
        self, agent: AgentSource, settings: WarmStart, rulesets: Sequence[Ruleset], seed: int
    ) -> Iterator[int]:
        """Take over an agent's weights, as it has them for the most seats."""
        largest = max(rulesets, key=lambda ruleset: ruleset.players)
        self.policy.take_weights(make_agent(agent, largest))
        return iter(())

    def _results(self, step: Step) -> Array:
        """Each seat's share of the win in the games that have just ended, and else zero."""
        players = self.env.batch.players[:, None]
        shares = (step.rewards * (players - 1) + 1) / players
        ended = (step.terminated | step.truncated)[:, None]
        return self._widened(np.where(ended & (np.arange(shares.shape[1]) < players), shares, 0))

    def _widened(self, by_seat: Array) -> Array:
        """With a column for each seat of the largest game that the model has met."""
        widened = np.zeros((len(by_seat), self.most_players), by_seat.dtype)
        widened[:, : by_seat.shape[1]] = by_seat
        return widened

    def _estimates(
        self, valued: ActionValues, slots: Array, seats: Array
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The value and the log-probability of each choice. An opponent's get zero."""
        values, log_probs = torch.zeros(2, self.n_envs)
        own, players = np.arange(len(slots)), self.env.batch.players[slots]
        rewards = (valued.best[own, seats[slots]] * players - 1) / (players - 1)
        values[slots] = torch.from_numpy(rewards).float()
        scores = torch.from_numpy(valued.values)
        scores = scores.masked_fill(scores < 0, -1e8) / max(self.settings.ent_coef, 1e-6)
        log_probs[slots] = scores.log_softmax(dim=1)[own, valued.actions]
        return values, log_probs

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_player"]
