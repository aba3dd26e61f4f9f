"""Kuhn poker, written with the kit alone.

Two players put in one chip each and get one of three cards. In turn, from seat 0, they pass or
bet one chip more. Who passes after a bet loses the pot. After two passes or two bets the higher
card takes it. With best play, seat 0 loses 1/18 of a chip a game.
"""

from pydantic import Field

from planets_env import kit
from planets_env.kit import Array, Row, flags, ints, rule

CARDS = ("jack", "queen", "king")
UNSEEN = -1


class Action(kit.Code):
    PASS = 0
    BET = 1


class Told(kit.Code):
    """The kinds of event."""

    DRAW = 0
    PASS = 1
    BET = 2
    SHOW = 3


class State(kit.BaseState):
    card: Row = ints(2, low=UNSEEN, high=2)
    bet: Row = flags(2)
    shown: int = flags(doc="whether both cards lie open")


class Observation(kit.Features):
    card: Row = flags(3, doc="jack, queen or king")
    first: int = flags(doc="whether this seat began")
    bet: Row = flags(2, doc="this seat's, then its rival's")


class Secrets(kit.Features):
    rival_card: Row = flags(3)


class Options(kit.BaseOptions):
    players: kit.Whole = Field(2, ge=2, le=2, description="Number of seats.")


@rule
def deal(state: State) -> None:
    state.card[0] = kit.chance(state, 3)
    draw_beside(state, 0)
    for seat in range(2):
        kit.tell(state, Told.DRAW, seat)
        kit.whisper(state, state.card[seat], kit.bit(seat))
    kit.open_turn(state, 0)


@rule
def draw_beside(state: State, seat: int) -> None:
    """Give a seat's rival one of the two other cards."""
    state.card[1 - seat] = (state.card[seat] + 1 + kit.chance(state, 2)) % 3


@rule
def allow_actions(state: State) -> None:
    kit.allow(state, Action.PASS)
    kit.allow(state, Action.BET)


@rule
def apply(state: State, action: int) -> None:
    seat, rival = state.to_act, 1 - state.to_act
    state.bet[seat] = action == Action.BET
    kit.tell(state, Told.BET if state.bet[seat] else Told.PASS, seat)
    if state.bet[seat] < state.bet[rival]:
        kit.end_game(state, kit.bit(rival))
    elif state.bet[seat] == state.bet[rival] and state.turns > 1:
        show_down(state)
    elif not kit.pass_turn(state):
        kit.end_game(state, 0)  # The rounds have run out.


@rule
def show_down(state: State) -> None:
    state.shown = 1
    for seat in range(2):
        kit.tell(state, Told.SHOW, seat, state.card[seat])
    kit.end_game(state, kit.bit(0 if state.card[0] > state.card[1] else 1))


@rule
def chips_won(state: State, seat: int) -> int:
    if not state.winners:
        return 0
    return 1 + state.bet[1 - seat] if kit.has(state.winners, seat) else -1 - state.bet[seat]


@rule
def observe(state: State, seat: int, out: Array) -> None:
    seen = Observation(out)
    seen.card[state.card[seat]] = 1
    seen.first = seat == 0
    seen.bet[0], seen.bet[1] = state.bet[seat], state.bet[1 - seat]


@rule
def expose(state: State, seat: int, out: Array) -> None:
    Secrets(out).rival_card[state.card[1 - seat]] = 1


@rule
def conceal(state: State, seat: int) -> None:
    if not state.shown:
        state.card[1 - seat] = UNSEEN


@rule
def sample_hidden(state: State, seat: int) -> None:
    if not state.shown:
        draw_beside(state, seat)


def restore(state: State) -> None:
    kit.check_turn(state, kit.DIE_FACES)
    kit.require(UNSEEN not in state.card, "a seat has no card")
    kit.require(state.card[0] != state.card[1], "both seats hold the same card")


class KuhnView(kit.View):
    def rules_text(self) -> str:
        return (
            "This is Kuhn poker. Two players put in one chip each and draw a jack, a queen or a "
            "king. In turn they pass or bet one chip more. Who passes after a bet loses the pot. "
            "After two passes or two bets the higher card takes it."
        )


RULES = kit.Rules(
    deal=deal,
    apply=apply,
    allow_actions=allow_actions,
    finish=kit.end_game,
    score=chips_won,
    payoff=chips_won,
    observe=observe,
    expose=expose,
    conceal=conceal,
    sample_hidden=sample_hidden,
)
CARD = kit.Detail("card", CARDS.__getitem__)
EVENTS = {
    Told.DRAW: kit.EventForm(secret=CARD),
    Told.PASS: kit.EventForm(),
    Told.BET: kit.EventForm(),
    Told.SHOW: kit.EventForm(details=(CARD,)),
}
ENGINE = kit.Engine(
    "kuhn_poker",
    State,
    RULES,
    len(Action),
    Observation,
    secrets=Secrets,
    max_payoff=2,
    perfect_recall=True,  # The card, the seat and the bets tell all that has happened.
)
SPEC = kit.GameSpec(
    ENGINE,
    options=Options,
    view=KuhnView,
    action_names=lambda world: tuple(action.label for action in Action),
    event_forms=lambda world: EVENTS,
    restore=restore,
)
