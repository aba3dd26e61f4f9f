"""The state of a game of Mission Planets."""

from planets_env.kit import (
    BaseState,
    Code,
    Cube,
    Grid,
    Row,
    bit_sets,
    constant,
    flags,
    ints,
    seldom_read,
)

MAX_PLAYERS = 6
MAX_PLANETS = 16
MAX_SPACE_TILES = 8
MAX_ALIEN_TILES = 7
MAX_ROULETTE = 32
MAX_DRAWS = 3
MAX_OF_A_CARD = 16
MAX_DECK = 48
MAX_TRADE_CARDS = 7
MAX_OFFERS = 100
MAX_POINTS_A_BASE = 5
MAX_SET_BONUS = 5
MAX_POINTS_TO_WIN = 100

MAX_TILES = MAX_PLANETS + MAX_SPACE_TILES
"""The tiles that a ship can enter. Planets are numbered from 0, and space tiles follow."""
FIRST_SPACE_TILE = MAX_PLANETS
ALIEN = MAX_TILES
MAX_SPOTS = MAX_TILES + MAX_ALIEN_TILES
UNPLACED = -1
NO_CARD = -1
FARTHEST = 7


class Card(Code):
    """Planet cards come first, in the order of the black hole's die. They name kinds of planet."""

    FIRE = 0
    ICE = 1
    WATER = 2
    SAND = 3
    GAS = 4
    NEW_EARTH = 5
    FUEL = 6
    EXTRA_PLANET = 7
    BLACK_HOLE = 8
    HIDDEN_BASE = 9
    TERRAFORMING = 10
    ALIEN_INVASION = 11
    METEORITE = 12


CARD_KINDS = len(Card)
PLANET_KINDS = int(Card.FUEL)
MAX_HAND = PLANET_KINDS * MAX_OF_A_CARD + MAX_DECK

# A count has two more cells than a hand, for cards of which only the back was seen.
ANY_PLANET_CARD = CARD_KINDS
ANY_SPACE_CARD = CARD_KINDS + 1
COUNT_CELLS = CARD_KINDS + 2


class Odds(Code):
    """The columns of `roulette_odds` that follow those of the planet cards."""

    SPACE_CARD = PLANET_KINDS
    FREE_JUMP = PLANET_KINDS + 1


class Phase(Code):
    PLACE = 0
    ACT = 1
    FUEL_JUMP = 2
    SPEND_JUMP = 3
    WARP = 4
    TOLL = 5
    GIVE = 6
    WANT = 7
    ANSWER = 8
    PARTNER = 9
    DISCARD = 10


class State(BaseState):
    """The universe, the pieces and cards, and who knows what."""

    points_to_win: int = ints(high=MAX_POINTS_TO_WIN, saved=False)
    hand_limit: int = ints(high=MAX_HAND, saved=False)
    max_offers: int = ints(high=MAX_OFFERS, saved=False)
    max_trade_cards: int = ints(high=MAX_TRADE_CARDS, saved=False)
    found_after_spend: int = flags(saved=False)

    base_supply: int = ints(high=MAX_PLANETS, saved=False)
    planets: int = bit_sets(of=MAX_PLANETS, saved=False)
    space_tiles: int = bit_sets(of=MAX_TILES, saved=False)
    kind_of: Row = ints(MAX_PLANETS, high=PLANET_KINDS - 1, saved=False)
    planets_of: Row = bit_sets(PLANET_KINDS, of=MAX_PLANETS, saved=False)
    points_of: Row = ints(PLANET_KINDS, high=MAX_POINTS_A_BASE, saved=False)
    set_bonus_of: Row = ints(PLANET_KINDS, high=MAX_SET_BONUS, saved=False)
    supply: Row = ints(CARD_KINDS, high=MAX_OF_A_CARD, saved=False)
    roulette_size: int = ints(high=MAX_ROULETTE, saved=False)
    roulette_card: Row = constant(ints(MAX_ROULETTE, low=NO_CARD, high=PLANET_KINDS - 1))
    roulette_draws: Row = constant(ints(MAX_ROULETTE, high=MAX_DRAWS))
    roulette_odds: Grid = constant(ints(MAX_ROULETTE, max(Odds) + 1, high=6))

    spot_count: int = ints(high=MAX_SPOTS, saved=False)
    touching: Row = constant(bit_sets(MAX_SPOTS, of=MAX_SPOTS))
    tile_at: Row = seldom_read(ints(MAX_SPOTS, high=ALIEN, doc="the map's spots, row by row"))
    neighbors: Row = bit_sets(MAX_TILES, of=MAX_TILES, saved=False)
    distance: Grid = ints(MAX_TILES, MAX_TILES, high=FARTHEST, saved=False)

    phase: int = ints(high=max(Phase))
    ship: Row = ints(MAX_PLAYERS, low=UNPLACED, high=MAX_TILES - 1)
    astronaut: Row = ints(MAX_PLAYERS, high=MAX_ROULETTE - 1)
    bases: Row = bit_sets(MAX_PLAYERS, of=MAX_PLANETS)
    base_points: Row = ints(MAX_PLAYERS, high=127, saved=False, doc="set bonuses included")
    base_gain: Grid = ints(MAX_PLAYERS, MAX_PLANETS, high=127, saved=False, doc="by one more base")

    bank: Row = ints(PLANET_KINDS, high=MAX_OF_A_CARD)
    deck_size: int = ints(high=MAX_DECK)
    deck: Row = ints(MAX_DECK, low=NO_CARD, high=max(Card), doc="the top card first")
    deck_seen_by: Row = bit_sets(MAX_DECK, of=MAX_PLAYERS + 1)
    hand: Grid = ints(MAX_PLAYERS, CARD_KINDS, high=MAX_OF_A_CARD)
    hand_size: Row = ints(MAX_PLAYERS, high=MAX_HAND)
    known: Cube = ints(
        MAX_PLAYERS + 1,
        MAX_PLAYERS,
        COUNT_CELLS,
        high=PLANET_KINDS * MAX_OF_A_CARD,
        doc="[observer, holder, card]: the least number that the observer knows to be there; "
        "observer number `players` is somebody at the table who holds nothing",
    )

    roll: int = ints(high=6)
    jumps: int = ints(high=2**15 - 1)
    may_not_found: int = flags(doc="the ship came here by `spend` under `found_after_spend=False`")
    warp_kind: int = ints(high=PLANET_KINDS - 1)
    toll_owner: int = ints(high=MAX_PLAYERS - 1)
    offers_made: int = ints(high=MAX_OFFERS)
    give: Row = ints(CARD_KINDS, high=MAX_TRADE_CARDS)
    want: Row = ints(CARD_KINDS, high=MAX_TRADE_CARDS)
    accepted: int = bit_sets(of=MAX_PLAYERS)
