"""What an agent observes. Rows by seat start with the observer and go onward from there."""

from planets_env.games.mission_planets.rules.bases import CARDS_FOR_A_BASE, open_planets
from planets_env.games.mission_planets.rules.scoring import points_known
from planets_env.games.mission_planets.rules.travel import CARDS_FOR_A_JUMP
from planets_env.games.mission_planets.state import (
    ANY_SPACE_CARD,
    CARD_KINDS,
    FARTHEST,
    MAX_DECK,
    MAX_OF_A_CARD,
    MAX_PLANETS,
    MAX_PLAYERS,
    MAX_POINTS_A_BASE,
    MAX_ROULETTE,
    MAX_SET_BONUS,
    MAX_TILES,
    MAX_TRADE_CARDS,
    PLANET_KINDS,
    UNPLACED,
    Odds,
    Phase,
    State,
)
from planets_env.kit import (
    DIE_FACES,
    Array,
    Features,
    Grid,
    Row,
    add_to_each,
    copy,
    count,
    either,
    everybody,
    fill,
    flags,
    has,
    holding,
    ints,
    keep_least,
    rule,
    seat_after,
    seen_from,
    spread,
    steps_to,
    template_of,
)

SPACE_KINDS = CARD_KINDS - PLANET_KINDS
DECK_SHOWN = 2
ROUNDS_SHOWN = 100
POINTS_SHOWN = 20
CARDS_SHOWN = 20
FEW = 4


class Observation(Features):
    phase: Row = flags(
        len(Phase),
        doc="Place, act, jump by fuel, jump by spending, warp, toll, give, want, answer, partner, "
        "discard.",
    )
    seats: Row = flags(MAX_PLAYERS, doc="The seats in play.")
    turn: Row = flags(MAX_PLAYERS, doc="Whose turn it is.")
    to_act: Row = flags(MAX_PLAYERS, doc="Who decides now.")
    rounds_left: int = ints(high=ROUNDS_SHOWN, doc="Rounds until truncation, capped.")
    jumps: int = ints(high=FEW, doc="Jumps available in this turn, capped.")
    offers_left: int = ints(high=FEW, doc="Offers left in this turn, capped.")
    may_not_found: int = flags(doc="The ship came by `spend`, and that bars founding.")
    warp_kind: Row = flags(PLANET_KINDS, doc="The kind of planet that the black hole rolled.")
    toll_owner: Row = flags(MAX_PLAYERS, doc="Who receives the open toll.")
    give: Row = ints(CARD_KINDS, high=MAX_TRADE_CARDS, doc="What the open offer gives.")
    want: Row = ints(CARD_KINDS, high=MAX_TRADE_CARDS, doc="What it wants.")
    accepted: Row = flags(MAX_PLAYERS, doc="Who has accepted it.")

    points: Row = ints(MAX_PLAYERS, high=POINTS_SHOWN, doc="Points known to the observer, capped.")
    hand_size: Row = ints(MAX_PLAYERS, high=CARDS_SHOWN, doc="Cards held, capped.")
    space_cards: Row = ints(
        MAX_PLAYERS, high=CARDS_SHOWN, doc="The least space cards held, capped."
    )
    hands: Grid = ints(
        MAX_PLAYERS,
        CARD_KINDS,
        high=MAX_OF_A_CARD,
        doc="Cards by kind: the observer's own, and the least that others hold.",
    )
    bases_left: int = ints(high=MAX_PLANETS, doc="Bases that the observer can still found.")
    bank: Row = ints(PLANET_KINDS, high=MAX_OF_A_CARD, doc="Planet cards in the bank.")
    deck_size: int = ints(high=MAX_DECK, doc="Cards in the deck.")
    deck_top: Grid = flags(
        DECK_SHOWN, SPACE_KINDS, doc="The deck's top cards, if the observer saw them go under."
    )
    astronauts: Row = ints(MAX_PLAYERS, high=MAX_ROULETTE - 1, doc="Cells past START.")
    next_planet_card: Row = ints(
        PLANET_KINDS, high=DIE_FACES, doc="Faces of the observer's next roll that give each card."
    )
    next_space_card: int = ints(high=DIE_FACES, doc="Faces that give space cards.")
    next_free_jump: int = ints(high=DIE_FACES, doc="Faces that reach START.")

    bases: Grid = flags(MAX_PLAYERS, MAX_PLANETS, doc="Each seat's bases.")
    base_gain: Row = ints(
        MAX_PLANETS,
        high=MAX_POINTS_A_BASE + MAX_SET_BONUS,
        doc="Open points that a base on each planet would add for the observer.",
    )
    cards_for: Row = ints(
        MAX_PLANETS,
        high=CARDS_FOR_A_JUMP,
        doc="The observer's cards for each planet where it may still found, capped.",
    )
    ships: Grid = flags(MAX_PLAYERS, MAX_TILES, doc="Where each ship is. Planets come first.")
    distance: Row = ints(MAX_TILES, high=FARTHEST, doc="Jumps from the observer's ship, capped.")
    distance_by_cards: Grid = ints(
        CARDS_FOR_A_BASE + 1,
        MAX_TILES,
        high=FARTHEST,
        doc="Jumps from each tile to the nearest planet where the observer may still found, "
        "among those for which it holds no card, one, and two or more.",
    )


class Graph(Features):
    distances: Grid = ints(MAX_TILES, MAX_TILES, high=FARTHEST, doc="Jumps between any two tiles.")


class Secrets(Features):
    true_hands: Grid = ints(MAX_PLAYERS, CARD_KINDS, high=MAX_OF_A_CARD, doc="Every hand.")
    deck: Row = ints(MAX_DECK, high=SPACE_KINDS, doc="The deck from the top: 1 is `fuel`, 0 none.")


GRAPH_START = Observation.size


@rule
def observe(state: State, seat: int, out: Array) -> None:
    observe_common(state, seat, out, GRAPH_START)


@rule
def observe_common(state: State, seat: int, out: Array, graph_start: int) -> None:
    """The cells that every version has. A later one puts its own before the graph."""
    seen = Observation(out)
    spread(seen.seats, everybody(state))
    seen.rounds_left = min(state.max_rounds - state.round, ROUNDS_SHOWN)
    if not state.done:
        _observe_turn(state, seat, seen)
    _observe_seats(state, seat, seen)
    _observe_supplies(state, seat, seen)
    _observe_map(state, seat, seen)
    if state.observe_graph:
        copy(Graph(out, graph_start).distances, state.distance)


@rule
def _observe_turn(state: State, seat: int, seen: Observation) -> None:
    seen.phase[state.phase] = 1
    seen.turn[steps_to(state, seat, state.turn_seat)] = 1
    seen.to_act[steps_to(state, seat, state.to_act)] = 1
    seen.jumps = min(state.jumps, FEW)
    seen.offers_left = min(state.max_offers - state.offers_made, FEW)
    seen.may_not_found = state.may_not_found
    seen.warp_kind[state.warp_kind] = state.phase == Phase.WARP
    seen.toll_owner[steps_to(state, seat, state.toll_owner)] = state.phase == Phase.TOLL
    copy(seen.give, state.give)
    copy(seen.want, state.want)
    spread(seen.accepted, seen_from(state, seat, state.accepted))


@rule
def _observe_seats(state: State, seat: int, seen: Observation) -> None:
    for steps in range(state.players):
        other = seat_after(state, seat, steps)
        seen.points[steps] = min(points_known(state, seat, other), POINTS_SHOWN)
        seen.hand_size[steps] = min(state.hand_size[other], CARDS_SHOWN)
        seen.space_cards[steps] = min(state.known[seat, other, ANY_SPACE_CARD], CARDS_SHOWN)
        copy(seen.hands[steps], state.known[seat, other])
        seen.astronauts[steps] = state.astronaut[other]
        spread(seen.bases[steps], state.bases[other])
        if state.ship[other] != UNPLACED:
            seen.ships[steps, state.ship[other]] = 1


@rule
def _observe_supplies(state: State, seat: int, seen: Observation) -> None:
    seen.bases_left = state.base_supply - count(state.bases[seat])
    copy(seen.bank, state.bank)
    seen.deck_size = state.deck_size
    for index in range(DECK_SHOWN):
        known = has(state.deck_seen_by[index], seat)
        seen.deck_top[index, either(known, state.deck[index] - PLANET_KINDS, 0)] = known
    odds = template_of(state).roulette_odds[state.astronaut[seat]]
    copy(seen.next_planet_card, odds)
    seen.next_space_card, seen.next_free_jump = odds[Odds.SPACE_CARD], odds[Odds.FREE_JUMP]


@rule
def _observe_map(state: State, seat: int, seen: Observation) -> None:
    copy(seen.base_gain, state.base_gain[seat])
    if state.ship[seat] == UNPLACED:
        fill(seen.distance, FARTHEST)
    else:
        copy(seen.distance, state.distance[state.ship[seat]])

    fill(seen.distance_by_cards, FARTHEST)
    planets = open_planets(state, seat)
    for kind in range(PLANET_KINDS):
        cards = min(state.hand[seat, kind], CARDS_FOR_A_JUMP)
        add_to_each(seen.cards_for, planets & state.planets_of[kind], cards)
    for cards in range(CARDS_FOR_A_BASE):
        short = planets & holding(seen.cards_for, cards)
        keep_least(seen.distance_by_cards[cards], state.distance, short)
        planets &= ~short
    keep_least(seen.distance_by_cards[CARDS_FOR_A_BASE], state.distance, planets)


@rule
def expose(state: State, seat: int, out: Array) -> None:
    secrets = Secrets(out)
    for steps in range(state.players):
        copy(secrets.true_hands[steps], state.hand[seat_after(state, seat, steps)])
    for index in range(state.deck_size):
        secrets.deck[index] = state.deck[index] - PLANET_KINDS + 1
