"""A ruleset as a `pyspiel.Game`."""

import warnings
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import pyspiel

from planets_env.core.engine.chance_kernels import DEAL
from planets_env.core.registry import find_game, player_counts
from planets_env.core.ruleset import Ruleset
from planets_env.openspiel._moves import MAX_CHANCE_OUTCOMES, Draw, follow
from planets_env.openspiel._parameters import default_parameters, parameters_of, ruleset_of
from planets_env.openspiel._state import PlanetsState, replay
from planets_env.utils.arrays import Array
from planets_env.utils.errors import InvalidInput

_NO_SEED = -1
_MAX_GAME_LENGTH = 10**9
"""OpenSpiel demands a bound on decisions, and the rules bound only the rounds."""


class PlanetsGame(pyspiel.Game):  # type: ignore[misc]
    """What `pyspiel.load_game` returns. Its string holds all its options, a whole board too.

    Args:
        ruleset: The game and its options.
        seed: Has no use, and warns. Whoever plays the game picks the outcomes of chance.
    """

    def __init__(
        self, ruleset: Ruleset, seed: int | None = None, parameters: dict[str, Any] | None = None
    ) -> None:
        if seed is not None:
            advice = "The game draws nothing itself. Seed whatever picks its chance outcomes."
            warnings.warn(advice, FutureWarning, stacklevel=2)
        most = ruleset.engine.max_payoff
        info = pyspiel.GameInfo(
            num_distinct_actions=ruleset.action_count,
            max_chance_outcomes=MAX_CHANCE_OUTCOMES,
            num_players=ruleset.players,
            min_utility=-most,
            max_utility=most,
            utility_sum=0.0,
            max_game_length=_MAX_GAME_LENGTH,
        )
        super().__init__(_game_type(ruleset.id), info, parameters or parameters_of(ruleset))
        self.ruleset = ruleset

    def new_initial_state(self) -> PlanetsState:
        """The first chance node of the deal, or the first decision if the deal has none."""
        return PlanetsState(self)

    def deserialize_state(self, text: str) -> PlanetsState:
        """Replay what a state's `serialize` wrote. Nothing is unpickled."""
        return replay(self, text)

    @cached_property
    def first_draw(self) -> Draw | None:
        """Every clone of a state begins as a new one, so this is worked out once."""
        if len(self.ruleset.worlds) > 1:
            return Draw(0, len(self.ruleset.worlds))
        result = follow(self.ruleset, self.ruleset.blank_game(0), DEAL, [], False)
        return result if isinstance(result, Draw) else None

    @cached_property
    def canonical_string(self) -> str:
        """The game's string, whichever presets or files it was loaded by."""
        return str(PlanetsGame(self.ruleset))

    def max_chance_nodes_in_history(self) -> int:
        return _MAX_GAME_LENGTH

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "_Observer | None":
        """An observer of all that one seat knows. There is none of other kinds."""
        if isinstance(kind, dict):  # Without a kind, OpenSpiel passes the parameters first.
            kind, params = None, kind
        if params:
            raise InvalidInput(f"An observer takes no parameters, and got {params}.")
        kind = kind or pyspiel.IIGObservationType(perfect_recall=False)
        if kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER:
            return _Recaller(self.ruleset) if kind.perfect_recall else _Observer(self.ruleset)
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.ruleset, None, self.get_parameters())


class _Observer:
    """What a seat sees now."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        self.tensor: Array | None = np.zeros(ruleset.observation.size, np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: PlanetsState, player: int) -> None:
        cells, layout = self.dict["observation"], self._ruleset.observation
        cells[:] = layout.scaled(state.game.observe(player)[0]) if state.game else 0

    def string_from(self, state: PlanetsState, player: int) -> str:
        situation = f"\n{state.game.view(player).situation()}" if state.game else ""
        return f"seat {player}{situation}"


class _Recaller(_Observer):
    """All that a seat has seen and done. Only an observation that tells as much is a tensor."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset, self.tensor, self.dict = ruleset, None, {}
        if ruleset.engine.perfect_recall:
            self.tensor = np.zeros(ruleset.players + ruleset.observation.size, np.float32)
            seat, observation = np.split(self.tensor, [ruleset.players])
            self.dict = {"seat": seat, "observation": observation}

    def set_from(self, state: PlanetsState, player: int) -> None:
        if self.tensor is None:
            raise InvalidInput(
                f"{self._ruleset.id} has no information-state tensor, since its observation does "
                "not recall the past. Use the observation tensor or the information-state string."
            )
        self.dict["seat"][:] = np.arange(self._ruleset.players) == player
        super().set_from(state, player)

    def string_from(self, state: PlanetsState, player: int) -> str:
        if state.game is None or state.has_just_chosen(player):
            return state.recalls[player].text()
        return state.recalls[player].text(state.game.view(player))


def register(name: str) -> None:
    """Offer a game to `pyspiel.load_game`. Only one that is added after the import needs this."""
    game_id, _ = find_game(name)
    load = partial(_load, game_id)
    # OpenSpiel drops it after Python has shut down, which crashes if that is the last reference.
    vars(load)["itself"] = load
    pyspiel.register_game(_game_type(game_id), load)


def _load(game_id: str, parameters: dict[str, Any]) -> PlanetsGame:
    rules = dict(parameters)
    seed = rules.pop("rng_seed")
    return PlanetsGame(ruleset_of(game_id, rules), None if seed == _NO_SEED else seed, rules)


@cache
def _game_type(game_id: str) -> Any:
    engine, counts = find_game(game_id)[1].engine, player_counts(game_id)
    kinds, information = pyspiel.GameType, pyspiel.GameType.Information
    return kinds(
        short_name=f"planets_{game_id.removesuffix('-v0').replace('-', '_')}",
        long_name=f"planets-env {game_id}",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=information.IMPERFECT_INFORMATION
        if engine.rules.has_secrets
        else information.PERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=counts[-1],
        min_num_players=counts[0],
        provides_information_state_string=True,
        provides_information_state_tensor=engine.perfect_recall,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={**default_parameters(game_id), "rng_seed": _NO_SEED},
    )
