"""A ruleset as a `pyspiel.Game`."""

import random
from functools import cache, partial
from typing import Any

import numpy as np
import pyspiel

from planets_env.core.registry import find_game, player_counts
from planets_env.core.ruleset import Ruleset, make_ruleset
from planets_env.openspiel._state import PlanetsState
from planets_env.utils.arrays import Array
from planets_env.utils.checks import integer
from planets_env.utils.errors import InvalidInput

_NO_SEED = -1
_MAX_GAME_LENGTH = 10**9
"""OpenSpiel demands a bound on decisions, and the rules bound only the rounds."""


class PlanetsGame(pyspiel.Game):  # type: ignore[misc]
    """What `pyspiel.load_game` returns. Make one yourself for options that a string cannot hold.

    Args:
        ruleset: The game and its options.
        seed: Fixes the one stream from which all this game's states sample. `None` draws one.
    """

    def __init__(
        self, ruleset: Ruleset, seed: int | None = None, parameters: dict[str, Any] | None = None
    ) -> None:
        most = ruleset.engine.max_payoff
        info = pyspiel.GameInfo(
            num_distinct_actions=ruleset.action_count,
            max_chance_outcomes=1,
            num_players=ruleset.players,
            min_utility=-most,
            max_utility=most,
            utility_sum=0.0,
            max_game_length=_MAX_GAME_LENGTH,
        )
        super().__init__(_game_type(ruleset.id), info, parameters or _plain(ruleset.rules))
        self.ruleset = ruleset
        self.dice = random.Random(seed if seed is None else integer("seed", seed, 0))

    def new_initial_state(self) -> PlanetsState:
        """The chance node that deals."""
        return PlanetsState(self)

    def max_chance_nodes_in_history(self) -> int:
        return _MAX_GAME_LENGTH + 1

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "_Observer":
        if isinstance(kind, dict):  # Without a kind, OpenSpiel passes the parameters first.
            kind, params = None, kind
        kind = kind or pyspiel.IIGObservationType(perfect_recall=False)
        single = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params or not (single and kind.public_info):
            raise InvalidInput("The only observers are those of all that one seat knows.")
        return _Observer(self.ruleset, kind.perfect_recall)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy gets a stream of its own, or it would foretell this one's dice."""
        return type(self), (self.ruleset, self.dice.getrandbits(63), self.get_parameters())


class _Observer:
    """Perfect recall has no tensor, since a history has no bound on its length."""

    def __init__(self, ruleset: Ruleset, perfect_recall: bool) -> None:
        self._layout, self._perfect_recall = ruleset.observation, perfect_recall
        self.tensor: Array | None = None
        self.dict: dict[str, Array] = {}
        if not perfect_recall:
            self.tensor = np.zeros(self._layout.size, np.float32)
            self.dict = {"observation": self.tensor}

    def set_from(self, state: PlanetsState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = self._layout.scaled(state.game.observe(player)[0]) if state.game else 0

    def string_from(self, state: PlanetsState, player: int) -> str:
        view = state.game.view(player) if state.game else None
        if self._perfect_recall:
            waiting = view and state.chosen is not None and view.to_act == player
            return state.recalls[player].text(None if waiting else view)
        return f"seat {player}\n{view.situation()}" if view else f"seat {player}"


def register(name: str) -> None:
    """Offer a game to `pyspiel.load_game`. Only one that is added after the import needs this."""
    game_id, _ = find_game(name)
    load = partial(_load, game_id)
    # OpenSpiel drops it after Python has shut down, which crashes if that is the last reference.
    vars(load)["itself"] = load
    pyspiel.register_game(_game_type(game_id), load)


def _load(game_id: str, parameters: dict[str, Any]) -> PlanetsGame:
    rules = dict(parameters)
    seed = integer("rng_seed", rules.pop("rng_seed"), _NO_SEED)
    return PlanetsGame(make_ruleset(game_id, rules), None if seed == _NO_SEED else seed, parameters)


@cache
def _game_type(game_id: str) -> Any:
    options, counts = find_game(game_id)[1].options, player_counts(game_id)
    defaults = {name: field.default for name, field in options.model_fields.items()}
    kinds = pyspiel.GameType
    return kinds(
        short_name=f"planets_{game_id.removesuffix('-v0').replace('-', '_')}",
        long_name=f"planets-env {game_id}",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.SAMPLED_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=counts[-1],
        min_num_players=counts[0],
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={**_plain(defaults), "rng_seed": _NO_SEED},
    )


def _plain(options: dict[str, Any]) -> dict[str, Any]:
    """The options whose values OpenSpiel's parameters can hold."""
    return {name: x for name, x in options.items() if isinstance(x, bool | int | float | str)}
