"""A batch in which a learner has one seat of each game. Both vector envs are built on it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planets_env.core.batch import Batch
from planets_env.core.engine.play import NO_ACTION
from planets_env.core.engine.seed_kernels import episode_seeds
from planets_env.core.engine.streams import derive
from planets_env.core.game import Game
from planets_env.core.registry import find_game
from planets_env.core.ruleset import make_rulesets
from planets_env.core.view import View
from planets_env.envs.episodes import CUT_SHORT, ForfeitNotice
from planets_env.envs.menu import Listing, OfferMenu, menu_for
from planets_env.envs.recorder import Folder, Recorder
from planets_env.envs.seating import Opponents, make_opponents, take_seats
from planets_env.envs.settings import check_keywords
from planets_env.players.batch_seats import BatchSeats
from planets_env.players.game_seats import seed_notes
from planets_env.players.player import history_for
from planets_env.utils.arrays import Array
from planets_env.utils.checks import integers
from planets_env.utils.errors import IllegalAction, NotStarted
from planets_env.utils.threads import Guard, exclusive


class Outcome(NamedTuple):
    """What one step brought the learner, in new arrays with one row a slot.

    From `forfeited` on they describe the episodes that ended, and are zero in the other rows.
    """

    rewards: Array
    terminated: Array
    truncated: Array
    forfeited: Array
    final_observations: Array


class LearnerBatch(BatchSeats):
    """After `reset` and each `step`, the learner is to act in every game of `batch`.

    It takes the settings of `Batch`, and `record_to` and `whole_offers` as the other envs do.

    Attributes:
        shown: What has the learner's `observation`, `action_names` and `action_count`.
        seats: The learner's seat in each game.
        final_views: If it is set to a dict, that gets the last view of each slot's last episode.
    """

    def __init__(
        self,
        name: str,
        size: int,
        opponents: Opponents,
        *,
        record_to: Folder | None = None,
        whole_offers: bool = False,
        **settings: Any,
    ) -> None:
        check_keywords(name, settings, "opponents", "seed", "threads")
        options = find_game(name)[1].options.model_fields
        rules = {key: value for key, value in settings.items() if key in options}
        players = make_opponents(opponents, *make_rulesets(name, rules))
        super().__init__(Batch(name, size, history=history_for(players), **settings))
        self.menu = menu_for(self.batch.ruleset, whole_offers)
        self.shown = self.menu or self.batch.ruleset
        self._listing: Listing | None = None
        self._forfeits = settings.get("on_illegal") == "forfeit"
        if record_to is not None:
            self.keep_shadows()
        for player in players:
            self.add_player(player)
        self.seats = np.zeros(self.batch.size, np.int64)
        self.final_views: dict[int, View] | None = None
        self.started = False
        self._cut_short = False
        self._guard = Guard()
        self._notice = ForfeitNotice()
        self._recorder = None if record_to is None else Recorder(record_to)

    @exclusive
    def put(self, slot: int, game: Game, episode: int | None = None) -> None:
        """`Batch.put`, for a game in which the learner is to act. Set its seating yourself."""
        self.batch.put(slot, game, episode)
        self.begun[slot], self._listing = False, None
        if self.shadows:
            self.shadows[slot] = game.clone()

    @exclusive
    def reset(self, seed: int | None) -> None:
        """Start from a seed or, without one, from fresh episodes that follow from the last seed."""
        if seed is None and self.started:
            seed = derive(self.batch.seed, 0)
        self.batch.reset(seed)
        self.started = self._cut_short = True
        self._take_seats(np.arange(self.batch.size))
        self._play_opponents(self._blank_outcome())

    @exclusive
    def restart(self, slots: Array) -> None:
        """Abandon the games in some slots for their next episodes."""
        self._check_started()
        self._cut_short, batch = True, self.batch
        episodes = batch.episodes[slots] + 1
        seeds = episode_seeds(batch.seed, slots, episodes)
        for slot, episode, seed in zip(slots.tolist(), episodes, seeds, strict=True):
            batch.put(slot, Game(self.game(slot).ruleset, seed), episode)
        self._take_seats(slots)
        self._play_opponents(self._blank_outcome())

    @exclusive
    def step(self, actions: ArrayLike, active: Array | None = None) -> Outcome:
        """Play the learner's actions, then the opponents', into new episodes where games end."""
        self._check_started()
        if self.menu:
            actions = self._play_drafts(self.menu, actions, active)
        self.play(actions, active)
        self._cut_short = True
        forfeits = self.batch.forfeited.any()
        outcome = self._blank_outcome()
        self._settle(np.arange(self.batch.size), outcome)
        self._play_opponents(outcome)
        if forfeits:
            self._notice.show()
        return outcome

    @exclusive
    def observations(self) -> Array:
        """The learner's observations, new and scaled."""
        self._check_started()
        return self.shown.observation.scaled(self.latest.observations)

    @exclusive
    def masks(self) -> Array:
        """The learner's masks, as new booleans."""
        self._check_started()
        return self.latest.masks.astype(bool)

    @exclusive
    def views(self) -> list[View]:
        """What the learner may know of each game."""
        self._check_started()
        return [game.view(game.to_act) for game in self.shadows] or list(self.batch.views())

    @property
    def latest(self) -> Batch | Listing:
        """What has the learner's `int8` `observations` and `masks`, until the next step."""
        return self._list_offers(self.menu) if self.menu else self.batch

    def _list_offers(self, menu: OfferMenu) -> Listing:
        if self._listing is None:
            batch = self.batch
            self._listing = menu.extend(batch.state_bytes, batch.observations, batch.masks)
        return self._listing

    def _play_drafts(self, menu: OfferMenu, actions: ArrayLike, active: Array | None) -> Array:
        """Play each chosen offer but for its last step, and return the game's own actions."""
        batch, listing = self.batch, self._list_offers(menu)
        chosen = integers("actions", actions, batch.size, IllegalAction)
        moving = np.ones(batch.size, bool) if active is None else active
        if (outside := moving & ((chosen < 0) | (chosen >= menu.action_count))).any():
            last = menu.action_count - 1
            raise IllegalAction(f"Action {chosen[outside][0]} is outside 0 to {last}.")
        masked = moving & (listing.masks[np.arange(batch.size), chosen * moving] == 0)
        if masked.any() and not self._forfeits:
            slot = masked.argmax()
            raise menu.refusal(chosen[slot], listing.masks[slot], f" in game {slot}")
        chosen[masked] = batch.masks[masked].argmin(axis=1)  # One that the game masks too.

        places = chosen - batch.ruleset.action_count
        offering = np.flatnonzero(moving & (places >= 0))
        steps = np.full((listing.steps.shape[2], batch.size), NO_ACTION)
        steps[:, offering] = listing.steps[offering, places[offering]].T
        chosen[offering], self._cut_short = steps[0, offering], True
        for following in steps[1:]:
            if (drafting := following != NO_ACTION).any():
                self.play(chosen, drafting)
                chosen[drafting] = following[drafting]
        return chosen

    def _check_started(self) -> None:
        if not self.started:
            raise NotStarted("Call reset() before using the environment.")
        if self._cut_short:
            raise NotStarted(CUT_SHORT)

    def _blank_outcome(self) -> Outcome:
        size = self.batch.size
        return Outcome(
            np.zeros(size, np.float32),
            np.zeros(size, bool),
            np.zeros(size, bool),
            np.zeros(size, bool),
            np.zeros((size, self.shown.observation.size), np.int8),
        )

    def _play_opponents(self, outcome: Outcome) -> None:
        batch = self.batch
        actions = np.zeros(batch.size, np.int64)
        while (active := batch.to_act != self.seats).any():
            slots = np.flatnonzero(active)
            actions[slots] = self.choose(slots)
            self.play(actions, active)
            self._settle(slots, outcome)
        self._cut_short, self._listing = False, None

    def _settle(self, moved: Array, outcome: Outcome) -> None:
        """Credit the learner with the batch's last step, and seat the games that have restarted."""
        batch = self.batch
        # Once an episode has ended, the step's later moves belong to the next one.
        running = moved[~(outcome.terminated[moved] | outcome.truncated[moved])]
        outcome.rewards[running] += batch.rewards[running, self.seats[running]]
        over = batch.terminated | batch.truncated
        if not over.any():
            return
        ended = running[over[running]]
        outcome.terminated[ended] = batch.terminated[ended]
        outcome.truncated[ended] = batch.truncated[ended]
        outcome.forfeited[ended] = batch.forfeited[ended]
        finals = batch.final_observations(self.seats, ended)
        outcome.final_observations[ended, : finals.shape[1]] = finals
        if self.final_views is not None:
            for slot in ended.tolist():
                game = self.shadows[slot] if self.shadows else batch.final_game(slot)
                self.final_views[slot] = game.view(self.seats[slot])
        restarted = np.flatnonzero(over)
        if self._recorder:
            for slot in restarted.tolist():
                game = self.shadows[slot]
                notes = seed_notes(self.agent_seeds[slot], self.seated[slot, : game.players] >= 0)
                self._recorder.save(game, self.names(slot), notes)
        self._take_seats(restarted)

    def _take_seats(self, slots: Array) -> None:
        self.seats[slots] = take_seats(self, slots, np.array([0] + [1] * len(self.players)))
