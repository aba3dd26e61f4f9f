"""A rollout for a network with memory. Gradients flow back through each seat's own decisions."""

from collections.abc import Iterator

import torch
from torch import Tensor

from planets_env import Batch
from planets_training.devices import as_tensor
from planets_training.networks.recurrent import EVENT_CELLS, RecurrentNetwork
from planets_training.selfplay.rollouts import Columns, SeatRollout

_IN_ORDER = "observations", "history", "history_lengths", "seats", "memory", "learning", "ended"


class RecurrentRollout(SeatRollout):
    """Keeps the memories from one rollout to the next, and deals whole games into minibatches.

    Attributes:
        memory: What each seat remembers now, as `(games, players, memory_size)`.
    """

    def __init__(
        self,
        network: RecurrentNetwork,
        games: int,
        n_steps: int,
        players: int,
        gamma: float,
        gae_lambda: float,
    ) -> None:
        super().__init__(n_steps, players, gamma, gae_lambda)
        self._network, self._games = network, torch.arange(games, device=network.device)
        self.memory = torch.zeros(games, players, network.memory_size, device=network.device)

    def state_dict(self) -> Columns:
        return self.carried | {"present_memory": self.memory}

    def load_state_dict(self, state: Columns) -> None:
        self.carried = dict(state)
        self.memory.copy_(self.carried.pop("present_memory"))

    def context(self, games: Batch) -> Columns:
        """What the seat to act in each game has beside its observation."""
        seats, history, lengths = (
            as_tensor(array.copy(), self.memory.device)
            for array in (games.to_act, games.history, games.history_lengths)
        )
        memory = self.memory[self._games, seats]
        return {"seats": seats, "history": history, "history_lengths": lengths, "memory": memory}

    def final_context(self, slots: Tensor, seat: int) -> Columns:
        """The same for one seat of games that were just truncated. Their last events are lost."""
        return {
            "seats": torch.full_like(slots, seat),
            "history": slots.new_zeros(len(slots), 0, EVENT_CELLS),
            "history_lengths": torch.zeros_like(slots),
            "memory": self.memory[slots, seat],
        }

    def think(self, scaled: Tensor, context: Columns) -> tuple[Tensor, Tensor, Tensor]:
        """The logits, the values and the next memory. Nothing is kept."""
        events = context["history"], context["history_lengths"]
        features = self._network.encode(scaled, *events, context["seats"])
        memory = self._network.remember(features, context["memory"])
        return *self._network.decide(features, memory), memory

    def remember(self, seats: Tensor, memory: Tensor) -> None:
        self.memory[self._games, seats] = memory

    def keep(self, row: Columns) -> None:  # type: ignore[override]
        super().keep(row)
        self.memory[row["ended"]] = 0

    def batches(self, count: int) -> Iterator[Columns]:
        """As a `SeatRollout`'s, with all steps of the same games under `in_order.<name>`."""
        for games in torch.randperm(len(self._games), device=self._games.device).tensor_split(
            count
        ):
            columns = {name: x.index_select(1, games) for name, x in self.columns.items()}
            rows = columns["complete"].flatten().nonzero().squeeze(1)
            flat = {name: x.flatten(0, 1) for name, x in columns.items() if name not in _IN_ORDER}
            batch = {"index": rows} | {name: x.index_select(0, rows) for name, x in flat.items()}
            yield batch | {f"in_order.{name}": columns[name] for name in _IN_ORDER}

    def unroll(self, batch: Columns, scaled: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and the values of a minibatch's decisions, with the present weights.

        A seat's first decision starts from the memory that it had in play.
        """
        _, history, lengths, seats, stored, learning, ended = (
            batch[f"in_order.{name}"] for name in _IN_ORDER
        )
        inputs = (each.flatten(0, 1) for each in (scaled, history, lengths, seats))
        features = self._network.encode(*inputs)
        games = self._games[: seats.shape[1]]
        latest = stored.new_zeros(len(games), *self.memory.shape[1:])
        has_decided = torch.zeros(latest.shape[:2], dtype=torch.bool, device=latest.device)
        memories = []
        for step, each in enumerate(features.chunk(len(seats))):
            own = games, seats[step]
            before = torch.where(has_decided[own][:, None], latest[own], stored[step])
            memories.append(self._network.remember(each, before))
            latest = latest.index_put(own, memories[-1])
            has_decided[own] = learning[step]
            has_decided[ended[step]] = False
        rows = batch["index"]
        memory = torch.cat(memories).index_select(0, rows)
        return self._network.decide(features.index_select(0, rows), memory)
