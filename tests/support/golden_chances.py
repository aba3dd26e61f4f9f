"""baseline-v1's values in seeded positions. Running this file prints the frozen file's text."""

import json

from corpus import midgame

from planets_agents.policies import BaselineV1

CASES = {
    "space_pirates": {},
    "space_pirates_advanced": {"board": ["default", "small"]},
    "mission_planets": {"universe": ["default", "small"]},
    "mission_planets-v1": {},
}


def chances_and_odds(name):
    """Those of the critic, and the odds of the likeliest action with its id added."""
    games, policy = midgame(name, 24, 35, players=[2, 3], **CASES[name]), BaselineV1()
    policy.bind(games.ruleset)
    odds = policy.odds(games).round(3)
    return [*policy.win_chances(games)[:, 0].tolist(), *(odds.argmax(1) + odds.max(1)).tolist()]


if __name__ == "__main__":
    print(json.dumps({name: [round(x, 4) for x in chances_and_odds(name)] for name in CASES}))
