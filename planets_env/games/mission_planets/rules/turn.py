"""The course of a game: the set-up, the start and end of a turn, and the win."""

from planets_env.games.mission_planets.actions import Action, Event
from planets_env.games.mission_planets.rules.counting import count_shown
from planets_env.games.mission_planets.rules.duels import roll_off
from planets_env.games.mission_planets.rules.roulette import spin_roulette
from planets_env.games.mission_planets.rules.scoring import points, points_for, secret_points
from planets_env.games.mission_planets.rules.starmap import chart
from planets_env.games.mission_planets.state import FIRST_SPACE_TILE, UNPLACED, Card, Phase, State
from planets_env.kit import (
    allow_each,
    bit,
    end_game,
    everybody,
    open_turn,
    pass_turn,
    rule,
    seat_after,
    shuffle_pile,
    tell,
)


@rule
def shuffle_map(state: State) -> None:
    shuffle_pile(state, state.tile_at, state.spot_count, 0)


@rule
def shuffle_deck(state: State) -> None:
    shuffle_pile(state, state.deck, state.deck_size, 1)


@rule
def deal(state: State) -> None:
    """The template holds the starting hands already."""
    shuffle_map(state)
    chart(state)
    shuffle_deck(state)
    state.starter = state.turn_seat = state.to_act = roll_off(state, everybody(state))


@rule
def allow_placing(state: State) -> None:
    free = state.space_tiles
    for seat in range(state.players):
        if state.ship[seat] != UNPLACED:
            free &= ~bit(state.ship[seat])
    allow_each(state, Action.PLACE, free >> FIRST_SPACE_TILE)


@rule
def place_ship(state: State, tile: int) -> bool:
    """Place a ship, and return whether the first turn has opened."""
    state.ship[state.to_act] = tile
    tell(state, Event.PLACE, state.to_act, tile)
    state.turn_seat = state.to_act = seat_after(state, state.to_act, 1)
    if state.to_act != state.starter:
        return False
    open_turn(state, state.starter)
    return True


@rule
def begin_turn(state: State) -> None:
    """A player may have come by enough points out of turn, and then wins before rolling."""
    state.phase = Phase.ACT
    if not has_won(state):
        spin_roulette(state)


@rule
def close_turn(state: State) -> bool:
    """Ask for a discard or pass the turn on, and return whether a new turn has opened."""
    state.jumps = state.may_not_found = state.offers_made = 0
    if state.hand_size[state.turn_seat] > state.hand_limit:
        state.phase = Phase.DISCARD
        return False
    state.phase = Phase.ACT
    state.roll = 0
    if pass_turn(state):
        return True
    finish(state, 0)
    return False


@rule
def has_won(state: State) -> bool:
    return points(state, state.turn_seat) >= state.points_to_win


@rule
def bases_at_last_check(state: State, seat: int) -> int:
    """A new base counts toward the win only once its toll is settled."""
    in_toll = state.phase == Phase.TOLL and seat == state.turn_seat
    return state.bases[seat] & ~bit(state.ship[seat]) if in_toll else state.bases[seat]


@rule
def win_is_overdue(state: State) -> bool:
    """Whether the player in turn had enough points at the latest check. No live game is so."""
    seat = state.turn_seat
    bases = bases_at_last_check(state, seat)
    had = points_for(state, bases) + secret_points(state, bases, state.hand[seat])
    return state.phase != Phase.PLACE and had >= state.points_to_win


@rule
def check_for_win(state: State) -> None:
    """Back in the `ACT` phase an action is complete, a founding's toll included."""
    if state.phase == Phase.ACT and not state.done and has_won(state):
        finish(state, bit(state.turn_seat))


@rule
def finish(state: State, winners: int) -> None:
    """End the game, and show the cards that score."""
    for seat in range(state.players):
        count_shown(state, seat, Card.HIDDEN_BASE, state.hand[seat, Card.HIDDEN_BASE])
        if state.bases[seat] & state.planets_of[Card.SAND]:
            count_shown(state, seat, Card.TERRAFORMING, state.hand[seat, Card.TERRAFORMING])
    end_game(state, winners)
