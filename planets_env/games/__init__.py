"""The games. Each is imported only when somebody asks for it."""

GAMES = {
    "space_pirates-v0": "planets_env.games.space_pirates.spec:SIMPLE",
    "space_pirates_advanced-v0": "planets_env.games.space_pirates.spec:ADVANCED",
    "mission_planets-v0": "planets_env.games.mission_planets.spec:SPEC",
    "mission_planets-v1": "planets_env.games.mission_planets.v1.spec:SPEC",
}
