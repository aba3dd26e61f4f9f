"""A game as a `pyspiel.State`."""

from collections.abc import Callable
from copy import copy
from typing import Any, Self

import pyspiel

from planets_env.core.game import Game
from planets_env.openspiel._recall import Recall
from planets_env.utils.errors import IllegalAction

SAMPLE = 0
"""The one outcome of every chance node."""


class PlanetsState(pyspiel.State):  # type: ignore[misc]
    """A chance node deals, and another follows each decision.

    An action is played only at that node, with dice drawn there, so that no state or clone holds
    anything from which a future roll could be told.

    Attributes:
        game: The whole `Game`, or `None` before the deal. Step the state, not this.
    """

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        # OpenSpiel clones and serializes a state by these attributes.
        self.game: Game | None = None
        self.chosen: int | None = None
        self.recalls = [Recall(seat) for seat in range(game.num_players())]

    def current_player(self) -> int:
        if self.game is None or self.chosen is not None:
            return int(pyspiel.PlayerId.CHANCE)
        return int(pyspiel.PlayerId.TERMINAL) if self.game.done else self.game.to_act

    def is_terminal(self) -> bool:
        return self.game is not None and self.game.done

    def returns(self) -> list[float]:
        return list(self.game.rewards) if self.game else [0.0] * len(self.recalls)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(SAMPLE, 1.0)]

    def _legal_actions(self, player: int) -> list[int]:
        return self.game.legal_actions() if self.game else []

    def _action_to_string(self, player: int, action: int) -> str:
        is_chance = player == pyspiel.PlayerId.CHANCE
        names = (self.game or self.get_game().ruleset).action_names
        return "sample" if is_chance else str(names[action])

    def _apply_action(self, action: int) -> None:
        if self.game and self.chosen is None:
            if action not in self.game.legal_actions():
                self.game.step(action)  # Raises.
            self.recalls[self.game.to_act].add(self.game.view(self.game.to_act), action)
            self.chosen = action
            return
        if action != SAMPLE:
            raise IllegalAction(f"A chance node has the one outcome {SAMPLE}, not {action}.")
        owner = self.get_game()
        seed = owner.dice.getrandbits(63)
        if self.game and self.chosen is not None:
            self.game.reroll(seed)
            self.game.step(self.chosen)
            self.chosen = None
        else:
            self.game = Game(owner.ruleset, seed)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> Self:
        """A state that a player cannot tell from this one, with all that is hidden resampled.

        Its `history` is empty and the other seats' recall begins anew, since both hold secrets.
        """
        state: Self = self.get_game().new_initial_state()
        if self.game:
            state.game = self.game.view(player).sample(int(sampler() * 2**53))
            state.recalls[player] = copy(self.recalls[player])
            state.chosen = self.chosen if player == self.game.to_act else None
        return state

    def __str__(self) -> str:
        if self.game is None:
            return "Not dealt yet."
        chosen = "" if self.chosen is None else f"\nChosen: {self.game.action_names[self.chosen]}"
        return self.game.spectate().situation() + chosen

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own way fails for every Python game with sampled chance."""
        return _deserialize, (self.get_game(), self.serialize())


def _deserialize(game: Any, text: str) -> Any:
    return game.deserialize_state(text)
