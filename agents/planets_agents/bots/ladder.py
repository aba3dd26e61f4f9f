"""The `ladder`, an opponent to learn from."""

import numpy as np

from planets_agents.bots.greedy import GreedyBot, act_greedily, slip_threshold
from planets_agents.knowledge.skills import ALL_SKILLS
from planets_agents.seeded import CompiledAgent
from planets_env import Ruleset, Views
from planets_env.kit import MAX_SEED, Array, derive_each
from planets_env.utils.checks import integers


class Ladder(CompiledAgent):
    """Plays each game as `greedy:slips=P`, with a P from `rungs` that the game's seed draws.

    A beginner never beats `greedy` in Mission Planets. The low rungs give it wins to learn from.
    """

    name = "ladder"
    rungs = (1.0, 0.6, 0.3, 0.1, 0.0)
    skills = ALL_SKILLS
    takes_game_seeds = True
    reads_events = False

    def bind(self, ruleset: Ruleset) -> None:
        """Refuse a game that `greedy` has no rule for."""
        GreedyBot().bind(ruleset)

    def slips_in(self, game_seeds: Array) -> Array:
        """The share of random moves in each game, given the seeds that `reset` would get."""
        # The decisions take a seed's first numbers, so the rung takes its last.
        slips: Array = np.array(self.rungs)[derive_each(game_seeds, MAX_SEED) % len(self.rungs)]
        return slips

    def act_views(self, views: Views, seeds: Array, game_seeds: Array | None = None) -> Array:
        """Without `game_seeds`, all views are of the game that `reset` began."""
        if game_seeds is None:
            game_seeds = np.full(len(views), self._seed)
        slips = self.slips_in(integers("game_seeds", game_seeds, len(views)))
        seeds = integers("seeds", seeds, len(views))
        return act_greedily(views, self.skills, slip_threshold(slips), seeds)
