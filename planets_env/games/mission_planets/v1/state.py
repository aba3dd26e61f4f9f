"""What haggling adds to the state."""

from planets_env.games.mission_planets import state
from planets_env.games.mission_planets.state import CARD_KINDS, MAX_PLAYERS, MAX_TRADE_CARDS, Phase
from planets_env.kit import Code, Grid, Row, bit_sets, flags, ints


class Drafting(Code):
    """The phases in which a seat builds terms. They take the numbers of version 0's two."""

    OFFER = Phase.GIVE
    COUNTER = Phase.WANT


class State(state.State):
    """Terms are a draft, which only the seat to act knows, until they are proposed."""

    counters: int = flags(saved=False)

    draft_give: Row = ints(CARD_KINDS, high=MAX_TRADE_CARDS)
    draft_want: Row = ints(CARD_KINDS, high=MAX_TRADE_CARDS)
    addressed: int = bit_sets(of=MAX_PLAYERS)
    countered: int = bit_sets(of=MAX_PLAYERS)
    counter_give: Grid = ints(MAX_PLAYERS, CARD_KINDS, high=MAX_TRADE_CARDS)
    counter_want: Grid = ints(MAX_PLAYERS, CARD_KINDS, high=MAX_TRADE_CARDS)
