"""The torch side of the networks that a `Bargainer` plays with."""

from typing import Any

from torch import Tensor, nn

from planets_agents.knowledge.trader import INPUTS, UNITS
from planets_agents.policies import Bargainer
from planets_training.networks.afterstate import SeatNetwork


class Mlp(nn.Module):
    """Its output begins as zero."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(INPUTS, UNITS), nn.Linear(UNITS, UNITS)
        self.last = nn.Linear(UNITS, 1)
        nn.init.zeros_(self.last.weight)
        nn.init.zeros_(self.last.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.last(self.second(self.first(inputs).relu_()).relu_())
        return outputs.squeeze(1)


class TraderNetwork(SeatNetwork):
    """A `SeatNetwork` with a trader's two networks, which its own optimizer leaves alone."""

    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.trader = nn.ModuleDict({"consent": Mlp(), "correction": Mlp()})

    def frozen(self, name: str) -> Bargainer:
        """A copy that plays, without torch."""
        header = self.header().model_copy(update={"trader": 1})
        agent = Bargainer(header, {key: x.numpy() for key, x in self.tensors().items()}, name)
        agent.bind(self.ruleset)
        return agent
