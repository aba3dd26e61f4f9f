"""The two modes of Space Pirates, as the core takes them."""

from dataclasses import replace
from functools import partial

from planets_env.games.space_pirates.actions import ACTION_COUNT
from planets_env.games.space_pirates.integrity import restore
from planets_env.games.space_pirates.names import action_names, event_forms
from planets_env.games.space_pirates.observation import Graph, Observation, Secrets, expose, observe
from planets_env.games.space_pirates.options import Options, boards, prepare
from planets_env.games.space_pirates.position import Position
from planets_env.games.space_pirates.previews import Previews, preview
from planets_env.games.space_pirates.rules.secrets import conceal, reshuffle, sample_hidden
from planets_env.games.space_pirates.rules.treasures import points
from planets_env.games.space_pirates.rules.turn import allow_actions, apply, deal, finish
from planets_env.games.space_pirates.state import State
from planets_env.games.space_pirates.view import SpacePiratesView
from planets_env.kit import Engine, GameSpec, Rules

RULES = Rules(
    deal, apply, allow_actions, finish, points, observe, expose, conceal, sample_hidden,
    reshuffle=reshuffle, preview=preview,
)  # fmt: skip

ENGINE = Engine(
    name="space_pirates",
    state=State,
    rules=RULES,
    action_count=ACTION_COUNT,
    observation=Observation,
    graph=Graph,
    previews=Previews,
    secrets=Secrets,
    memory_fields=("known",),
)

SIMPLE = GameSpec(
    engine=ENGINE,
    options=Options,
    view=SpacePiratesView,
    position=Position,
    worlds=boards,
    prepare=partial(prepare, advanced=False),
    action_names=action_names,
    event_forms=event_forms,
    restore=restore,
)

ADVANCED = replace(SIMPLE, prepare=partial(prepare, advanced=True))
