"""The rule options of version 1."""

from pydantic import Field, StrictBool

from planets_env.games.mission_planets import options as common
from planets_env.games.mission_planets.state import MAX_TRADE_CARDS
from planets_env.games.mission_planets.universe import Universe
from planets_env.games.mission_planets.v1.state import State
from planets_env.kit import Whole


class Options(common.Options):
    """The options of Mission Planets, version 1."""

    max_trade_cards: Whole = Field(
        3, ge=1, le=MAX_TRADE_CARDS, description="Cards on each side of an offer."
    )
    counters: StrictBool = Field(True, description="An offer may be answered with `counter`.")


def prepare(state: State, options: Options, universe: Universe) -> None:
    common.prepare(state, options, universe)
    state.counters = options.counters
