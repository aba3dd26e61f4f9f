"""A game as a `pyspiel.State`."""

from collections.abc import Callable
from copy import copy
from typing import Any, Literal, NamedTuple, Self

import pyspiel

from planets_env.core.engine.chance_kernels import DEAL
from planets_env.core.engine.play import NO_ACTION
from planets_env.core.game import Game, legal_id
from planets_env.openspiel._moves import Draw, follow
from planets_env.openspiel._recall import Recall
from planets_env.utils.checks import Model, Whole, validated
from planets_env.utils.errors import IllegalAction, InvalidInput
from planets_env.utils.files import parse_json


class _Origin(NamedTuple):
    """Where a state's history begins, if not before the deal. Nothing changes it."""

    game: Game
    seat: int
    recall: Recall

    def __deepcopy__(self, memo: object) -> Self:
        return self


class _SavedOrigin(Model):
    game: str
    seat: Whole
    recall: str


class _Saved(Model):
    format: Literal["planets-openspiel-state"] = "planets-openspiel-state"
    version: Literal[1] = 1
    game: str
    origin: _SavedOrigin | None = None
    history: list[Whole]


class PlanetsState(pyspiel.State):  # type: ignore[misc]
    """Every draw that the rules make is a chance node, in the deal and in each move.

    Attributes:
        game: The whole `Game`, or `None` before the deal. At a chance node it is as it was before
            the move. Step the state, not this.
    """

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        # OpenSpiel clones a state by these attributes.
        self.game: Game | None = None
        self.recalls = [Recall(seat) for seat in range(game.num_players())]
        self.origin: _Origin | None = None
        self.move, self.forced = DEAL, False
        self.outcomes: list[int] = []
        self.draw: Draw | None = game.first_draw
        if self.draw is None:
            self._play_on()

    def current_player(self) -> int:
        if self.game is None or self.draw:
            return int(pyspiel.PlayerId.CHANCE)
        return int(pyspiel.PlayerId.TERMINAL) if self.game.done else self.game.to_act

    def is_terminal(self) -> bool:
        return self.game is not None and self.game.done

    def returns(self) -> list[float]:
        return list(self.game.rewards) if self.game else [0.0] * len(self.recalls)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self.draw.outcomes() if self.draw else []

    def _legal_actions(self, player: int) -> list[int]:
        return self.game.legal_actions() if self.game else []

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return f"outcome {action}"
        return str((self.game or self.get_game().ruleset).action_names[action])

    def _apply_action(self, action: int) -> None:
        if self.draw:
            self._apply_outcome(self.draw, action)
            return
        assert self.game
        action = legal_id(self.game, action)
        self.recalls[self.game.to_act].add(self.game.view(self.game.to_act), action)
        self.move, self.forced = action, False
        self._play_on()

    def _apply_outcome(self, draw: Draw, outcome: int) -> None:
        if outcome not in (possible := dict(draw.outcomes())):
            raise IllegalAction(f"This chance node has the outcomes {[*possible]}, not {outcome}.")
        self.draw = draw = draw.narrowed(outcome)
        if draw.stop - draw.first == 1:
            self.outcomes.append(draw.first)
            self._play_on()

    def _play_on(self) -> None:
        """Play the move and the forced ones after it, up to a draw that has no outcome yet."""
        ruleset = self.game.ruleset if self.game else self.get_game().ruleset
        while self.move != NO_ACTION:
            outcomes = self.outcomes
            if self.game:
                buffer = self.game._buffer
            elif len(ruleset.worlds) > 1:  # The first outcome has picked one.
                buffer, outcomes = ruleset.blank_game(outcomes[0]), outcomes[1:]
            else:
                buffer = ruleset.blank_game(0)
            chosen = self.game is not None and not self.forced
            result = follow(ruleset, buffer, self.move, outcomes, chosen)
            if isinstance(result, Draw):
                self.draw = result
                return
            self.game = Game.from_buffer(ruleset, buffer, ruleset.engine.state(buffer).to_act)
            self.move, self.forced, self.outcomes, self.draw = result, True, [], None

    def information_state_tensor(self, *player: int) -> list[float]:
        """A seat sees nothing until the whole deal is done, so amid it a tensor would mislead."""
        if self.game is None and self.move_number():
            raise InvalidInput("The deal is not finished. Apply outcomes until a seat is to act.")
        return list(super().information_state_tensor(*player))

    def has_just_chosen(self, player: int) -> bool:
        """Whether the chance node belongs to a move that this player chose."""
        return bool(self.game and self.draw and not self.forced and self.game.to_act == player)

    def begin_at(self, game: Game, seat: int, recall: Recall) -> Self:
        """Make a new state begin at a position, with what one seat recalls of the way there."""
        self.origin = _Origin(game, seat, copy(recall))
        self.game, self.recalls[seat] = game.clone(), copy(recall)
        self.move, self.draw = NO_ACTION, None
        return self

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> Self:
        """A state that a player cannot tell from this one, with all that is hidden resampled.

        Its `history` is empty and the other seats' recall begins anew, since both hold secrets.
        """
        if self.game is None or self.draw:
            raise InvalidInput("A state cannot be resampled at a chance node.")
        sample = self.game.view(player).sample(int(sampler() * 2**53))
        state: Self = self.get_game().new_initial_state()
        return state.begin_at(sample, player, self.recalls[player])

    def __str__(self) -> str:
        lines = [self.game.spectate().situation() if self.game else "Not dealt yet."]
        if self.game and self.draw:
            lines.append(f"Playing: {self.game.action_names[self.move]}")
        if self.draw and (self.outcomes or self.draw.first):
            lines.append(f"Drawn: {self.outcomes}, and next at least {self.draw.first}")
        return "\n".join(lines)

    def serialize(self) -> str:
        """The history as JSON, for the game's `deserialize_state`."""
        origin = None
        if self.origin:
            game, seat, recall = self.origin
            origin = _SavedOrigin(game=game.to_json(), seat=seat, recall=recall.text())
        name = self.get_game().canonical_string
        return _Saved(game=name, origin=origin, history=self.history()).model_dump_json()

    def __reduce__(self) -> tuple[Any, ...]:
        return replay, (self.get_game(), self.serialize())


def replay(game: Any, text: str) -> PlanetsState:
    """The state that `serialize` wrote."""
    saved = validated(_Saved, parse_json(text, "serialized state"), "serialized state")
    if saved.game != game.canonical_string:
        raise InvalidInput(f"serialized state: it is of another game or other options than {game}.")
    state = PlanetsState(game)
    if origin := saved.origin:
        start = Game.from_json(origin.game)
        if start.ruleset is not game.ruleset or not 0 <= origin.seat < start.players:
            raise InvalidInput(f"serialized state: its origin is no position of {game}.")
        state.begin_at(start, origin.seat, Recall.of_text(origin.recall))
    for action in saved.history:
        if not 0 <= action < max(game.num_distinct_actions(), game.max_chance_outcomes()):
            raise InvalidInput(f"serialized state: there is no action {action}.")
        state.apply_action(action)
    return state
