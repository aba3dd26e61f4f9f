"""Previews of haggling. All other actions have those of version 0."""

from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.previews import (
    compare_actions,
    preview_deal,
    preview_draft,
    preview_own_actions,
    previews_for,
    refusal_risk,
    rivals,
)
from planets_env.games.mission_planets.v1.actions import ACTION_COUNT, Haggle
from planets_env.games.mission_planets.v1.state import Drafting, State
from planets_env.kit import Array, bit, has, is_legal, rule, seat_after

Previews = previews_for(ACTION_COUNT)


@rule
def preview(state: State, out: Array) -> None:
    seen = Previews(out)
    now = preview_own_actions(state, seen)
    asked = bit(state.turn_seat) if state.phase == Drafting.COUNTER else rivals(state)
    preview_draft(state, seen, now, state.draft_give, state.draft_want, asked)
    if is_legal(state.legal, Action.ACCEPT):
        preview_deal(state, seen, now, Action.ACCEPT, state.turn_seat, state.want, state.give)
    for steps in range(1, state.players):
        rival = seat_after(state, state.to_act, steps)
        close, propose = Action.PARTNER + steps - 1, Haggle.PROPOSE_TO + steps - 1
        if is_legal(state.legal, close) and has(state.countered, rival):
            gives, gets = state.counter_want[rival], state.counter_give[rival]
            preview_deal(state, seen, now, close, rival, gives, gets)
        elif is_legal(state.legal, close):
            preview_deal(state, seen, now, close, rival, state.give, state.want)
        if is_legal(state.legal, propose):
            seen.preview_outlook[propose] = seen.preview_outlook[Action.PROPOSE]
            seen.preview_cost[propose] = seen.preview_cost[Action.PROPOSE]
            seen.preview_risk[propose] = refusal_risk(state, state.draft_want, bit(rival))
    compare_actions(state, seen)
