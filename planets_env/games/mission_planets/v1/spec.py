"""Version 1 as the core takes it: version 0, with the parts that trade touches replaced."""

from dataclasses import replace

from planets_env.games.mission_planets import spec
from planets_env.games.mission_planets.v1.actions import ACTION_COUNT, action_names, event_forms
from planets_env.games.mission_planets.v1.decisions import allow_actions, apply
from planets_env.games.mission_planets.v1.drafts import conceal, finish
from planets_env.games.mission_planets.v1.integrity import restore
from planets_env.games.mission_planets.v1.menu import MENU
from planets_env.games.mission_planets.v1.observation import Observation, observe
from planets_env.games.mission_planets.v1.options import Options, prepare
from planets_env.games.mission_planets.v1.previews import Previews, preview
from planets_env.games.mission_planets.v1.state import State
from planets_env.games.mission_planets.v1.view import HagglingView

ENGINE = replace(
    spec.ENGINE,
    name="mission_planets_v1",
    state=State,
    rules=spec.ENGINE.rules._replace(
        apply=apply,
        allow_actions=allow_actions,
        finish=finish,
        observe=observe,
        conceal=conceal,
        preview=preview,
    ),
    action_count=ACTION_COUNT,
    observation=Observation,
    previews=Previews,
)

SPEC = replace(
    spec.SPEC,
    engine=ENGINE,
    options=Options,
    view=HagglingView,
    prepare=prepare,
    action_names=action_names,
    event_forms=event_forms,
    restore=restore,
    menu=MENU,
)
