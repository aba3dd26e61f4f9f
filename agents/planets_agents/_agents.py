"""Agents by name."""

from typing import Any

from planets_env import AgentSource, Ruleset
from planets_env.players.failures import AgentFailed
from planets_env.players.player import Player

__all__ = ["AgentFailed", "make_agent"]


def make_agent(source: AgentSource, ruleset: Ruleset | None = None) -> Any:
    """Any agent from any of its names, such as `"expert:depth=2"`, a run folder or `module:Class`.

    With a `ruleset` it is bound to that game, or refuses it.
    """
    player = Player(source) if ruleset is None else Player(source, ruleset)
    return player.agent
