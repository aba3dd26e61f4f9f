"""The rollouts of an actor-critic, which ask it alike whether or not it has a memory."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from planets_env import Batch
from planets_env.kit import EVENT_WIDTH, Array
from planets_training.devices import as_tensor
from planets_training.networks.lean import LegalDistribution
from planets_training.selfplay.rollouts import Columns, SeatRollout

_IN_ORDER = "observations", "history", "history_lengths", "seats", "memory", "learning", "ended"


class PolicyRollout(SeatRollout):
    """For a policy that reads nothing but the `inputs` that are made of `int8` observations."""

    def __init__(self, policy: Any, inputs: Callable[[Tensor], Tensor], *shape: Any) -> None:
        super().__init__(*shape)
        self._policy, self._inputs = policy, inputs

    def context(self, games: Batch) -> Columns:
        """What the seat to act in each game has beside its observation. `add` must keep it."""
        return {}

    def final_context(self, slots: Array, seat: int) -> Columns:
        """The same for one seat of games that were just truncated."""
        return {}

    def act(self, observations: Tensor, masks: Tensor, context: Columns) -> Any:
        """An action for each game, the values, and the actions' log-probabilities."""
        return self._policy(self._inputs(observations), action_masks=masks)

    def values(self, observations: Tensor, context: Columns) -> Any:
        return self._policy.predict_values(self._inputs(observations)).flatten()

    def evaluate(self, batch: Columns) -> Any:
        """The values, log-probabilities and entropies of a minibatch, with the present weights."""
        inputs = self._inputs(batch["observations"])
        return self._policy.evaluate_actions(inputs, batch["actions"], action_masks=batch["masks"])


class RecurrentRollout(PolicyRollout):
    """Keeps the memories of a `RecurrentNetwork`, and deals whole games into minibatches.

    Attributes:
        memory: What each seat remembers now, as `(games, players, memory_size)`.
    """

    def __init__(self, games: int, *arguments: Any) -> None:
        super().__init__(*arguments)
        size, device = self._policy.memory_size, self._policy.device
        self._games = torch.arange(games, device=device)
        self.memory = torch.zeros(games, self.players, size, device=device)

    def state_dict(self) -> Columns:
        return self.carried | {"present_memory": self.memory}

    def load_state_dict(self, state: Columns) -> None:
        self.carried = dict(state)
        self.memory.copy_(self.carried.pop("present_memory"))

    def context(self, games: Batch) -> Columns:
        seats, history, lengths = (
            as_tensor(array.copy(), self.memory.device)
            for array in (games.to_act, games.history, games.history_lengths)
        )
        memory = self.memory[self._games, seats]
        return {"seats": seats, "history": history, "history_lengths": lengths, "memory": memory}

    def final_context(self, slots: Array, seat: int) -> Columns:
        """Their last events are lost."""
        none = self._games.new_zeros(len(slots))
        events = {"history": none.new_zeros(len(slots), 0, EVENT_WIDTH), "history_lengths": none}
        return {"seats": none + seat, "memory": self.memory[slots, seat], **events}

    def act(self, observations: Tensor, masks: Tensor, context: Columns) -> Any:
        logits, values, memory = self._policy(self._inputs(observations), **context)
        self.memory[self._games, context["seats"]] = memory
        distribution = LegalDistribution.of(logits, masks)
        actions = distribution.get_actions()
        return actions, values, distribution.log_prob(actions)

    def values(self, observations: Tensor, context: Columns) -> Any:
        return self._policy(self._inputs(observations), **context)[1]

    def keep(self, row: Columns) -> None:  # type: ignore[override]
        super().keep(row)
        self.memory[row["ended"]] = 0

    def batches(self, count: int) -> Iterator[Columns]:
        """As a `SeatRollout`'s, with all steps of the same games under `in_order.<name>`."""
        shuffled = torch.randperm(len(self._games), device=self._games.device)
        for games in shuffled.tensor_split(count):
            columns = {name: x.index_select(1, games) for name, x in self.columns.items()}
            rows = columns["complete"].flatten().nonzero().squeeze(1)
            flat = {name: x.flatten(0, 1) for name, x in columns.items() if name not in _IN_ORDER}
            batch = {"index": rows} | {name: x.index_select(0, rows) for name, x in flat.items()}
            yield batch | {f"in_order.{name}": columns[name] for name in _IN_ORDER}

    def evaluate(self, batch: Columns) -> Any:
        """Gradients flow back to a seat's first decision, which starts from its memory in play."""
        observations, history, lengths, seats, stored, learning, ended = (
            batch[f"in_order.{name}"] for name in _IN_ORDER
        )
        inputs = self._inputs(observations), history, lengths, seats
        features = self._policy.encode(*(each.flatten(0, 1) for each in inputs))
        games = self._games[: seats.shape[1]]
        latest = stored.new_zeros(len(games), *self.memory.shape[1:])
        has_decided = torch.zeros(latest.shape[:2], dtype=torch.bool, device=latest.device)
        memories = []
        for step, each in enumerate(features.chunk(len(seats))):
            own = games, seats[step]
            before = torch.where(has_decided[own][:, None], latest[own], stored[step])
            memories.append(self._policy.remember(each, before))
            latest = latest.index_put(own, memories[-1])
            has_decided[own] = learning[step]
            has_decided[ended[step]] = False
        rows = batch["index"]
        memory = torch.cat(memories).index_select(0, rows)
        logits, values = self._policy.decide(features.index_select(0, rows), memory)
        distribution = LegalDistribution.of(logits, batch["masks"])
        return values, distribution.log_prob(batch["actions"]), distribution.entropy()
