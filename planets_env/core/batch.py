"""Many games, stepped, copied or sampled by one native call."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from planets_env.core.batch_arrays import BatchArrays
from planets_env.core.batch_memory import Settings, check_room
from planets_env.core.batch_steps import admit_on_device, check_active, refuse
from planets_env.core.engine._numba.helpers import expect, start_helpers
from planets_env.core.engine.batch_kernels import draw_actions, find_refused
from planets_env.core.engine.gpu.batch_kernels import draw
from planets_env.core.engine.gpu.cuda import find_device
from planets_env.core.engine.gpu.device import Device
from planets_env.core.engine.journal import MAX_EVENTS
from planets_env.core.engine.seed_kernels import derive_each, episode_seeds
from planets_env.core.engine.sharing import Tally
from planets_env.core.engine.slots import NO_ROOM, NOT_FOUND, Choices, Reward, Slots
from planets_env.core.engine.state import Narration
from planets_env.core.engine.streams import derive
from planets_env.core.game import Game
from planets_env.core.journals import transcribe
from planets_env.core.ruleset import Ruleset, make_rulesets
from planets_env.core.seeds import Domain, check_seeds, domain_seed, domain_seeds, resolve_seed
from planets_env.core.views import Views
from planets_env.utils.arrays import Array
from planets_env.utils.checks import as_array, flag, indices, integer, integers, one_of
from planets_env.utils.errors import IllegalAction, InvalidInput
from planets_env.utils.threads import exclusive

REWARDS = tuple(reward.label for reward in Reward)
ON_ILLEGAL = ("raise", "forfeit")
MAX_THREADS = 256


class Batch(BatchArrays):
    """Many games of one kind. A game that ends restarts within the same step.

    Each step overwrites the arrays below, so copy what you keep. Their first index is the slot.

    Args:
        name: The game.
        size: How many games run side by side.
        seed: Episode k of slot i is dealt from a hash of (seed, i, k). `None` draws one.
        threads: How many of a CPU's threads share the work. The results do not depend on it.
        reward: `"win"`; or `"points"` or `"lead"`, to add each change in a seat's score or lead.
        on_illegal: `"raise"`, or `"forfeit"` to let a masked action lose its game.
        auto_reset: If false, a finished game stays as it ended, and `step` ignores it.
        history: How many events to give each deciding seat. The default is none.
        device: `"cpu"`, or a GPU such as `"cuda"`, where the arrays are `DeviceArray`s.
        **rules: The game's options. `players` may be a list, which the slots take in turn.

    Attributes:
        observations: `int8`, for the seat to act. Zero in a finished game, as is its mask.
        masks: `int8`, 1 for each legal action.
        to_act: The seat that decides next, or -1 in a finished game.
        history: What that seat has witnessed since it last chose, as `(size, history, 7)`.
        history_lengths: How many of those rows are in use. The rest are zero.
        history_overflow: Whether earlier events were left out.
        rewards: Each seat's reward in the last step, as `(size, players)`.
        terminated: Whether the last step ended a game with a result.
        truncated: Whether it ended one that ran out of rounds.
        forfeited: Whether it ended one by a forfeit.
        players: Each slot's player count, always on the host.
        device: Where the games are, such as `"cpu"` or `"cuda:0"`.
    """

    def __init__(
        self,
        name: str,
        size: int,
        seed: int | None = 0,
        threads: int = 1,
        *,
        reward: str = "win",
        on_illegal: str = "raise",
        auto_reset: bool = True,
        history: int = 0,
        device: str = "cpu",
        **rules: Any,
    ) -> None:
        size = integer("size", size, 1)
        settings = Settings(
            threads=integer("threads", threads, 1, MAX_THREADS),
            reward=REWARDS.index(one_of("reward", reward, REWARDS)),
            may_forfeit=one_of("on_illegal", on_illegal, ON_ILLEGAL) == "forfeit",
            auto_reset=flag("auto_reset", auto_reset),
            history=integer("history", history, 0, MAX_EVENTS),
            device=find_device(device),
        )
        if settings.device and settings.threads > 1:
            raise InvalidInput("threads is for the CPU. A GPU has a thread for each game.")
        rulesets = make_rulesets(name, rules)
        check_room(rulesets[0], size, settings)
        super().__init__(rulesets, np.arange(size) % len(rulesets), settings)
        if not settings.device:
            expect_steps(self.ruleset)
        self.reset(seed)

    @classmethod
    def _blank(cls, rulesets: tuple[Ruleset, ...], choice: Array, settings: Settings) -> Self:
        if not len(choice):
            raise InvalidInput("A batch needs at least one game, but none were chosen.")
        check_room(rulesets[0], len(choice), settings)
        batch = cls.__new__(cls)
        BatchArrays.__init__(batch, rulesets, choice, settings)
        return batch

    @exclusive
    def reset(self, seed: int | None = None) -> None:
        """Deal every slot the first episode of a seed. `None` draws one."""
        self._reseed(resolve_seed(seed))
        self._slots.episodes.fill(0)
        self.deal(episode_seeds(self.seed, np.arange(self.size), 0))

    def _reseed(self, seed: int) -> None:
        self.seed = seed
        self._action_seed = domain_seed(Domain.RANDOM_ACTIONS, seed)

    @exclusive
    def deal(self, game_seeds: ArrayLike) -> None:
        """Replace the game in each slot by the one that `Game` deals from that slot's seed."""
        seeds = check_seeds("game_seeds", game_seeds, self.size)
        self._clear_results()
        self._kernels.restart(self._slots, seeds)

    @exclusive
    def step(self, actions: ArrayLike, active: ArrayLike | None = None) -> None:
        """Play one action in each running game, or in those where `active` is true.

        Raises:
            IllegalAction: If any action cannot be played. No game has then moved.
        """
        if self._device:
            self._step_on_device(self._device, actions, active)
            return
        chosen = integers("actions", actions, self.size, IllegalAction)
        moving = self.to_act >= 0
        if active is not None:
            moving &= check_active(active, self.size)
        count, strict = self.ruleset.action_count, not self._settings.may_forfeit
        if (refused := find_refused(self._slots.choices, chosen, moving, count, strict)) >= 0:
            refuse(refused, self.game(refused), int(np.asarray(actions)[refused]))

        self._clear_results()
        self._slots.actions[:], self._slots.active[:] = chosen, moving
        self._step_active(first_row=0)
        if (ended := self._slots.board[0, Tally.ENDED]) > (room := len(self._slots.finals)):
            self._dismiss_threads()
            shape = min(2 * ended, self.size), self.ruleset.state_size
            self._slots = self._slots._replace(finals=np.resize(self._slots.finals, shape))
            self._slots.active[:] = self._slots.final_rows == NO_ROOM
            self._step_active(first_row=room)

    def _step_on_device(self, device: Device, actions: ArrayLike, active: ArrayLike | None) -> None:
        slots, settings = self._slots, self._settings
        refused = admit_on_device(device, slots, actions, active, not settings.may_forfeit)
        if refused >= 0:
            refuse(refused, self.game(refused), int(as_array("actions", actions)[refused]))
        self._kernels.step(device, self.size, slots, settings.reward, settings.auto_reset)

    def _step_active(self, first_row: int) -> None:
        slots, settings = self._slots, self._settings
        slots.board[0, Tally.ENDED], slots.board[0, Tally.DISMISSED] = first_row, 0
        step = partial(self._kernels.step, slots, settings.reward, settings.auto_reset)
        self._threads.run(step)

    def _dismiss_threads(self) -> None:
        self._slots.board[0, Tally.DISMISSED] = 1
        self._threads.dismiss()

    def _share(self, kernel: Any, *arguments: Any) -> None:
        self._slots.board[0, Tally.DISMISSED] = 1
        cursor = () if self._device else (np.zeros(1, np.int64),)
        self._threads.share(partial(kernel, *arguments, *cursor))

    def _clear_results(self) -> None:
        for results in (self.rewards, self.terminated, self.truncated, self.forfeited):
            results.fill(0)
        self._slots.final_rows.fill(NOT_FOUND)

    @exclusive
    def random_actions(self) -> Array:
        """A uniformly random legal action for each game, from a stream apart from the dice."""
        choices, seed = self._slots.choices, self._action_seed
        if self._device:
            actions: Array = self._zeros((self.size,), np.int64)
            draw(self._device, self.size, choices, seed, actions)
            self._action_seed = derive(seed, self.size)
        else:
            actions = np.empty(self.size, np.int64)
            self._action_seed = draw_actions(choices, seed, actions)
        return actions

    @exclusive
    def views(self, slots: ArrayLike | None = None) -> Views:
        """What the seats to act may know, in all slots or in the given ones. It is on the host."""
        rows, limit = self._running(slots), self._settings.history
        states, journals = self._slots.states[rows], np.asarray(self._slots.journals)
        news = np.zeros((len(rows), journals.shape[1]), np.int8)
        self.ruleset.engine.batch_kernels.conceal(states, journals, rows, news, limit)
        return Views(self.rulesets, states, news)

    @exclusive
    def known_states(self, slots: ArrayLike | None = None) -> Array:
        """`views(slots).states` on the batch's own device, for compiled agents."""
        if not self._device:
            return self.views(slots).states
        rows = self._running(slots)
        known: Array = self._zeros((len(rows), self.ruleset.state_size), np.int8)
        self._kernels.conceal(self._device, len(rows), self._slots.states, rows, known)
        return known

    def _running(self, slots: ArrayLike | None) -> Array:
        rows = indices("slots", slots, self.size)
        _check_running(self, rows, "so no seat is to act in it")
        return rows

    @exclusive
    def put(self, slot: int, game: Game, episode: int | None = None) -> None:
        """Continue a slot from a copy of a running game. `episode` resumes the slot's count."""
        slot = integer("slot", slot, 0, self.size - 1)
        ruleset, slots, game = self._ruleset_of(slot), self._slots, game.clone()
        if game.done or (game.ruleset.id, game.ruleset.options) != (ruleset.id, ruleset.options):
            raise InvalidInput(f"Slot {slot} takes a running game with the batch's own options.")
        if episode is not None:
            slots.episodes[slot] = integer("episode", episode, 0, 2**62)
        row, choices = np.array(game.state_bytes), np.zeros(Choices.size, np.int8)
        state = ruleset.engine.state(row)
        state.narrating = Narration.BATCH if self._settings.history else Narration.OFF
        Choices(choices).legal = state.legal
        slots.states[slot], slots.choices[slot], self.to_act[slot] = row, choices, game.to_act
        self.observations[slot], self.masks[slot] = game.observe(game.to_act)
        if limit := self._settings.history:
            journal = np.zeros(slots.journals.shape[1], np.int8)
            transcribe(game._notes, journal, limit)
            slots.journals[slot] = journal
            witnessed = game.witnessed(game.to_act, limit)
            self.history[slot], self.history_lengths[slot], self.history_overflow[slot] = witnessed

    @exclusive
    def take(self, slots: ArrayLike, *, auto_reset: bool | None = None) -> Self:
        """A new batch of copies of some games, with their dice. A slot may be named many times.

        It has this batch's settings, unless `auto_reset` says otherwise.
        """
        rows = indices("slots", slots, self.size)
        copies = self._blank(self.rulesets, self._slots.rulesets[rows], self._handed(auto_reset))
        if copies._settings.auto_reset:
            _check_running(self, rows, "so a batch with auto_reset cannot take it")
        copies.seed, copies._action_seed = self.seed, self._action_seed
        copies._slots.episodes[:] = self._slots.episodes[rows]
        self._share(self._kernels.copy, copies._slots, np.arange(len(rows)), self._slots, rows)
        return copies

    @exclusive
    def sample(
        self, seeds: ArrayLike, slots: ArrayLike | None = None, *, auto_reset: bool | None = None
    ) -> Self:
        """A new batch, with each game as `view(to_act).sample(seed)` gives it.

        Args:
            seeds: One for each game of the new batch.
            slots: The games to sample, all by default. A slot may be named many times.
            auto_reset: By default this batch's, as are all other settings.
        """
        rows, source = self._running(slots), self._slots
        samples = self._blank(self.rulesets, source.rulesets[rows], self._handed(auto_reset))
        self._share(samples._sampler(source.states, source.journals, rows, seeds))
        return samples

    @classmethod
    def _from_views(cls, views: Views, seeds: ArrayLike, rows: Array, history: int) -> Self:
        samples = cls._blank(views.rulesets, views.ruleset_numbers[rows], Settings(history=history))
        samples._share(samples._sampler(views.states, views.journals, rows, seeds))
        return samples

    def _sampler(self, states: Array, journals: Array, rows: Array, seeds: ArrayLike) -> Any:
        """The work that fills this new batch. The source's own seed would give away its games."""
        drawn = domain_seeds(Domain.SAMPLES, check_seeds("seeds", seeds, self.size))
        self._reseed(int(np.bitwise_xor.reduce(derive_each(drawn, np.arange(self.size)))))
        return partial(self._kernels.sample, self._slots, states, journals, rows, drawn)

    def _handed(self, auto_reset: bool | None) -> Settings:
        if auto_reset is None:
            return self._settings
        return self._settings._replace(auto_reset=flag("auto_reset", auto_reset))

    @exclusive
    def reroll(self, seeds: ArrayLike) -> None:
        """`Game.reroll` in each running game, with one seed a slot."""
        drawn = domain_seeds(Domain.REROLLS, check_seeds("seeds", seeds, self.size))
        self._share(self._kernels.reroll, self._slots, drawn)

    def copy_from(
        self, other: "Batch", slots: ArrayLike | None = None, to: ArrayLike | None = None
    ) -> None:
        """Overwrite games with copies of another batch's, dice included, or of this one's own.

        Args:
            other: A batch with the same rules and, if this one keeps a history, the same length.
                It may be on another device.
            slots: The games to copy, all by default. A slot may be named many times.
            to: The slots to overwrite, all by default, in the same order.
        """
        if not isinstance(other, Batch):
            raise InvalidInput(f"copy_from takes a Batch, not {type(other).__name__}. See put.")
        first, second = sorted((self._guard, other._guard), key=id)  # So two copies cannot block.
        with first, second:
            rows, targets = indices("slots", slots, other.size), indices("to", to, self.size)
            self._check_copy(other, rows, targets)
            if other is self and np.isin(rows, targets).any():
                other, rows = self.take(rows, auto_reset=False), np.arange(len(rows))
            source = other._slots
            if other._device is not self._device:
                source = Slots._make(map(np.asarray, source))
            self._share(self._kernels.copy, self._slots, targets, source, rows)

    def _check_copy(self, other: "Batch", rows: Array, targets: Array) -> None:
        if len(rows) != len(targets):
            raise InvalidInput(f"{len(rows)} games cannot fill {len(targets)} slots. Pass `to`.")
        if len(targets) and np.bincount(targets).max() > 1:
            raise InvalidInput("to must not name a slot twice.")
        if self._settings.history not in (0, other._settings.history):
            raise InvalidInput(f"The games come without history={self._settings.history}.")
        alike = np.array([[ours is theirs for theirs in other.rulesets] for ours in self.rulesets])
        if not alike.all():
            fits = alike[self._slots.rulesets[targets], other._slots.rulesets[rows]]
            if not fits.all():
                index = fits.argmin()
                raise InvalidInput(
                    f"Game {rows[index]} has other rules or players than slot {targets[index]}."
                )
        if self._settings.auto_reset:
            _check_running(other, rows, "so a batch with auto_reset cannot take it")


def expect_steps(ruleset: Ruleset) -> None:
    """Let a first run compile `Batch.step` beside other kernels."""

    def step_no_game() -> None:
        Batch._blank((ruleset,), np.zeros(1, np.int64), Settings()).step([0])

    expect(ruleset.compiled.batch_kernels.step, step_no_game)


def compile_steps_elsewhere(ruleset: Ruleset) -> None:
    """Have another process compile `Batch.step` now, unless it finds that in the cache."""
    expect_steps(ruleset)
    start_helpers()


def _check_running(batch: Batch, rows: Array, consequence: str) -> None:
    if (over := batch.to_act[rows] < 0).any():
        slot = rows[over][0]
        raise InvalidInput(
            f"Game {slot} of the batch is over, {consequence}. Choose slots that are not `done`."
        )
