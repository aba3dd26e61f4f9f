"""What a seat remembers of how each partner has answered in this game."""

import math
from typing import NamedTuple

from planets_agents.knowledge.seat_network import clamp
from planets_env.games.mission_planets.state import (
    CARD_KINDS,
    MAX_HAND,
    MAX_PLAYERS,
    MAX_TRADE_CARDS,
    Phase,
)
from planets_env.games.mission_planets.v1.state import State
from planets_env.kit import (
    Code,
    Cube,
    Grid,
    Row,
    Struct,
    bit,
    bit_sets,
    fill,
    flags,
    has,
    ints,
    rule,
    total,
)

GRADES = 12
UNIT = 1000
"""Log-odds are kept in thousandths."""
CARD = 64
"""What a card adds to a fading sum."""
_MOST = 2**31 - 1


class Scale(Code):
    """Ways to grade terms. A partner may go by any of them."""

    GAIN = 0
    NET_GAIN = 1
    CARDS = 2


SCALES = len(Scale)


class Kind(Code):
    OFFER = 0
    COUNTER = 1
    THEIR_OFFER = 2
    THEIR_COUNTER = 3


class Deal(NamedTuple):
    """Some terms as they bear on two seats. Gains are in log-odds of each side's win."""

    kind: int
    partner: int
    own: float
    theirs: float
    net: float
    """The partner's gain, less its share of the loss that the other's gain brings."""


class Memory(Struct):
    """All zeros at the start of a game. Rows are by partner."""

    plan: Row = ints(CARD_KINDS, low=-MAX_TRADE_CARDS, high=MAX_TRADE_CARDS)
    drafting: int = flags()
    awaited: int = bit_sets(of=MAX_PLAYERS)
    countered: int = flags()
    hand: Row = ints(CARD_KINDS, high=MAX_HAND, doc="when the plan was made")
    prospect: int = ints(high=_MOST)
    planned_gain: Row = ints(MAX_PLAYERS, low=-_MOST, high=_MOST)
    planned_net: Row = ints(MAX_PLAYERS, low=-_MOST, high=_MOST)

    answers: Row = ints(MAX_PLAYERS, high=_MOST)
    yeses: Row = ints(MAX_PLAYERS, high=_MOST)
    agreed: Cube = ints(MAX_PLAYERS, SCALES, GRADES, high=_MOST, doc="to this grade or worse")
    refused: Cube = ints(MAX_PLAYERS, SCALES, GRADES, high=_MOST, doc="this grade or better")
    liked: Grid = ints(MAX_PLAYERS, CARD_KINDS, low=-_MOST, high=_MOST, doc="a fading sum of terms")
    disliked: Grid = ints(MAX_PLAYERS, CARD_KINDS, low=-_MOST, high=_MOST)

    turn: int = ints(high=_MOST, doc="the one that the next three are about")
    refusals: Row = ints(MAX_PLAYERS, high=_MOST)
    best_refused: Row = ints(MAX_PLAYERS, low=-_MOST, high=_MOST)
    last_refused: Grid = ints(MAX_PLAYERS, CARD_KINDS, low=-MAX_TRADE_CARDS, high=MAX_TRADE_CARDS)


@rule
def grade(gain: float) -> int:
    """Grades are finest about zero, where answers turn."""
    steps = int(7 * math.sqrt(abs(gain)))
    return clamp(GRADES // 2 + steps if gain >= 0 else GRADES // 2 - 1 - steps, GRADES)


@rule
def grades(gain: float, net: float, cards_got: int) -> tuple[int, int, int]:
    """One for each `Scale`."""
    return grade(gain), grade(net), clamp(GRADES // 2 - cards_got, GRADES)


@rule
def note_plan(memory: Memory, state: State, deal: Deal, terms: Row) -> None:
    memory.drafting, memory.countered = 1, deal.kind == Kind.COUNTER
    memory.awaited |= bit(deal.partner)
    memory.planned_gain[deal.partner] = int(UNIT * deal.theirs)
    memory.planned_net[deal.partner] = int(UNIT * deal.net)
    for card in range(CARD_KINDS):
        memory.plan[card], memory.hand[card] = terms[card], state.hand[state.to_act, card]


@rule
def note_answer(
    memory: Memory, partner: int, terms: Row, gain: float, net: float, yes: bool
) -> None:
    graded = grades(gain, net, total(terms, 0, CARD_KINDS))
    for scale in range(SCALES):
        for level in range(GRADES):
            memory.agreed[partner, scale, level] += yes and level >= graded[scale]
            memory.refused[partner, scale, level] += not yes and level <= graded[scale]
    sums = memory.liked[partner] if yes else memory.disliked[partner]
    for card in range(CARD_KINDS):
        sums[card] = int(0.7 * sums[card]) + CARD * terms[card]


@rule
def hear_answers(memory: Memory, state: State) -> None:
    """Call this at each decision outside a draft. An offer that nobody took leaves no trace."""
    for partner in range(state.players):
        if not has(memory.awaited, partner):
            continue
        if memory.countered:
            yes = _hand_has_followed(memory, state)
        else:
            yes = state.phase == Phase.PARTNER and has(state.accepted, partner)
        gain = memory.planned_gain[partner]
        note_answer(
            memory, partner, memory.plan, gain / UNIT, memory.planned_net[partner] / UNIT, yes
        )
        memory.answers[partner] += 1
        memory.yeses[partner] += yes
        if not yes:
            _note_refusal(memory, partner, gain)
    memory.awaited = memory.drafting = 0
    if memory.turn != state.turns:
        memory.turn = state.turns
        fill(memory.refusals, 0)


@rule
def _note_refusal(memory: Memory, partner: int, gain: int) -> None:
    if not memory.refusals[partner] or gain > memory.best_refused[partner]:
        memory.best_refused[partner] = gain
    memory.refusals[partner] += 1
    for card in range(CARD_KINDS):
        memory.last_refused[partner, card] = memory.plan[card]


@rule
def _hand_has_followed(memory: Memory, state: State) -> bool:
    """Whether a counter-offer was taken. A later draw can now and then hide that."""
    followed = planned = 0
    for card in range(CARD_KINDS):
        followed += memory.plan[card] * (state.hand[state.to_act, card] - memory.hand[card])
        planned += memory.plan[card] ** 2
    return 2 * followed > planned
