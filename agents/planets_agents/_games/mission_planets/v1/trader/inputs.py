"""What the trader's networks read. Saved policies depend on every input."""

from planets_agents._games.mission_planets.v1.trader.memory import (
    CARD,
    SCALES,
    UNIT,
    Deal,
    Kind,
    Memory,
    grades,
)
from planets_agents.knowledge.trader import Desk
from planets_env.games.mission_planets.rules.scoring import points
from planets_env.games.mission_planets.state import CARD_KINDS, Card
from planets_env.games.mission_planets.v1.state import State
from planets_env.kit import Array, copy, count, fill, rule, steps_to, total

_KINDS = len(Kind)
_SITUATION = 16


@rule
def _put(inputs: Array, at: int, value: float) -> int:
    inputs[at] = value
    return at + 1


@rule
def _squashed(value: float) -> float:
    return value / (1 + abs(value))


@rule
def _put_signed(inputs: Array, at: int, value: float) -> int:
    inputs[at + (value < 0)] = 2 * _squashed(abs(value))
    return at + 2


@rule
def describe_situation(
    desk: Desk, state: State, memory: Memory, asked_for: float, best_bid: float
) -> None:
    """The last two are the gains of the seat in turn: by its offer, and by the best answer yet."""
    out, seat, chances = desk.situation, state.to_act, desk.appraiser.chances
    answers, drafting = seat != state.turn_seat, state.addressed == 0
    offers_left = min(state.max_offers - state.offers_made - drafting, 2)
    fill(out, 0)
    out[int(answers)] = 1
    at = _put(out, 2, 1 / (state.players - 1))
    at = _put(out, at, 2 * chances[seat])
    at = _put(out, at, offers_left / 2)
    at = _put(out, at, offers_left == 0)
    at = _put(out, at, 2 * _squashed(2 * memory.prospect / UNIT))
    at = _put(out, at, 2 / (1 + _points_needed(state, seat)))
    if answers:
        to_all, waited = count(state.addressed) > 1, steps_to(state, state.turn_seat, seat)
        at = _put(out, at, 2 * _squashed(count(state.accepted)))
        at = _put(out, at, 2 * _squashed(count(state.countered)))
        at = _put(out, at, 2 * _squashed(state.players - 1 - waited) if to_all else 0.0)
        at = _put(out, at, 2 * chances[state.turn_seat])
        at = _put_signed(out, at, 2 * asked_for)
        _put_signed(out, at, 2 * best_bid)


@rule
def _points_needed(state: State, seat: int) -> int:
    return max(state.points_to_win - points(state, seat), 0)


@rule
def describe_deal(desk: Desk, state: State, memory: Memory, deal: Deal, gain: float) -> None:
    """For `desk.terms`. `gain` is the seat's own, less its share of the partner's."""
    out = desk.inputs
    copy(out, desk.situation)
    out[_SITUATION + deal.kind] = 1
    at = _put_signed(out, _SITUATION + _KINDS, 2 * deal.own)
    at = _put_signed(out, at, 2 * gain)
    at = _put_signed(out, at, 2 * deal.theirs)
    at = _put_signed(out, at, 2 * deal.net)
    at = _put_signed(out, at, 12 * deal.theirs)
    at = _put_signed(out, at, 12 * deal.net)
    at = _describe_partner(desk, state, deal.partner, at)
    at = _describe_cards(desk, state, deal.partner, at)
    _describe_answers(desk, memory, deal, at)


@rule
def _describe_partner(desk: Desk, state: State, partner: int, at: int) -> int:
    out, size = desk.inputs, state.hand_size[partner]
    at = _put(out, at, 2 * desk.appraiser.chances[partner])
    at = _put(out, at, 2 * _squashed(size - total(state.hand[partner], 0, CARD_KINDS)))
    at = _put(out, at, 2 / (1 + _points_needed(state, partner)))
    at = _put(out, at, _points_needed(state, partner) <= 2)
    at = _put(out, at, _points_needed(state, state.to_act) <= 2)
    at = _put(out, at, 2 * _squashed(max(size - state.hand_limit + 2, 0)))
    return _put(out, at, 2 / (1 + steps_to(state, state.turn_seat, partner)))


@rule
def _describe_cards(desk: Desk, state: State, partner: int, at: int) -> int:
    out, terms = desk.inputs, desk.terms
    given = wanted = uncounted = rare_given = rare_wanted = 0
    for card in range(CARD_KINDS):
        given += max(-terms[card], 0)
        wanted += max(terms[card], 0)
        uncounted += max(terms[card] - state.hand[partner, card], 0)
        if card > Card.FUEL:
            rare_given += max(-terms[card], 0)
            rare_wanted += max(terms[card], 0)
    at = _put(out, at, given / 2)
    at = _put(out, at, wanted / 2)
    at = _put(out, at, given == 0)
    at = _put(out, at, uncounted)
    at = _put(out, at, rare_given)
    at = _put(out, at, rare_wanted)
    return _put_signed(out, at, terms[Card.FUEL])


@rule
def _describe_answers(desk: Desk, memory: Memory, deal: Deal, at: int) -> None:
    out, terms, partner = desk.inputs, desk.terms, deal.partner
    at = _put(out, at, 2 * _squashed(memory.answers[partner] / 10))
    at = _put(out, at, 2 * (memory.yeses[partner] + 0.5) / (memory.answers[partner] + 3))
    graded = grades(deal.theirs, deal.net, total(terms, 0, CARD_KINDS))
    for scale in range(SCALES):
        at = _put(out, at, 2 * _squashed(memory.agreed[partner, scale, graded[scale]] / 3))
        at = _put(out, at, 2 * _squashed(memory.refused[partner, scale, graded[scale]] / 3))

    liked = disliked = given_again = wanted_again = 0
    for card in range(CARD_KINDS):
        liked += terms[card] * memory.liked[partner, card]
        disliked += terms[card] * memory.disliked[partner, card]
        given_again += terms[card] < 0 and memory.last_refused[partner, card] < 0
        wanted_again += terms[card] > 0 and memory.last_refused[partner, card] > 0
    at = _put_signed(out, at, liked / (2 * CARD))
    at = _put_signed(out, at, disliked / (2 * CARD))
    if memory.refusals[partner]:
        at = _put(out, at, 2 * _squashed(memory.refusals[partner]))
        at = _put(out, at, given_again)
        at = _put(out, at, wanted_again)
        _put_signed(out, at, 8 * (deal.theirs - memory.best_refused[partner] / UNIT))
