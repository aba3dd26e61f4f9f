"""The rule options that every game has."""

from pydantic import Field, StrictBool

from planets_env._util.checks import Model, Whole
from planets_env.core.engine.state import MAX_ROUNDS, MAX_SEATS


class BaseOptions(Model):
    """A game's options add to these, and narrow `players`."""

    players: Whole = Field(2, ge=2, le=MAX_SEATS, description="Number of seats.")
    skip_forced: StrictBool = Field(
        True, description="Play a decision with one legal action unasked, except a seat's first."
    )
    max_rounds: Whole = Field(
        500, ge=1, le=MAX_ROUNDS, description="Rounds after which the game is truncated."
    )
    observe_graph: StrictBool = Field(
        False, description="Append the whole map's connections to each observation."
    )
