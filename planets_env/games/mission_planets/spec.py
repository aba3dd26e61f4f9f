"""Mission Planets, as the core takes it."""

from planets_env.games.mission_planets.actions import ACTION_COUNT
from planets_env.games.mission_planets.integrity import restore
from planets_env.games.mission_planets.names import action_names, event_forms
from planets_env.games.mission_planets.observation import (
    Graph,
    Observation,
    Secrets,
    expose,
    observe,
)
from planets_env.games.mission_planets.options import Options, prepare, universes
from planets_env.games.mission_planets.position import Position
from planets_env.games.mission_planets.previews import Previews, preview
from planets_env.games.mission_planets.rules.decisions import allow_actions, apply
from planets_env.games.mission_planets.rules.scoring import points
from planets_env.games.mission_planets.rules.secrets import conceal, reshuffle, sample_hidden
from planets_env.games.mission_planets.rules.turn import deal, finish
from planets_env.games.mission_planets.state import State
from planets_env.games.mission_planets.view import MissionPlanetsView
from planets_env.kit import Engine, GameSpec, Rules

RULES = Rules(
    deal, apply, allow_actions, finish, points, observe, expose, conceal, sample_hidden,
    reshuffle=reshuffle, preview=preview,
)  # fmt: skip

ENGINE = Engine(
    name="mission_planets",
    state=State,
    rules=RULES,
    action_count=ACTION_COUNT,
    observation=Observation,
    graph=Graph,
    previews=Previews,
    secrets=Secrets,
)

SPEC = GameSpec(
    engine=ENGINE,
    options=Options,
    view=MissionPlanetsView,
    position=Position,
    worlds=universes,
    prepare=prepare,
    action_names=action_names,
    event_forms=event_forms,
    restore=restore,
)
