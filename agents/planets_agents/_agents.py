"""Agents by name."""

import os
from collections.abc import Mapping, Sequence, Sized
from typing import Any

from planets_agents.digests import agent_digest
from planets_env import AgentSource, InvalidInput, Ruleset
from planets_env.core.ruleset import make_ruleset
from planets_env.players.failures import AgentFailed, making
from planets_env.players.finding import agent_maker, agent_name
from planets_env.players.player import Player

__all__ = ["AgentFailed", "FrozenAgent", "make_agent"]


def make_agent(source: AgentSource, ruleset: Ruleset | None = None) -> Any:
    """Any agent from any of its names, such as `"expert:depth=2"`, a run folder or `module:Class`.

    With a `ruleset` it is bound to that game, or refuses it.
    """
    player = Player(source) if ruleset is None else Player(source, ruleset)
    return player.agent


class FrozenAgent:
    """An agent that is read once, for many matches or envs. Pass it wherever an agent is named.

    Attributes:
        name: What results call it. It holds the settings of an agent that is named in text.
        digest: Its version, or a hash of its weights or of its code and attributes. It is `None`
            for an instance whose attributes cannot be read.
    """

    def __init__(self, source: AgentSource) -> None:
        self.name = agent_name(source)
        with making(self.name):
            self._make, first = agent_maker(source)
            if first is source:  # Its owner may go on changing it.
                self._make, first = agent_maker(self._make())
            elif first is None:
                first = self._make()
        self.digest: str | None = digest_of(source, first)

    def __call__(self) -> Any:
        """A new instance."""
        return self._make()


def list_agents(agents: Sequence[AgentSource], subject: str) -> list[AgentSource]:
    """Check that there are several agents."""
    if isinstance(agents, str | os.PathLike) or not isinstance(agents, Sequence) or len(agents) < 2:
        raise InvalidInput(f"{subject} needs a list of at least two agents.")
    return list(agents)


def ruleset_seating(name: str, agents: Sized, rules: Mapping[str, Any]) -> Ruleset:
    """The game with a seat for each agent."""
    ruleset = make_ruleset(name, {"players": len(agents), **rules})
    if ruleset.players != len(agents):
        raise InvalidInput(f"{ruleset.players} players need as many agents, not {len(agents)}.")
    return ruleset


def digest_of(source: AgentSource, agent: Any) -> str | None:
    """`FrozenAgent.digest` for an agent that has just been made from a source."""
    return source.digest if isinstance(source, FrozenAgent) else agent_digest(source, agent)
