"""Pig, a dice game without secrets, written with the kit alone.

In a turn, a player rolls a die as often as they dare and adds up the pips. A 1 loses that total
and ends the turn. To hold banks it. The first to bank the goal wins. With best play and a goal of
100, the first player wins 53.06% of games (Neller and Presser, Optimal Play of the Dice Game Pig).
"""

from pydantic import Field

from planets_env import kit
from planets_env.kit import Array, Row, ints, rule

MAX_GOAL = 100
MAX_POINTS = MAX_GOAL + kit.DIE_FACES


class Action(kit.Code):
    ROLL = 0
    HOLD = 1


class Told(kit.Code):
    """The kinds of event."""

    DIE = 0
    HOLD = 1


class State(kit.BaseState):
    goal: int = ints(high=MAX_GOAL, saved=False)
    banked: Row = ints(kit.MAX_SEATS, high=MAX_POINTS)
    turn_total: int = ints(high=MAX_POINTS)


class Observation(kit.Features):
    needed: Row = ints(kit.MAX_SEATS, high=MAX_GOAL, doc="points to bank, from this seat onward")
    turn_total: int = ints(high=MAX_GOAL)
    turn: Row = kit.flags(kit.MAX_SEATS, doc="whose turn it is, from this seat onward")


class Options(kit.BaseOptions):
    goal: kit.Whole = Field(100, ge=2, le=MAX_GOAL, description="The points that win.")


def prepare(state: State, options: Options, world: None) -> None:
    state.goal = options.goal


@rule
def deal(state: State) -> None:
    kit.open_turn(state, 0)


@rule
def allow_actions(state: State) -> None:
    kit.allow(state, Action.ROLL)
    kit.allow_if(state, Action.HOLD, state.turn_total)


@rule
def apply(state: State, action: int) -> None:
    if action == Action.HOLD:
        hold(state)
        return
    seat, pips = state.to_act, kit.roll_die(state)
    kit.tell(state, Told.DIE, seat, pips)
    if pips == 1:
        end_turn(state)
        return
    state.turn_total += pips
    if state.banked[seat] + state.turn_total >= state.goal:
        hold(state)  # Nobody would roll on.


@rule
def hold(state: State) -> None:
    seat = state.to_act
    kit.tell(state, Told.HOLD, seat, state.turn_total)
    state.banked[seat] += state.turn_total
    if state.banked[seat] >= state.goal:
        state.turn_total = 0
        kit.end_game(state, kit.bit(seat))
    else:
        end_turn(state)


@rule
def end_turn(state: State) -> None:
    state.turn_total = 0
    if not kit.pass_turn(state):
        kit.end_game(state, 0)  # The rounds have run out.


@rule
def score(state: State, seat: int) -> int:
    return state.banked[seat]


@rule
def observe(state: State, seat: int, out: Array) -> None:
    seen = Observation(out)
    for steps in range(state.players):
        seen.needed[steps] = max(state.goal - state.banked[kit.seat_after(state, seat, steps)], 0)
    seen.turn_total = state.turn_total
    seen.turn[kit.steps_to(state, seat, state.turn_seat)] = 1


def restore(state: State) -> None:
    kit.check_turn(state, kit.DIE_FACES)
    kit.require(state.done or state.to_act == state.turn_seat, "a seat acts out of turn")
    most = max(*state.banked, state.banked[state.turn_seat] + state.turn_total)
    kit.require(most < state.goal or (state.done and not state.turn_total), "the goal is reached")


class PigView(kit.View):
    def rules_text(self) -> str:
        return (
            "This is Pig. In your turn, roll a die as often as you dare and add up the pips. A 1 "
            "loses that total and ends your turn. To hold banks it and ends your turn. The first "
            f"whose banked points and total reach {self.ruleset.rules['goal']} wins."
        )

    def situation(self) -> str:
        state = State(self.state_bytes)
        banked = ", ".join(f"player_{seat} has {score}" for seat, score in enumerate(self.scores))
        return f"{kit.headline(self)}\nBanked: {banked}. This turn's total: {state.turn_total}."


RULES = kit.Rules(
    deal=deal,
    apply=apply,
    allow_actions=allow_actions,
    finish=kit.end_game,
    score=score,
    observe=observe,
)
EVENTS = {
    Told.DIE: kit.EventForm(details=(kit.Detail("pips"),)),
    Told.HOLD: kit.EventForm(details=(kit.Detail("points"),)),
}
SPEC = kit.GameSpec(
    kit.Engine("pig", State, RULES, len(Action), Observation),
    options=Options,
    view=PigView,
    prepare=prepare,
    action_names=lambda world: tuple(action.label for action in Action),
    event_forms=lambda world: EVENTS,
    restore=restore,
)
