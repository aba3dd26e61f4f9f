"""A game that only a memory can win: each seat is shown a card, and later has to name it.

With `shown` the card is in the seat's first observation. Without, it is only in an event.
"""

from pydantic import Field, StrictBool

from planets_env import kit
from planets_env.kit import Row, flags, ints, rule

CARDS, ROUNDS = 4, 4


class Told(kit.Code):
    DRAW = 0


class State(kit.BaseState):
    shown: int = flags(saved=False)
    card: Row = ints(2, low=-1, high=CARDS - 1)
    right: Row = flags(2)


class Observation(kit.Features):
    card: Row = flags(CARDS)
    round: Row = flags(ROUNDS + 1)


class Options(kit.BaseOptions):
    players: kit.Whole = Field(2, ge=2, le=2)
    shown: StrictBool = True


def prepare(state, options, world):
    state.shown = options.shown


@rule
def deal(state):
    for seat in range(2):
        state.card[seat] = kit.chance(state, CARDS)
        kit.tell(state, Told.DRAW, seat)
        kit.whisper(state, state.card[seat], kit.bit(seat))
    kit.open_turn(state, 0)


@rule
def allow_actions(state):
    for card in range(CARDS):
        kit.allow(state, card)


@rule
def apply(state, action):
    state.right[state.to_act] = action == state.card[state.to_act]  # Only the last guess counts.
    if state.turns < 2 * ROUNDS:
        kit.pass_turn(state)
    elif state.right[0] == state.right[1]:
        kit.end_game(state, kit.everybody(state))
    else:
        kit.end_game(state, kit.bit(0 if state.right[0] else 1))


@rule
def score(state, seat):
    return 0


@rule
def observe(state, seat, out):
    seen = Observation(out)
    seen.round[(state.turns - 1) // 2] = 1
    if state.shown and state.turns <= 2:
        seen.card[state.card[seat]] = 1


@rule
def conceal(state, seat):
    state.card[1 - seat], state.right[1 - seat] = -1, 0


@rule
def sample_hidden(state, seat):
    state.card[1 - seat] = kit.chance(state, CARDS)


RULES = kit.Rules(
    deal=deal,
    apply=apply,
    allow_actions=allow_actions,
    finish=kit.end_game,
    score=score,
    observe=observe,
    conceal=conceal,
    sample_hidden=sample_hidden,
)
SPEC = kit.GameSpec(
    kit.Engine("recall", State, RULES, CARDS, Observation),
    options=Options,
    prepare=prepare,
    event_forms=lambda world: {Told.DRAW: kit.EventForm(secret=kit.Detail("card", int))},
)
