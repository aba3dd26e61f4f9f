"""The roulette: where a roll takes an astronaut, and what that gives."""

from planets_env.games.mission_planets.actions import Event
from planets_env.games.mission_planets.rules.cards import draw_space_card, take_from_bank
from planets_env.games.mission_planets.state import NO_CARD, Odds, State
from planets_env.kit import DIE_FACES, roll_turn_die, rule, tell, template_of


@rule
def cell_after(state: State, cell: int, pips: int) -> int:
    onward = cell + pips
    return onward - state.roulette_size if reaches_start(state, cell, pips) else onward


@rule
def reaches_start(state: State, cell: int, pips: int) -> bool:
    return cell + pips >= state.roulette_size


@rule
def spin_roulette(state: State) -> None:
    seat, universe = state.turn_seat, template_of(state)
    state.roll = 1 + roll_turn_die(state, DIE_FACES)
    cell = cell_after(state, state.astronaut[seat], state.roll)
    tell(state, Event.ROLL, seat, state.roll, cell)
    if reaches_start(state, state.astronaut[seat], state.roll):
        state.jumps += 1
        tell(state, Event.FREE_JUMP, seat)
    state.astronaut[seat] = cell
    if universe.roulette_card[cell] != NO_CARD:
        take_from_bank(state, seat, universe.roulette_card[cell])
    for _ in range(universe.roulette_draws[cell]):
        draw_space_card(state, seat)


def count_odds(state: State) -> None:
    """Note in a template how many faces of the die give each gift, from each cell."""
    for start in range(state.roulette_size):
        odds = state.roulette_odds[start]
        for pips in range(1, DIE_FACES + 1):
            cell = cell_after(state, start, pips)
            if state.roulette_card[cell] != NO_CARD:
                odds[state.roulette_card[cell]] += 1
            odds[Odds.SPACE_CARD] += state.roulette_draws[cell] > 0
            odds[Odds.FREE_JUMP] += reaches_start(state, start, pips)
