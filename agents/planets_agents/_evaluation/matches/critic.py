"""The critic by whose values luck and trades are measured."""

from typing import Any

import numpy as np

from planets_agents._agents import digest_of
from planets_agents.abilities import is_critic
from planets_env import AgentSource, Batch, InvalidInput, Ruleset
from planets_env.kit import Array
from planets_env.players.player import Player

USUAL_CRITIC = "baseline-v1"
_ROUNDING = 1e-4


class Critic:
    """An agent's `win_chances`, checked. A copy of it works in another process.

    Args:
        source: The agent, or `True` for the usual one.
        purpose: What an error says that it is needed for.
    """

    def __init__(
        self, source: AgentSource | bool, ruleset: Ruleset, purpose: str = "Adjusting for luck"
    ) -> None:
        self._source: AgentSource = USUAL_CRITIC if isinstance(source, bool) else source
        try:
            self._player = Player(self._source, ruleset)
            self.name, agent = self._player.name, self._player.agent
            if not is_critic(agent):
                raise InvalidInput(f"{self.name} has none. Name a policy that has one.")
        except InvalidInput as error:
            raise InvalidInput(f"{purpose} needs a critic for {ruleset.id}: {error}") from None
        # A critic that answers in the wrong form should fail before any game is played.
        self.values(Batch(ruleset.id, 2, **dict(ruleset.options)), np.arange(2))

    def __getstate__(self) -> dict[str, Any]:
        return {"name": self.name, "_player": self._player.without_instances()}

    def digest(self) -> str | None:
        return digest_of(self._source, self._player.agent)

    def values(self, games: Batch, slots: Array) -> Array:
        """Each seat's expected share of the win. In a finished game that is its real share."""
        values = games.win_shares[slots]
        if len(running := np.flatnonzero(games.to_act[slots] >= 0)):
            chances = np.asarray(self._player.agent.win_chances(games, slots[running]))
            shape = len(running), values.shape[1]
            if chances.shape != shape or not (abs(chances - 0.5) <= 0.5 + _ROUNDING).all():
                raise InvalidInput(
                    f"{self.name}.win_chances must give numbers from 0 to 1, with a row for each "
                    "slot and a column for each seat."
                )
            values[running] = chances
        return values


def find_critic(adjust_luck: AgentSource | bool | None, ruleset: Ruleset) -> Critic | None:
    """The critic that an `adjust_luck` argument asks for."""
    return None if adjust_luck is None or adjust_luck is False else Critic(adjust_luck, ruleset)
