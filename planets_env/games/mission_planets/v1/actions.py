"""The actions and events that follow version 0's, whose ids stay, and their names."""

from planets_env.games.mission_planets import actions, names
from planets_env.games.mission_planets.state import MAX_PLAYERS
from planets_env.games.mission_planets.universe import Universe
from planets_env.kit import Code, Detail, EventForm, EventForms, kind_of_each, seats_onward


class Haggle(Code):
    """The first id of each new kind of action."""

    COUNTER = actions.ACTION_COUNT
    CANCEL = COUNTER + 1
    PROPOSE_TO = CANCEL + 1


ACTION_COUNT = Haggle.PROPOSE_TO + MAX_PLAYERS - 1
KIND_OF = kind_of_each([*actions.Action, *Haggle], ACTION_COUNT)


class HaggleEvent(Code):
    PROPOSE_TO = max(actions.Event) + 1
    COUNTER = PROPOSE_TO + 1
    CANCEL = COUNTER + 1


def action_names(universe: Universe) -> tuple[str, ...]:
    to_one = (f"propose:{onward}" for onward in seats_onward(MAX_PLAYERS).values())
    return *names.action_names(universe), Haggle.COUNTER.label, Haggle.CANCEL.label, *to_one


def event_forms(universe: Universe) -> EventForms:
    to_one = EventForm((Detail("opponent"),))
    return {
        **names.event_forms(universe),
        HaggleEvent.PROPOSE_TO: to_one,
        HaggleEvent.COUNTER: to_one,
        HaggleEvent.CANCEL: EventForm(),
    }
