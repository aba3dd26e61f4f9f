"""Features of version 1: those of version 0, and the whole terms that an action would settle."""

import numpy as np

from planets_agents._games.mission_planets import features as common
from planets_agents.knowledge.feature_writing import put, put_one_hot
from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.state import CARD_KINDS, MAX_PLAYERS, Phase
from planets_env.games.mission_planets.v1.actions import KIND_OF, Haggle
from planets_env.games.mission_planets.v1.observation import Observation
from planets_env.games.mission_planets.v1.state import Drafting, State
from planets_env.kit import Array, Row, rule, scratch, total

KINDS = len(Action) + len(Haggle)
KIND_NUMBER = np.unique(KIND_OF, return_inverse=True)[1]

components = common.components


@rule
def _put_terms(out: Array, at: int, gets: Row, gives: Row) -> int:
    for card in range(CARD_KINDS):
        at = put(out, at, ((gets[card] - gives[card]) / 1,))
    return put(out, at, (total(gets, 0, CARD_KINDS) / 2, total(gives, 0, CARD_KINDS) / 2))


@rule
def describe_situation(observation: Array, templates: Array, out: Array) -> int:
    seen = Observation(observation)
    at = common.put_situation(out, seen, State(templates[common.planet_count(seen)]))
    for seats in (seen.addressed, seen.accepted, seen.countered):
        at = put(out, at, (total(seats, 0, MAX_PLAYERS) / 2,))
    return _put_terms(out, at, seen.counter_want[0], seen.counter_give[0])


@rule
def _read_terms(seen: Observation, other: int, gets: Row, gives: Row) -> None:
    """What the observer would get and give in the deal with a seat that is now at issue."""
    for card in range(CARD_KINDS):
        if seen.phase[Drafting.COUNTER]:
            gets[card], gives[card] = seen.counter_want[0, card], seen.counter_give[0, card]
        elif seen.phase[Phase.ANSWER]:
            gets[card], gives[card] = seen.give[card], seen.want[card]
        elif seen.countered[other]:
            gets[card], gives[card] = seen.counter_give[other, card], seen.counter_want[other, card]
        else:
            gets[card], gives[card] = seen.want[card], seen.give[card]


@rule
def describe_choice(observation: Array, templates: Array, action: int, out: Array) -> int:
    seen, kind = Observation(observation), KIND_OF[action]
    target = action - kind
    names_a_seat = kind == Action.PARTNER or kind == Haggle.PROPOSE_TO
    other = target + 1 if names_a_seat else common.counterpart(seen)
    gets, gives = scratch(CARD_KINDS), scratch(CARD_KINDS)
    gained, lost = common.cards_of(seen, kind, target)
    if kind >= Action.GIVE and kind != Action.DECLINE and kind != Haggle.CANCEL:
        _read_terms(seen, other, gets, gives)
        gained, lost = common.first_card(gets), common.first_card(gives)
        if kind == Action.WANT:
            gained, gets[target] = target, gets[target] + 1
        elif kind == Action.GIVE:
            lost, gives[target] = target, gives[target] + 1
    at = put_one_hot(out, 0, KIND_NUMBER[action], KINDS)
    rules = State(templates[common.planet_count(seen)])
    at = common.put_choice(out, at, seen, rules, kind, target, other, (gained, lost))
    return _put_terms(out, at, gets, gives)
