"""How `greedy` haggles. Outside a trade it plays as in version 0."""

from planets_agents._games.mission_planets.greedy import bargaining, choice, prices, trade
from planets_agents.knowledge.skills import BARGAINING, Skill
from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.state import CARD_KINDS, Phase
from planets_env.games.mission_planets.v1.actions import Haggle
from planets_env.games.mission_planets.v1.state import Drafting, State
from planets_env.kit import NO_ACTION, has, is_legal, rule, seat_after, total


@rule
def choose(state: State, skills: int) -> int:
    phase, bargains = state.phase, has(skills, BARGAINING) and has(skills, Skill.TRADE)
    if phase == Drafting.OFFER:
        return _build_offer(state) if bargains else _build_swap(state)
    if phase == Drafting.COUNTER:
        return _build_counter(state) if bargains else Haggle.CANCEL
    if phase == Phase.ANSWER:
        action = choice.answer(state, skills)
        may_counter = bargains and action == Action.DECLINE and state.counters
        return Haggle.COUNTER if may_counter and _next_in_counter(state) != NO_ACTION else action
    if phase == Phase.PARTNER:
        return _close_best_deal(state) if bargains else _close_first_deal(state, skills)
    return choice.play_on(state, skills)


@rule
def _build_swap(state: State) -> int:
    if total(state.draft_want, 0, CARD_KINDS):
        return Action.PROPOSE
    return Action.WANT + trade.card_to_want(state, state.draft_give)


@rule
def _close_first_deal(state: State, skills: int) -> int:
    """If nobody accepted, take a counter-offer that would have been accepted as an offer."""
    for steps in range(1, state.players if has(skills, Skill.TRADE) and not state.accepted else 0):
        action, other = Action.PARTNER + steps - 1, seat_after(state, state.to_act, steps)
        gets, gives = state.counter_give[other], state.counter_want[other]
        if is_legal(state.legal, action) and trade.should_accept(state, other, gets, gives):
            return action
    return trade.choose_partner(state)


@rule
def _build_offer(state: State) -> int:
    """It asks everybody, since any seat may accept or counter and it need close with none."""
    action = bargaining.build_offer(state, state.offers_made, state.draft_give, state.draft_want)
    return action if bargaining.can_add(state, action) else Action.PROPOSE


@rule
def _next_in_counter(state: State) -> int:
    return bargaining.build_terms(state, state.turn_seat, 1, state.draft_give, state.draft_want)


@rule
def _build_counter(state: State) -> int:
    """A counter-offer binds, so its terms are judged once more."""
    action = _next_in_counter(state)
    if bargaining.can_add(state, action):
        return action
    suits = prices.appraise(state, state.turn_seat, state.draft_want, state.draft_give) > 0
    return Action.PROPOSE if suits else Haggle.CANCEL


@rule
def _close_best_deal(state: State) -> int:
    best_action, best = bargaining.best_acceptance(state)
    for steps in range(1, state.players):
        action, other = Action.PARTNER + steps - 1, seat_after(state, state.to_act, steps)
        if has(state.countered, other) and is_legal(state.legal, action):
            value = prices.appraise(
                state, other, state.counter_give[other], state.counter_want[other]
            )
            if value > best:
                best_action, best = action, value
    return best_action
