"""A critic that sees what every seat sees. It serves training alone, and never plays."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from stable_baselines3.common.policies import BasePolicy
from torch import Tensor, nn

from planets_agents.policies.features import Featurizer
from planets_env import Batch, Ruleset
from planets_env.kit import Array, Device
from planets_training import devices


class Critic(nn.Module):
    """What each seat can expect to earn from here on.

    The same first layer reads each seat's view, from the seat to act onward. So whatever is learned
    about one seat's standing holds for the others too.

    Args:
        ruleset: The game.
        players: The most seats that a game has.
        widths: That of the first layer, for each seat, and those of the layers after it.
        described: Read the scorer's features of a view, and not its scaled observation.
        for_wins: The returns are the reward for a win, so the seats share one chance.
    """

    def __init__(
        self,
        ruleset: Ruleset,
        players: int,
        widths: Sequence[int],
        described: bool,
        for_wins: bool,
    ) -> None:
        super().__init__()
        self.players, self._for_wins = players, for_wins
        self._ruleset, self._layout = ruleset, ruleset.observation
        self._describe = Featurizer(ruleset) if described else None
        cells = self._describe.situation_size if self._describe else self._layout.size
        self.view = nn.Linear(cells, widths[0])
        self.opponent = nn.Parameter(torch.zeros(widths[0]))
        sizes = pairwise([players * widths[0], *widths[1:], players])
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in sizes)
        for layer in (self.view, *self.layers):
            BasePolicy.init_weights(layer, 0.01 if layer is self.layers[-1] else 2**0.5)

    def read(self, games: Batch, seats: Array) -> Tensor:
        """The views in each game, from a seat onward. Those of missing seats are zero."""
        if gpu := devices.gpu_for(self.opponent.device):
            return self._read_on(gpu, games, seats)
        views = np.empty((self.players, games.size, self.view.in_features), np.float32)
        for steps, rows in enumerate(views):
            at_hand = steps == 0 and np.array_equal(seats, games.to_act)
            seen = games.observations if at_hand else games.observe((seats + steps) % games.players)
            if self._describe:
                self._describe.situations(seen, out=rows)
            else:
                rows[:] = self._layout.scaled(seen)
            rows[steps >= games.players] = 0
        return torch.as_tensor(views, device=self.opponent.device).transpose(0, 1)

    def _read_on(self, gpu: Device, games: Batch, seats: Array) -> Tensor:
        tensor, onward = (
            partial(devices.as_tensor, device=self.opponent.device),
            range(self.players),
        )
        seen = [tensor(games.observe((seats + steps) % games.players)) for steps in onward]
        rows = torch.stack(seen, dim=1).flatten(0, 1)
        if self._describe:
            views = tensor(devices.TensorDescriber(self._ruleset, gpu).situations(rows))
        else:
            views = rows / tensor(self._layout.high.astype(np.float32))
        missing = tensor(np.array(onward) >= games.players[:, None])
        return views.view(games.size, self.players, -1).masked_fill_(missing[..., None], 0)

    def forward(self, views: Tensor, players: Tensor, opponents: Tensor | None = None) -> Tensor:
        """A value for each view of each game. `opponents` marks the seats that the league has."""
        hidden = torch.stack([self.view(each) for each in views.unbind(1)], dim=1)
        if opponents is not None:
            hidden = hidden + opponents[..., None] * self.opponent
        values: Tensor = self.layers[0](hidden.relu_().view(len(views), -1))
        for layer in list(self.layers)[1:]:
            values = layer(values.relu_())
        if not self._for_wins:
            return values
        # Seats first: a softmax along short rows is many times slower.
        present = torch.arange(self.players, device=players.device)[:, None] < players
        chances = values.T.masked_fill(~present, -torch.inf).softmax(dim=0)
        rewards: Tensor = (players * chances - 1) / (players - 1) * present
        return rewards.T
