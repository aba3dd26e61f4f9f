"""A `Game` for each slot of a batch, since a batch itself keeps neither events nor history."""

from planets_env._util.arrays import Array
from planets_env.core.batch import Batch
from planets_env.core.engine.seed_kernels import episode_seeds
from planets_env.core.game import Game


class ShadowGames:
    """Repeats a batch's steps at the speed of Python, so it runs only where it is needed."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self.games = [batch.game(slot) for slot in range(batch.size)]

    def deal(self, slots: Array) -> None:
        """Begin the episodes that the batch has just begun in some slots."""
        batch = self._batch
        seeds = episode_seeds(batch.seed, slots, batch.episodes[slots])
        for slot, seed in zip(slots.tolist(), seeds.tolist(), strict=True):
            self.games[slot] = Game(self.games[slot].ruleset, seed)

    def follow(self, slots: Array, actions: Array) -> None:
        """Repeat the batch's last step in the slots that moved."""
        for slot in slots.tolist():
            if self._batch.forfeited[slot]:
                self.games[slot].forfeit()
            else:
                self.games[slot].step(actions[slot])
