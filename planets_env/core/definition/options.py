"""The rule options that every game has."""

from typing import Any

from pydantic import Field, SerializerFunctionWrapHandler, StrictBool, model_serializer

from planets_env.core.engine.journal import MAX_EVENTS
from planets_env.core.engine.state import MAX_EVENTS_A_MOVE, MAX_ROUNDS, MAX_SEATS
from planets_env.utils.checks import Model, Whole

_USUAL_MAX_EVENTS = 1024


class BaseOptions(Model):
    """A game's options add to these, and narrow `players`."""

    players: Whole = Field(2, ge=2, le=MAX_SEATS, description="Number of seats.")
    skip_forced: StrictBool = Field(
        True, description="Skip a decision with one legal action, except a seat's first."
    )
    max_rounds: Whole = Field(
        500, ge=1, le=MAX_ROUNDS, description="Rounds after which the game is truncated."
    )
    observe_graph: StrictBool = Field(
        False, description="Append the whole map's connections to each observation."
    )
    observe_previews: StrictBool = Field(
        False, description="Append a few numbers about where each legal action leads."
    )
    max_events: Whole = Field(
        _USUAL_MAX_EVENTS,
        ge=MAX_EVENTS_A_MOVE,
        le=MAX_EVENTS,
        description="The most events that a view holds.",
    )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A saved model holds its options, and lacks those that were added since."""
        super().__setstate__(state)
        for name, field in type(self).model_fields.items():
            vars(self).setdefault(name, field.get_default(call_default_factory=True))

    @model_serializer(mode="wrap")
    def _without_unused_options(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """These change no game, so records and results name them only where they were set."""
        options: dict[str, Any] = dump(self)
        if self.max_events == _USUAL_MAX_EVENTS:
            options.pop("max_events", None)
        if not self.observe_previews:
            options.pop("observe_previews", None)
        return options
