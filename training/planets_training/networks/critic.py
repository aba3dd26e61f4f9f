"""A critic that sees what every seat sees. It serves training alone, and never plays."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from stable_baselines3.common.policies import BasePolicy
from torch import Tensor, nn

from planets_env import Batch, Ruleset
from planets_env.kit import Array
from planets_training.devices import TensorFeaturizer, as_tensor


class Critic(nn.Module):
    """What each seat can expect to earn from here on.

    The same first layer reads each seat's view, from the seat to act onward. So whatever is learned
    about one seat's standing holds for the others too.

    Args:
        ruleset: The game.
        players: The most seats that a game has.
        widths: That of the first layer, for each seat, and those of the layers after it.
        featurized: Read the scorer's features of a view, and not its scaled observation.

    Attributes:
        predicts_wins: Whether the returns are the reward for a win, so the seats share one chance.
    """

    def __init__(
        self, ruleset: Ruleset, players: int, widths: Sequence[int], featurized: bool
    ) -> None:
        super().__init__()
        self.players, self.predicts_wins, self._featurized = players, False, featurized
        self.bind(ruleset)
        cells = self._featurizer.situation_size if self._featurizer else ruleset.observation.size
        self.view = nn.Linear(cells, widths[0])
        self.opponent = nn.Parameter(torch.zeros(widths[0]))
        sizes = pairwise([players * widths[0], *widths[1:], players])
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in sizes)
        for layer in (self.view, *self.layers):
            BasePolicy.init_weights(layer, 0.01 if layer is self.layers[-1] else 2**0.5)

    def bind(self, ruleset: Ruleset) -> None:
        """Read the views of other options of its game, such as another board."""
        self._featurizer = TensorFeaturizer(ruleset) if self._featurized else None
        self._high = ruleset.observation.high.astype(np.float32)

    def read(self, games: Batch, seats: Array) -> Tensor:
        """The views in each game, from a seat onward. Those of missing seats are zero."""
        tensor = partial(as_tensor, device=self.opponent.device)
        views = self.opponent.new_empty(self.players, games.size, self.view.in_features)
        for steps, rows in enumerate(views):
            at_hand = steps == 0 and np.array_equal(seats, games.to_act)
            seen = games.observations if at_hand else games.observe((seats + steps) % games.players)
            if self._featurizer:
                self._featurizer.situations(tensor(seen), out=rows)
            else:
                torch.div(tensor(seen), tensor(self._high), out=rows)
            rows[tensor(np.flatnonzero(steps >= games.players))] = 0
        return views.transpose(0, 1)

    def forward(self, views: Tensor, players: Tensor, opponents: Tensor | None = None) -> Tensor:
        """A value for each view of each game. `opponents` marks the seats that the league has."""
        hidden = torch.stack([self.view(each) for each in views.unbind(1)], dim=1)
        if opponents is not None:
            hidden = hidden + opponents[..., None] * self.opponent
        values: Tensor = self.layers[0](hidden.relu_().view(len(views), -1))
        for layer in list(self.layers)[1:]:
            values = layer(values.relu_())
        if not self.predicts_wins:
            return values
        # Seats first: a softmax along short rows is many times slower.
        present = torch.arange(self.players, device=players.device)[:, None] < players
        chances = values.T.masked_fill(~present, -torch.inf).softmax(dim=0)
        rewards: Tensor = (players * chances - 1) / (players - 1) * present
        return rewards.T
