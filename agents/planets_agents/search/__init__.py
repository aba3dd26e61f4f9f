"""The agents that search: `search`, which learns nothing, and `expert`, which a policy guides."""

import numpy as np

from planets_agents.bots import GreedyBot, GreedyV1
from planets_agents.knowledge import knowledge_of
from planets_agents.search.expert import Expert
from planets_agents.search.rollouts import Workspace, search_kernel
from planets_agents.seeded import CompiledAgent
from planets_env import InvalidInput, Ruleset, View, Views
from planets_env.kit import NO_ACTION, Array, unknown
from planets_env.utils.checks import integer, integers

__all__ = ["Expert", "SearchBot", "default_simulations"]

MAX_SIMULATIONS = 10**9
_PLAYOUTS_OF_OTHER_GAMES = 600
_LEAST_LEAD = 0.005
_PLAYOUT_BOTS = {"greedy": GreedyBot, "greedy-v0": GreedyBot, "greedy-v1": GreedyV1}


class SearchBot(CompiledAgent):
    """Tries each action in samples of its view, and lets `greedy` play them to the end.

    It starts from the concealed state, so it cannot read a hidden card or a future die. In a
    game that `greedy` cannot play, the playouts are random.

    Args:
        simulations: The most games that it plays out for one decision. The default takes
            under 20 ms a decision on one core.
        playouts: Who plays them out: `greedy` or `greedy-v1`.
    """

    name = "search"
    reads_events = False
    preferences_only_rank = True
    """Its shares rank the actions, and are not probabilities."""

    def __init__(self, simulations: int | None = None, playouts: str = "greedy") -> None:
        if simulations is not None:
            simulations = integer("search: simulations", simulations, 1, MAX_SIMULATIONS)
        if (bot := _PLAYOUT_BOTS.get(str(playouts).lower())) is None:
            raise InvalidInput(f"search: playouts: {unknown('bot', playouts, _PLAYOUT_BOTS)}")
        self.simulations, self._skills = simulations, bot().skills

    def bind(self, ruleset: Ruleset) -> None:
        """It plays any game."""

    def act_views(self, views: Views, seeds: Array) -> Array:
        work = Workspace.of(views.ruleset)
        rows = zip(views.states, integers("seeds", seeds, len(views)).tolist(), strict=True)
        return np.array([self._search(views.ruleset, *row, work) for row in rows], np.int64)

    def preferences(self, view: View) -> dict[int, float]:
        """Shares that sum to 1, falling with an action's distance from the chosen one."""
        legal, work = view.legal_actions(), Workspace.of(view.ruleset)
        chosen = self._search(view.ruleset, view.state_bytes.copy(), self.peek_seed(view), work)
        trials = np.maximum(work.trials, 1)
        means = work.totals / trials
        # An action can look as good as the chosen one only by luck, so it is put just behind.
        behind = np.maximum(means[chosen] - means, _LEAST_LEAD)
        behind += (trials < trials[chosen]) / trials**0.5
        behind[chosen] = 0
        weights = np.exp(-2 * behind[legal] * trials[chosen] ** 0.5)
        return dict(zip(legal, (weights / weights.sum()).tolist(), strict=True))

    def _search(self, ruleset: Ruleset, known: Array, seed: int, work: Workspace) -> int:
        players = ruleset.engine.state(known).players  # A batch may mix player counts.
        budget = self.simulations or default_simulations(ruleset, players)
        search = search_kernel(ruleset.engine)
        while (action := search(known, seed, budget, self._skills, work)) == NO_ACTION:
            pass
        return action


def default_simulations(ruleset: Ruleset, players: int | None = None) -> int:
    """The default budget. A playout is longer in Mission Planets, and with more players."""
    budgets = knowledge_of(ruleset.engine).playouts
    return budgets.get(ruleset.name, _PLAYOUTS_OF_OTHER_GAMES) // (players or ruleset.players)
