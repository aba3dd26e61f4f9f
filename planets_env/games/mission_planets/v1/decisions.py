"""Which rule speaks in each phase of a trade, and which rule plays each of its actions."""

from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.rules import decisions, turn
from planets_env.games.mission_planets.state import Phase
from planets_env.games.mission_planets.v1 import drafts, haggling
from planets_env.games.mission_planets.v1.actions import KIND_OF, Haggle
from planets_env.games.mission_planets.v1.state import Drafting, State
from planets_env.kit import rule, seat_after


@rule
def allow_actions(state: State) -> None:
    phase = state.phase
    if phase == Phase.ACT:
        decisions.allow_own_actions(state)
        haggling.allow_new_offer(state)
    elif drafts.is_drafting(state):
        drafts.allow_drafting(state)
    elif phase == Phase.ANSWER:
        haggling.allow_answers(state)
    elif phase == Phase.PARTNER:
        haggling.allow_partners(state)
    else:
        decisions.allow_follow_ups(state)


@rule
def apply(state: State, action: int) -> None:
    kind = KIND_OF[action]
    if kind >= Action.GIVE:
        _negotiate(state, kind, action - kind)
    else:
        decisions.play_own_action(state, kind, action - kind)
    turn.check_for_win(state)


@rule
def _negotiate(state: State, kind: int, target: int) -> None:
    if kind == Action.WANT:
        drafts.add_card(state, state.draft_want, target)
    elif kind == Action.GIVE:
        drafts.add_card(state, state.draft_give, target)
    elif kind == Action.PROPOSE:
        haggling.propose(state)
    elif kind == Haggle.PROPOSE_TO:
        haggling.propose_to(state, seat_after(state, state.turn_seat, target + 1))
    elif kind == Haggle.CANCEL:
        haggling.cancel(state)
    elif kind == Haggle.COUNTER:
        state.phase = Drafting.COUNTER
    elif kind == Action.DECLINE:
        haggling.decline(state)
    elif kind == Action.ACCEPT:
        haggling.accept(state)
    else:
        haggling.trade_with(state, seat_after(state, state.turn_seat, target + 1))
