"""What holds in every state of Mission Planets."""

import numpy as np

from planets_env.games.mission_planets.rules.bases import owners_of
from planets_env.games.mission_planets.rules.counting import whole_table
from planets_env.games.mission_planets.rules.scoring import points, points_known, set_bases
from planets_env.games.mission_planets.rules.starmap import chart
from planets_env.games.mission_planets.rules.trade import covers
from planets_env.games.mission_planets.rules.turn import has_won, win_is_overdue
from planets_env.games.mission_planets.state import (
    ALIEN,
    ANY_PLANET_CARD,
    ANY_SPACE_CARD,
    CARD_KINDS,
    MAX_DECK,
    NO_CARD,
    PLANET_KINDS,
    UNPLACED,
    Phase,
    State,
)
from planets_env.kit import (
    DIE_FACES,
    NOBODY,
    Row,
    below,
    bit,
    check_counts,
    check_turn,
    count,
    decider,
    everybody,
    has,
    listed,
    require,
    seen_from,
    steps_to,
)


def restore(state: State) -> None:
    """Check a state from outside, and work out the fields that are not saved."""
    restore_common(state)
    give, want, phase = np.asarray(state.give), np.asarray(state.want), state.phase
    require(give.any() == (Phase.GIVE <= phase <= Phase.PARTNER), "an offer gives some card")
    require(want.any() == (Phase.WANT <= phase <= Phase.PARTNER), "an offer wants some card")


def restore_common(state: State) -> None:
    """The part of `restore` that every version has."""
    check_turn(state, DIE_FACES)
    tiles = sorted(tile for tile in list(state.tile_at)[: state.spot_count] if tile != ALIEN)
    require(tuple(tiles) == listed(state.planets | state.space_tiles), "each tile must lie once")
    chart(state)
    _check_pieces(state)
    _check_cards(state)
    _check_counts(state)
    _check_offer(state)
    if state.done:
        _check_end(state)
    if decider(state) != NOBODY:
        _check_phase(state)


def _check_pieces(state: State) -> None:
    require(not any(list(state.bases)[state.players :]), "a missing seat has a base")
    require(max(state.toll_owner, state.accepted.bit_length() - 1) < state.players, "no such seat")
    require(max(state.astronaut) < state.roulette_size, "an astronaut is off the roulette")
    for seat in range(state.players):
        ship, bases = state.ship[seat], state.bases[seat]
        if state.phase != Phase.PLACE or ship != UNPLACED:
            tiles = state.planets | state.space_tiles
            require(ship != UNPLACED and has(tiles, ship), "a ship is off the map")
        require(bases & ~state.planets == 0, "a base is on no planet")
        require(count(bases) <= state.base_supply, "a seat has more bases than there are")
        set_bases(state, seat, bases)


def _check_cards(state: State) -> None:
    deck, seen_by = list(state.deck), list(state.deck_seen_by)
    size, hands = state.deck_size, np.asarray(state.hand)
    require(all(card >= PLANET_KINDS for card in deck[:size]), "the deck holds space cards only")
    require(deck[size:] == [NO_CARD] * (MAX_DECK - size), "the deck's size is miscounted")
    require(not any(seen_by[size:]), "somebody has seen a card below the deck")
    for seats in seen_by:
        require(seats < bit(state.players) or seats == whole_table(state), "a deck card is misseen")
    total = hands.sum(0) + np.bincount(np.array(deck[:size], int), minlength=CARD_KINDS)
    total[:PLANET_KINDS] += np.asarray(state.bank)
    require(np.array_equal(total, list(state.supply)), "the cards are not those of the universe")
    require(np.array_equal(hands.sum(1), list(state.hand_size)), "a hand's size is miscounted")


def _check_counts(state: State) -> None:
    hands, known = np.asarray(state.hand), np.asarray(state.known)
    backs = np.add.reduceat(hands, [0, PLANET_KINDS], axis=1, dtype=int)
    check_counts(known, np.hstack([hands, backs]), state.players)
    faces = np.add.reduceat(known[..., :CARD_KINDS], [0, PLANET_KINDS], axis=2, dtype=int)
    require((faces <= known[..., [ANY_PLANET_CARD, ANY_SPACE_CARD]]).all(), "a count is askew")


def check_terms(state: State, give: Row, want: Row, held: Row) -> bool:
    """Check the two sides of an offer, and return whether they have any card."""
    gives, wants = np.asarray(give), np.asarray(want)
    require(max(gives.sum(), wants.sum()) <= state.max_trade_cards, "an offer has too many cards")
    require(not (gives * wants).any(), "an offer wants a card that it gives")
    require(covers(held, give), "an offer gives cards that are not held")
    return bool(gives.any() or wants.any())


def _check_offer(state: State) -> None:
    phase, public = state.phase, state.known[state.players]
    is_open = check_terms(state, state.give, state.want, public[state.turn_seat])
    require(is_open <= state.offers_made <= state.max_offers, "the offers are miscounted")
    require(not state.accepted or phase in (Phase.ANSWER, Phase.PARTNER), "no offer to accept")
    require(not has(state.accepted, state.turn_seat), "the proposer has accepted")
    for seat in listed(state.accepted):
        require(covers(public[seat], state.want), "somebody has accepted without the cards")


def _check_end(state: State) -> None:
    for seat in range(state.players):
        shown = points_known(state, state.players, seat)
        require(shown == points(state, seat), "secret points are shown at the end")
    if state.forfeiter == NOBODY:
        require(state.phase == Phase.ACT, "the game has ended within an action")
        winners = bit(state.turn_seat) if has_won(state) else 0
        require(state.winners == winners, "the player in turn wins with enough points, or nobody")


def _check_phase(state: State) -> None:
    seat, phase = state.turn_seat, state.phase
    require((decider(state) != seat) == (phase == Phase.ANSWER), "the wrong seat is to act")
    require(not win_is_overdue(state), "the player in turn has won already")
    require((phase == Phase.PLACE) == (state.turns == 0), "ships are placed before the first turn")
    require(state.jumps <= 2**14, "there are too many jumps")
    require(not (state.may_not_found and state.found_after_spend), "nothing bars founding")
    if phase == Phase.PLACE:
        placed = steps_to(state, state.starter, seat)
        for other in listed(everybody(state)):
            waits = steps_to(state, state.starter, other) >= placed
            require(waits == (state.ship[other] == UNPLACED), "ships are placed out of order")
    elif phase in (Phase.FUEL_JUMP, Phase.SPEND_JUMP):
        require(state.neighbors[state.ship[seat]], "a jump leads nowhere")
    elif phase == Phase.ANSWER:
        answered = below(steps_to(state, seat, decider(state)))
        require(seen_from(state, seat, state.accepted) <= answered, "an answer is out of order")
    elif phase == Phase.TOLL:
        parties = bit(seat) | bit(state.toll_owner)
        require(count(owners_of(state, state.ship[seat]) & parties) == 2, "no toll is due")
    elif phase == Phase.DISCARD:
        require(state.hand_size[seat] > state.hand_limit, "no discard is due")
