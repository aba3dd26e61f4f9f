"""How `greedy` haggles. Outside a trade it plays as in version 0."""

from planets_agents._games.mission_planets.greedy import choice, trade
from planets_agents._games.skills import Skill
from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.state import CARD_KINDS, Phase
from planets_env.games.mission_planets.v1.actions import Haggle
from planets_env.games.mission_planets.v1.state import Drafting, State
from planets_env.kit import has, is_legal, rule, seat_after, total


@rule
def choose(state: State, skills: int) -> int:
    phase = state.phase
    if phase == Drafting.OFFER:
        if total(state.draft_want, 0, CARD_KINDS):
            return Action.PROPOSE
        return Action.WANT + trade.card_to_want(state, state.draft_give)
    if phase == Drafting.COUNTER:
        return Haggle.CANCEL
    if phase == Phase.ANSWER:
        return choice.answer(state, skills)
    if phase == Phase.PARTNER:
        return trade.choose_partner(state) if state.accepted else _take_a_counter(state, skills)
    return choice.play_on(state, skills)


@rule
def _take_a_counter(state: State, skills: int) -> int:
    """The first that it would have accepted as an offer."""
    for steps in range(1, state.players if has(skills, Skill.TRADE) else 0):
        action, other = Action.PARTNER + steps - 1, seat_after(state, state.to_act, steps)
        gets, gives = state.counter_give[other], state.counter_want[other]
        if is_legal(state.legal, action) and trade.should_accept(state, other, gets, gives):
            return action
    return Action.DECLINE
