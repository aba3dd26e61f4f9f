"""The Gymnasium environment: one seat, with agents in the others."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from planets_env.core.game import Game
from planets_env.core.seeds import resolve_seed
from planets_env.envs.episodes import CUT_SHORT, Episodes
from planets_env.envs.recorder import Folder, Recorder
from planets_env.envs.rendering import Renderer, render_metadata
from planets_env.envs.seating import Opponents, draw_seating, make_opponents
from planets_env.envs.settings import check_keywords
from planets_env.envs.spaces import scaled_space
from planets_env.players.batch_seats import LEARNER
from planets_env.players.finding import DEFAULT_AGENT
from planets_env.players.game_seats import GameSeats
from planets_env.players.player import Player, instances
from planets_env.utils.arrays import Array
from planets_env.utils.errors import NotStarted
from planets_env.utils.threads import Guard, exclusive


class SingleSeatEnv(gymnasium.Env[Array, Any]):
    """The learner's seat is drawn each episode. Observations are `float32` from 0 to 1.

    `info` holds `action_mask`, `seat` and `forfeit`.

    Args:
        name: The game.
        opponents: An agent, or a list from which each other seat draws one each episode.
        render_mode: How `render` shows the game, as the learner's seat sees it.
        reward: `"win"`; or `"points"` or `"lead"`, to add each change in a seat's score or lead.
        on_illegal: `"forfeit"` lets a masked action lose the game; `"raise"` refuses it.
        record_to: A folder in which to save the `Record` of each finished game.
        whole_offers: Whether candidate offers take the place of drafts. See `OfferMenu`.
        **rules: The game's options.
    """

    metadata = render_metadata()

    def __init__(
        self,
        name: str,
        opponents: Opponents = DEFAULT_AGENT,
        *,
        render_mode: str | None = None,
        reward: str = "win",
        on_illegal: str = "forfeit",
        record_to: Folder | None = None,
        whole_offers: bool = False,
        **rules: Any,
    ) -> None:
        check_keywords(name, rules, "opponents")
        self._episodes = Episodes(name, reward, on_illegal, whole_offers, rules)
        self._renderer, self._guard = Renderer(render_mode), Guard()
        self.ruleset = ruleset = self._episodes.ruleset
        self.menu, shown = self._episodes.menu, self._episodes.shown
        self.render_mode = render_mode
        self.action_names = shown.action_names
        self.observation_layout = dict(shown.observation.slices)
        self.observation_space = scaled_space(shown.observation)
        self.action_space = Discrete(shown.action_count)
        self.seat = 0
        self._opponents = make_opponents(opponents, ruleset)
        for player in self._opponents:  # Refuse now one that cannot fill all the other seats.
            instances([player] * (ruleset.players - 1))
        self._recorder = None if record_to is None else Recorder(record_to)
        self._ready = False

    @property
    def game(self) -> Game:
        """The running game, hidden parts included. Step the env, not this."""
        return self._episodes.game

    @exclusive
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Deal an episode and play up to the learner's first decision. `options` is unused."""
        super().reset(seed=seed if seed is None else resolve_seed(seed))
        while True:  # On a tiny board a game can end before the learner's first turn.
            self._episodes.deal(seed)
            self._ready = False
            self._take_seats()
            self._play_opponents()
            if not self.game.done:
                return self._observe()
            seed = None

    @exclusive
    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Play an id or a name, and let the others play until the learner decides again."""
        game = self.game
        if not self._ready:
            raise NotStarted(CUT_SHORT)
        reward = self._own(self._episodes.play(action))
        self._ready = False
        reward += self._play_opponents()
        observation, info = self._observe()
        truncated = game.done and game.truncated
        return observation, reward, game.done and not truncated, truncated, info

    @exclusive
    def action_masks(self) -> Array:
        """Which actions are legal, as MaskablePPO asks for it."""
        return self._episodes.observe(self.seat)[1].astype(bool)

    @exclusive
    def render(self) -> Any:
        return self._renderer.render(self.game.view(self.seat))

    def close(self) -> None:
        self._renderer.close()

    def _take_seats(self) -> None:
        episodes, players = self._episodes, self.ruleset.players
        slot, episode, count = np.array([[0], [episodes.episode], [players]])
        seating = draw_seating(episodes.seed, slot, episode, count, np.ones(len(self._opponents)))
        self.seat = int(seating.learner[0])
        seated: list[Player | str] = [self._opponents[i] for i in seating.opponents[0, :players]]
        seated[self.seat] = LEARNER
        self._seats = GameSeats(seated, seating.agent_seeds[0].tolist())

    def _play_opponents(self) -> float:
        game, reward = self.game, 0.0
        while game.to_act in self._seats.agents:
            reward += self._own(self._episodes.play(self._seats.choose(game), trusted=True))
        self._ready = True
        if self._recorder and game.done:
            self._recorder.save(game, self._seats.names, self._seats.notes())
        if self._renderer.live:
            self.render()
        return reward

    def _own(self, rewards: tuple[float, ...] | None) -> float:
        return 0.0 if rewards is None else float(rewards[self.seat])

    def _observe(self) -> tuple[Array, dict[str, Any]]:
        observation, mask = self._episodes.observe(self.seat)
        forfeit = self.game.done and self.game.forfeiter is not None
        info = {"action_mask": mask.copy(), "seat": self.seat, "forfeit": forfeit}
        return self._episodes.shown.observation.scaled(observation), info
