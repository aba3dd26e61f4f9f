"""Afterstate values learned in games with trade, and a trader that learns on top of them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.utils import update_learning_rate
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

from planets_agents.knowledge import knowledge_of
from planets_agents.knowledge.trader import Stance, learned_stances
from planets_agents.policies import Bargainer
from planets_agents.policies.bargainer import allows_bargaining, blank_memories
from planets_env import InvalidInput, Ruleset
from planets_env.kit import MAX_SEATS, NO_ACTION, Array
from planets_training.algorithms.afterstate import SelfPlayTD, TdSettings
from planets_training.algorithms.base import Collected
from planets_training.algorithms.gradients import Gradients
from planets_training.algorithms.settings import TUNED, Amount, Count, Share
from planets_training.networks.choice import Network, PolicyChoice
from planets_training.networks.trader import TraderNetwork
from planets_training.selfplay.afterstate_rollout import AfterstateRollout
from planets_training.selfplay.rollouts import Columns
from planets_training.selfplay.trade_rollout import NOBODY, Examples, TradeStep, trade_examples
from planets_training.selfplay.traders import draw_stances, exploring, with_whims

_TRADER_BATCH = 1024


class BargainingSettings(TdSettings):
    """The settings of `SelfPlayBargaining`. A minibatch counts moves, and no steps of trades.

    Attributes:
        league_share: How many of the learner's seats trade by a stance that is drawn for the game.
        trader_learning_rate: That of the trader's two networks.
    """

    n_steps: Count = 512
    league_share: Share = 0.4
    trader_learning_rate: Amount = 2e-3
    final_trader_learning_rate: Amount | None = None


class SelfPlayBargaining(SelfPlayTD):
    """`SelfPlayTD` that also learns who will agree to which terms, and what a deal really gains.

    Its policy is `"TraderNetwork"`, and its agent a `Bargainer`.
    """

    Settings = BargainingSettings
    policy_aliases = {"TraderNetwork": TraderNetwork}
    shared_state = (*SelfPlayTD.shared_state, "trader_optimizer")
    worker_state = ("memories", "stances", "newly_dealt")
    tuned = TUNED / "bargaining"
    policy: TraderNetwork
    settings: BargainingSettings
    _player: Bargainer

    @classmethod
    def check_game(cls, ruleset: Ruleset, pays_wins: bool) -> None:
        super().check_game(ruleset, pays_wins)
        if knowledge_of(ruleset.engine).trader is None:
            raise InvalidInput(f"{ruleset.id} has no bargaining to learn.")

    @classmethod
    def choose_policy(cls, network: Network, ruleset: Ruleset) -> PolicyChoice:
        if not allows_bargaining(ruleset):
            raise InvalidInput("These rules allow no trade.")
        return super().choose_policy(network, ruleset)._replace(policy=TraderNetwork)

    def build(self) -> None:
        if not isinstance(self.policy, TraderNetwork):
            kind = type(self.policy).__name__
            raise InvalidInput(
                f'The policy of a SelfPlayBargaining is "TraderNetwork", not {kind}.'
            )
        super().build()
        self.trader_optimizer = self.make_optimizer(self.policy.trader)

    def make_rollout(self) -> AfterstateRollout:
        has_one_seat = self.env is not None and not self.env.seat_probabilities[0]
        if has_one_seat and self.settings.league_share != BargainingSettings().league_share:
            raise InvalidInput("league_share would have no effect: opponents have all other seats.")
        self.memories = blank_memories(self.ruleset, self.n_envs, MAX_SEATS)
        self.stances = learned_stances(self.n_envs * MAX_SEATS).reshape(self.n_envs, MAX_SEATS, -1)
        self.newly_dealt = np.ones(self.n_envs, bool)
        return super().make_rollout()

    def collect(self) -> Collected:
        games, slots = self.env.batch, np.flatnonzero(self.env.learning)
        if self.rollout_buffer.is_empty:
            self._player, self._trade_steps = self.policy.frozen("self"), []
            self._present_stances = with_whims(self.stances)
        self._seat_traders()
        own = slots, games.to_act[slots]
        memories, stances = self.memories[own], self._present_stances[own]
        steps, notes = self._player.haggle(
            games.ruleset,
            games.state_bytes,
            slots,
            memories,
            exploring(stances, self.settings.ent_coef),
        )
        self.memories[own] = memories
        moving = slots[steps == NO_ACTION]
        valued = self._assess(moving)

        others, chosen = self.env.opponents_actions()
        actions = np.zeros(games.size, np.int64)
        actions[slots] = steps
        actions[moving] = valued.actions
        actions[others] = chosen
        turn_seats, turns = self._field("turn_seat"), self._field("turns")
        partners, gains = self._deals_closed_by(actions)
        step = self.env.play(actions)
        self.rollout_buffer.add(moving, valued, step.seats, games.players, self._results(step))
        self.newly_dealt = step.terminated | step.truncated
        self._trade_steps.append(
            TradeStep(
                slots=slots,
                notes=notes,
                learned=stances[:, Stance.LEARNED] == 1,
                seats=step.seats,
                turn_seats=turn_seats,
                accepted=actions == self._trade_actions.accepting[0],
                partners=partners,
                gains=gains,
                ends_turn=self.newly_dealt | (self._field("turns") != turns),
            )
        )
        return Collected(step, lambda: self._estimates(valued, moving, step.seats))

    def _read_env(self) -> None:
        super()._read_env()
        self._trade_actions: Any = knowledge_of(self.ruleset.engine).trade_actions(self.ruleset)

    def _field(self, name: str) -> Array:
        return self.ruleset.engine.state.column(self.env.batch.state_bytes, name).copy()

    def _seat_traders(self) -> None:
        """One seat of each new game is sure to trade by the networks."""
        for slot in np.flatnonzero(self.newly_dealt):
            drawn = np.random.uniform(size=MAX_SEATS) < self.settings.league_share
            drawn[self.env.first_seats[slot]] = False
            stances = np.where(drawn[:, None], draw_stances(MAX_SEATS), learned_stances(MAX_SEATS))
            self.stances[slot], self._present_stances[slot] = stances, with_whims(stances)
            self.memories[slot] = 0

    def _deals_closed_by(self, actions: Array) -> tuple[Array, Array]:
        """Each game's partner, and what each seat gains over no deal if all hands are open."""
        games, trader = self.env.batch, knowledge_of(self.ruleset.engine).trader
        assert trader is not None
        onward = actions - trader.first_closing + 1
        closes = (onward > 0) & (onward < games.players)
        gains = np.zeros((games.size, MAX_SEATS))
        if len(slots := np.flatnonzero(closes)):
            copies = games.take(np.tile(slots, 2), auto_reset=False)
            copies.step(np.append(actions[slots], self._trade_actions.declining.repeat(len(slots))))
            with_deal, without = np.split(self._player.win_chances(copies), 2)
            gains[slots, : with_deal.shape[1]] = with_deal - without
        return np.where(closes, (games.to_act + onward) % games.players, NOBODY), gains

    def minibatches(self) -> Iterator[Columns]:
        [moves] = self.workers.total(self.rollout_buffer.positions / self.workers.count)
        count = max(round(moves / (self.settings.batch_size or math.inf)), 1)
        for _ in range(self.settings.n_epochs):
            yield from self.rollout_buffer.batches(count)

    def train(self) -> None:
        """Update the values, and then the trader."""
        super().train()
        consents, corrections = trade_examples(self._trade_steps)
        [size] = self.workers.total(len(consents.targets) / self.workers.count)
        if not (count := math.ceil(size / _TRADER_BATCH)):
            return
        update_learning_rate(self.trader_optimizer, self.settings.trader_learning_rate)
        gradients = Gradients([self.trader_optimizer], self.workers)
        consent, correction = self.policy.trader["consent"], self.policy.trader["correction"]
        for asked, judged in zip(_parts(consents, count), _parts(corrections, count), strict=True):
            consent_loss = _mean(binary_cross_entropy_with_logits, consent, asked)
            correction_loss = _mean(mse_loss, correction, judged)
            gradients.descend(consent_loss + correction_loss, self.settings.max_grad_norm)
            self.logger.record_mean("train/consent_loss", consent_loss.item())
            self.logger.record_mean("train/correction_loss", correction_loss.item())
        gradients.share_weights()

    def _optimizers(self) -> list[torch.optim.Optimizer]:
        return [self.policy.optimizer]

    def _excluded_save_params(self) -> list[str]:
        derived = "_trade_steps", "_present_stances", "_trade_actions"
        return [*super()._excluded_save_params(), *derived]


def _parts(examples: Examples, count: int) -> Iterator[Examples]:
    for rows in torch.randperm(len(examples.targets)).tensor_split(count):
        yield Examples(examples.inputs[rows], examples.targets[rows])


def _mean(loss: Any, network: torch.nn.Module, examples: Examples) -> Tensor:
    """Zero if there are no examples."""
    total: Tensor = loss(network(examples.inputs), examples.targets, reduction="sum")
    return total / max(len(examples.targets), 1)
