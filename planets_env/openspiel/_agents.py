"""OpenSpiel's bots as agents."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
from open_spiel.python.algorithms import ismcts, mcts

from planets_env.core.ruleset import Ruleset
from planets_env.core.view import View
from planets_env.openspiel._game import PlanetsGame
from planets_env.openspiel._recall import Recall
from planets_env.utils.checks import integer
from planets_env.utils.errors import InvalidInput

_SEED_BITS = 31
"""OpenSpiel's seeds are C++ `int`s."""


class BotAgent:
    """Lets an OpenSpiel bot play wherever an agent can.

    The bot's `step` gets a sampled state that has its seat's true information state, so not even
    a bot that reads the whole state sees anything hidden. It is told of no other seat's action.

    Args:
        make_bot: Called before each game with the `pyspiel.Game`, the seat and a seed.
    """

    def __init__(self, make_bot: Callable[[PlanetsGame, int, int], Any]) -> None:
        self._make_bot = make_bot

    def bind(self, ruleset: Ruleset) -> None:
        self._game = PlanetsGame(ruleset)

    def reset(self, seat: int, seed: int) -> None:
        self._rng, self._recall = random.Random(seed), Recall(seat)
        self._bot = self._make_bot(self._game, seat, self._rng.getrandbits(_SEED_BITS))

    def act(self, view: View) -> int:
        sample = view.sample(self._rng.getrandbits(63))
        state = self._game.new_initial_state().begin_at(sample, view.seat, self._recall)
        action = int(self._bot.step(state))
        self._recall.add(view, action)
        return action


class ISMCTS(BotAgent):
    """OpenSpiel's information-set tree search, with one random rollout a simulation.

    Args:
        simulations: How many it runs for each decision.
        uct_c: The weight of exploration.
    """

    def __init__(self, simulations: int = 100, uct_c: float = 2.0) -> None:
        super().__init__(self._search)
        self._simulations = integer("simulations", simulations, 2)  # The first opens the root.
        if type(uct_c) not in (int, float) or not 0 <= uct_c < np.inf:
            raise InvalidInput(f"uct_c must be a number of at least 0, not {uct_c!r}.")
        self._uct_c = uct_c

    def _search(self, game: PlanetsGame, seat: int, seed: int) -> Any:
        rng = np.random.RandomState(seed)
        rollouts = mcts.RandomRolloutEvaluator(random_state=rng)
        bot = ismcts.ISMCTSBot(game, rollouts, self._uct_c, self._simulations, random_state=rng)
        # Its own resampler takes no seed.
        bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.random))
        return bot
