"""The settings that every algorithm has, and the kinds of number that settings are."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field

from planets_env.core.definition.components import as_keyword
from planets_env.kit import Components, Whole
from planets_training.networks.choice import Text

TUNED = Path(__file__).parents[1] / "configs"

Count = Annotated[Whole, Field(ge=1)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]
Positive = Annotated[Amount, Field(gt=0)]
Share = Annotated[Amount, Field(le=1)]
BatchSize = Annotated[Whole, Field(ge=2)] | None
OptimizerName = Annotated[Literal["adam", "soap"], BeforeValidator(as_keyword)]


class Settings(Components):
    """An algorithm's hyperparameters, as a pydantic model. Subclass it to add your own.

    Where a setting `final_x` has a value, `x` moves to it in a straight line during the training.

    Attributes:
        n_steps: The decisions of each game in one rollout.
        batch_size: About how many decisions make a minibatch. `None` is a whole rollout.
        n_epochs: How often each rollout is learned from.
        optimizer: `"adam"`, or `"soap"`: Adam in the eigenbasis of each layer's inputs.
        learning_rate: That of all the algorithm's optimizers.
        max_grad_norm: The gradient of all their weights is clipped to this length.
        constant: The settings that a rollout is made with, which therefore take no schedule.
    """

    constant: ClassVar[tuple[str, ...]] = ("n_steps", "gamma", "gae_lambda")

    n_steps: Count = 16
    batch_size: BatchSize = 1024
    n_epochs: Count = 1
    optimizer: OptimizerName = "adam"
    learning_rate: Amount = 2e-3
    final_learning_rate: Amount | None = None
    max_grad_norm: Positive = 0.5

    def annealed(self, progress: float) -> Self:
        """The settings at a share of the way through the training."""
        moved: dict[str, Any] = {}
        for key, final in self:
            name = key.removeprefix("final_")
            if name != key and name in type(self).model_fields and final is not None:
                start = getattr(self, name)
                moved[name] = start + (final - start) * progress
        return self.model_copy(update=moved)


class WarmStart(Components):
    """The agent to start from, and how it is imitated."""

    agent: Text | None = None
    decisions: Count = 1_000_000
    learning_rate: Positive = 3e-3
    ent_coef: Amount = 0.1
