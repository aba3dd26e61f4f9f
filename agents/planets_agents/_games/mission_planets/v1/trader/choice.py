"""Each choice in a trade takes the terms with the best chance of a yes times the gain by it."""

from typing import NamedTuple

from planets_agents._games.mission_planets.afterstates.appraisal import rivalry, survey_table
from planets_agents._games.mission_planets.afterstates.bargaining import (
    closing,
    may_trade,
    next_card,
)
from planets_agents._games.mission_planets.v1.bargaining import read_terms
from planets_agents._games.mission_planets.v1.trader.candidates import (
    CANDIDATES,
    Price,
    find_candidates,
    gain_of,
    may_hold,
    take_best,
    write_terms,
)
from planets_agents._games.mission_planets.v1.trader.inputs import describe_deal, describe_situation
from planets_agents._games.mission_planets.v1.trader.memory import (
    UNIT,
    Deal,
    Kind,
    Memory,
    hear_answers,
    note_answer,
    note_plan,
)
from planets_agents.knowledge.trader import (
    Desk,
    Notes,
    Stance,
    chance_of_consent,
    estimate,
    output,
    stakes,
)
from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.state import CARD_KINDS, Phase
from planets_env.games.mission_planets.v1.actions import Haggle
from planets_env.games.mission_planets.v1.drafts import is_drafting
from planets_env.games.mission_planets.v1.state import State
from planets_env.kit import NO_ACTION, Array, bit, copy, everybody, has, is_legal, rule

_WORTH_ASKING = 3e-4
"""Terms that promise less of the win than this are not put, so that nobody is pestered."""
_FINALISTS = 6
"""So many candidates are valued as wholes."""


class Verdict(NamedTuple):
    estimate: float
    gain: float
    """What the deal adds to the seat's chance to win, over no deal, as its stance sees that."""


@rule
def _deal(desk: Desk, state: State, kind: int, partner: int, own: float, theirs: float) -> Deal:
    net = theirs - rivalry(desk.appraiser, partner, state.to_act) * own
    return Deal(kind, partner, own, theirs, net)


@rule
def _judge(desk: Desk, state: State, memory: Memory, deal: Deal, corrected: bool) -> Verdict:
    """This leaves the deal's inputs on the desk."""
    seat, chances, stance = state.to_act, desk.appraiser.chances, desk.stance
    conceded = rivalry(desk.appraiser, seat, deal.partner) * deal.theirs
    describe_deal(desk, state, memory, deal, deal.own - conceded)
    estimated = estimate(chances[seat], chances[deal.partner], deal.own, deal.theirs)
    log_odds = stance[Stance.SELFISH] * deal.own - stance[Stance.SPITE] * conceded
    log_odds -= stance[Stance.MARGIN]
    for card in range(CARD_KINDS):
        log_odds += stance[Stance.PRICES + card] * desk.terms[card]
    if corrected:
        with_it = output(desk.weights.correction, desk.inputs, desk.hidden)
        without = output(desk.weights.correction, desk.situation, desk.hidden)
        log_odds += stance[Stance.LEARNED] * (with_it - without)
    return Verdict(estimated, stance[Stance.LEARNED] * estimated + stakes(chances[seat]) * log_odds)


@rule
def _note(notes: Notes, row: int, desk: Desk, partner: int, verdict: Verdict) -> None:
    notes.partners[row, partner], notes.estimates[row, partner] = True, verdict.estimate
    copy(notes.deals[row, partner], desk.inputs)


@rule
def _rank_candidates(desk: Desk, state: State, memory: Memory, kind: int) -> None:
    for partner in range(state.players):
        for place in range(CANDIDATES):
            sides, prices = desk.candidates[partner, place], desk.candidate_prices[partner, place]
            if prices[Price.RANK] > 0:
                write_terms(sides[0], sides[1], desk.terms)
                deal = _deal(desk, state, kind, partner, prices[Price.OWN], prices[Price.THEIRS])
                gain = _judge(desk, state, memory, deal, False).gain
                prices[Price.RANK] = gain * chance_of_consent(desk)


@rule
def _could_pay(desk: Desk, state: State, partner: int) -> bool:
    missing = 0
    for card in range(CARD_KINDS):
        missing += desk.terms[card] > may_hold(state, partner, card)
    return missing == 0


@rule
def _expected_best(gains: Array, consents: Array, players: int) -> float:
    """The mean gain of closing with the best of those who agree."""
    expected = 0.0
    for partner in range(players):
        reached = consents[partner]
        for other in range(players):
            if (gains[other], other) > (gains[partner], partner):
                reached *= 1 - consents[other]
        expected += reached * max(gains[partner], 0.0)
    return expected


@rule
def _plan(
    desk: Desk, state: State, memory: Memory, partners: int, least: float, notes: Notes, row: int
) -> bool:
    """Note the best terms for a draft, if they promise more than `least`."""
    kind = Kind.OFFER if state.to_act == state.turn_seat else Kind.COUNTER
    gains, consents, found = desk.gains, desk.consents, False
    _rank_candidates(desk, state, memory, kind)
    for _ in range(_FINALISTS):
        if not take_best(desk, state):
            break
        own, asked = gain_of(desk, state, state.to_act, 1), 0
        for partner in range(state.players):
            gains[partner] = consents[partner] = 0
            if has(partners, partner) and _could_pay(desk, state, partner):
                asked |= bit(partner)
                desk.partners_gains[partner] = theirs = gain_of(desk, state, partner, -1)
                deal = _deal(desk, state, kind, partner, own, theirs)
                gains[partner] = _judge(desk, state, memory, deal, True).gain
                consents[partner] = chance_of_consent(desk)
        promise = _expected_best(gains, consents, state.players)
        if promise > least:
            least, found, memory.awaited = promise, True, 0
            for partner in range(state.players):
                notes.partners[row, partner] = False
                if has(asked, partner):
                    deal = _deal(desk, state, kind, partner, own, desk.partners_gains[partner])
                    _note(notes, row, desk, partner, _judge(desk, state, memory, deal, False))
                    note_plan(memory, state, deal, desk.terms)
    return found


@rule
def _deal_on_the_table(desk: Desk, state: State, memory: Memory, partner: int) -> Deal:
    """Write the terms that stand between the two. A partner's own show what it likes."""
    ours = read_terms(state, partner, desk.terms)
    kind = Kind.THEIR_COUNTER if state.phase == Phase.PARTNER else Kind.THEIR_OFFER
    own, theirs = gain_of(desk, state, state.to_act, 1), gain_of(desk, state, partner, -1)
    deal = _deal(desk, state, Kind.OFFER if ours else kind, partner, own, theirs)
    if not ours:
        note_answer(memory, partner, desk.terms, theirs, deal.net, True)
    return deal


@rule
def _close(desk: Desk, state: State, memory: Memory, notes: Notes, row: int) -> int:
    describe_situation(desk, state, memory, 0.0, 0.0)
    best, most, chosen = int(Action.DECLINE), 0.0, state.to_act
    for steps in range(1, state.players):
        action, partner = closing(state, steps)
        if action != NO_ACTION:
            deal = _deal_on_the_table(desk, state, memory, partner)
            verdict = _judge(desk, state, memory, deal, True)
            if verdict.gain > most:
                notes.partners[row, chosen] = False
                _note(notes, row, desk, partner, verdict)
                best, most, chosen = action, verdict.gain, partner
    return best


@rule
def _next_step(state: State, memory: Memory) -> int:
    step = next_card(memory.plan, state.draft_give, state.draft_want)
    if step == NO_ACTION or not is_legal(state.legal, step):  # Somebody else began the draft.
        memory.awaited = 0
        return Haggle.CANCEL
    return step


@rule
def choose(desk: Desk, state: State, memory: Memory, notes: Notes, row: int) -> int:
    """The next step of a trade, or else `NO_ACTION`.

    An offer goes to everybody, since it binds to nothing and may draw counter-offers.
    """
    if is_drafting(state) and memory.drafting and memory.turn == state.turns:
        return _next_step(state, memory)
    hear_answers(memory, state)
    if not may_trade(state, desk.stance[Stance.OFFERS] != 0):
        return NO_ACTION
    survey_table(desk.appraiser, state)
    seat, proposer = state.to_act, state.turn_seat
    notes.stakes[row] = stakes(desk.appraiser.chances[seat])
    if state.phase == Phase.PARTNER:
        return _close(desk, state, memory, notes, row)

    partners = everybody(state) & ~bit(seat) if seat == proposer else bit(proposer)
    may_draft = seat == proposer or (state.counters != 0 and desk.stance[Stance.COUNTERS] != 0)
    prospect = find_candidates(desk, state, partners if may_draft else 0)
    memory.prospect = int(UNIT * prospect)
    action, promise = NO_ACTION, 0.0
    if seat == proposer:
        describe_situation(desk, state, memory, 0.0, 0.0)
        # Terms that fail may still draw counter-offers, and keeping silent draws none.
        otherwise = output(desk.weights.correction, desk.situation, desk.hidden)
        promise = -desk.stance[Stance.LEARNED] * notes.stakes[row] * otherwise
    else:
        action, promise = _answer(desk, state, memory, notes, row)
    drafts = _plan(desk, state, memory, partners, promise + _WORTH_ASKING, notes, row)
    notes.asks[row] = drafts or seat != proposer
    copy(notes.situations[row], desk.situation)
    if drafts:
        return Haggle.COUNTER if state.phase == Phase.ANSWER else _next_step(state, memory)
    return Haggle.CANCEL if is_drafting(state) else action


@rule
def _best_counter(desk: Desk, state: State) -> float:
    """The most that the seat in turn would gain by a counter-offer that it has had."""
    best = 0.0
    for rival in range(state.players):
        if has(state.countered, rival):
            for card in range(CARD_KINDS):
                desk.terms[card] = state.counter_give[rival, card] - state.counter_want[rival, card]
            best = max(best, gain_of(desk, state, state.turn_seat, 1))
    return best


@rule
def _answer(desk: Desk, state: State, memory: Memory, notes: Notes, row: int) -> tuple[int, float]:
    """`accept` or `decline`, and what that promises."""
    best_bid = _best_counter(desk, state)
    deal = _deal_on_the_table(desk, state, memory, state.turn_seat)
    best_bid = max(best_bid, deal.theirs) if state.accepted else best_bid
    describe_situation(desk, state, memory, deal.theirs, best_bid)
    verdict = _judge(desk, state, memory, deal, True)
    if verdict.gain <= 0 or not is_legal(state.legal, Action.ACCEPT):
        return Action.DECLINE, 0.0
    _note(notes, row, desk, deal.partner, verdict)
    return Action.ACCEPT, verdict.gain * chance_of_consent(desk)
