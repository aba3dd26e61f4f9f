"""What the envs that run one `Game` share: dealing episodes, paying rewards, and forfeits."""

import warnings
from collections.abc import Mapping
from typing import Any

from planets_env.core.batch import ON_ILLEGAL, REWARDS
from planets_env.core.engine.streams import episode_seed
from planets_env.core.game import Game
from planets_env.core.ruleset import make_ruleset
from planets_env.core.seeds import resolve_seed
from planets_env.envs.menu import menu_for
from planets_env.utils.arrays import Array
from planets_env.utils.checks import one_of
from planets_env.utils.errors import IllegalAction, NotStarted

CUT_SHORT = "An opponent's move failed or was interrupted, so the episode is lost. Call reset()."


class ForfeitNotice:
    """Warns of the first forfeit only, since an unmasked learner would cause thousands."""

    shown = False

    def show(self) -> None:
        if not self.shown:
            self.shown = True
            warnings.warn(
                "A masked action was played, so its seat has forfeited the game. "
                'Choose under the action mask, or pass on_illegal="raise" to find the cause.',
                stacklevel=4,
            )


class Episodes:
    """Runs the episodes of one env. They are those of slot 0 in a `Batch` with the same seed.

    Attributes:
        shown: What has the learner's `observation`, `action_names` and `action_count`.
    """

    def __init__(
        self, name: str, reward: str, on_illegal: str, whole_offers: bool, rules: Mapping[str, Any]
    ) -> None:
        self.ruleset = make_ruleset(name, rules)
        self.menu = menu_for(self.ruleset, whole_offers)
        self.shown = self.menu or self.ruleset
        self._reward = one_of("reward", reward, REWARDS)
        self.may_forfeit = one_of("on_illegal", on_illegal, ON_ILLEGAL) == "forfeit"
        self.seed = 0
        self.episode = 0
        self._game: Game | None = None
        self._notice = ForfeitNotice()

    @property
    def game(self) -> Game:
        if self._game is None:
            raise NotStarted("Call reset() before using the environment.")
        return self._game

    def deal(self, seed: int | None) -> Game:
        """Start a seed's first episode or, without a seed, the next episode."""
        if seed is not None or self._game is None:
            self.seed, self.episode = resolve_seed(seed), 0
        else:
            self.episode += 1
        self._game = Game(self.ruleset, episode_seed(self.seed, 0, self.episode))
        return self._game

    def observe(self, seat: int) -> tuple[Array, Array]:
        """A seat's observation and mask."""
        return self.menu.observe(self.game.view(seat)) if self.menu else self.game.observe(seat)

    def play(self, action: Any, *, trusted: bool = False) -> tuple[float, ...] | None:
        """Play an action, and return each seat's reward unless none can be due.

        A `trusted` action, such as an opponent's, raises when illegal and never forfeits.
        """
        game = self.game
        before = None if self._reward == "win" else game.scores
        if self.may_forfeit and not trusted and self._is_masked(action):
            self._notice.show()  # First, since a warning may be set to raise.
            game.forfeit()
        elif self.menu and not trusted and not game.done:
            game.step(self.menu.decode(game.view(game.to_act), action))
        else:
            game.step(action)
        if before is None:
            return game.rewards if game.done else None
        gains: list[float] = [now - then for now, then in zip(game.scores, before, strict=True)]
        if self._reward == "lead":
            gains = [own - (sum(gains) - own) / (game.players - 1) for own in gains]
        return tuple(result + gain for result, gain in zip(game.rewards, gains, strict=True))

    def _is_masked(self, action: Any) -> bool:
        """What is no id or name is not: `step` plays it as a whole offer, or says what is wrong."""
        game = self.game
        if game.done:
            return False
        if self.menu:
            number = self.menu.action_id(action)
            return number is not None and not self.observe(game.to_act)[1][number]
        try:
            return game.action_id(action) not in game.legal_actions()
        except IllegalAction:
            return False
