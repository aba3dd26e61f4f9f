"""A policy that takes the action after which its network gives it the best chance."""

import zlib
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from planets_agents.knowledge import Afterstates, knowledge_of
from planets_agents.knowledge.observation_features import count_observation_features
from planets_agents.knowledge.seat_network import (
    MOST_FEATURES,
    TENSORS,
    Activations,
    Appraiser,
    Weights,
)
from planets_agents.policies.action_values import ActionValues, Workspace
from planets_agents.policies.afterstate_kernels import (
    Decisions,
    assess_kernel,
    bargain_kernel,
    playout_kernel,
    sample_kernel,
)
from planets_agents.policies.base import BasePolicy
from planets_agents.seeded import CompiledAgent
from planets_env import Batch, InvalidInput, Ruleset, View, Views
from planets_env.kit import LANES, MAX_SEATS, Array, SharedRows, expect, refresh_legal, share_rows
from planets_env.utils.checks import indices

LARGEST_WEIGHT = 1e5
"""With such weights no sum overflows, so some action is always the best."""
_TEMPERATURE = 0.01
"""In `odds`, an action that loses this much of the chance to win is e times less likely."""
_SAMPLES_WHILE_WAITING = 24
_PLAYOUTS_WORTH_SHARING = 4
_PLAYOUTS_A_CALL = 512
"""Python notices Ctrl-C only between calls."""


def afterstates_of(ruleset: Ruleset) -> Afterstates:
    if (game := knowledge_of(ruleset.engine).afterstates) is None:
        raise InvalidInput(f"{ruleset.id} has no features for an afterstate network.")
    return game


def count_features(ruleset: Ruleset) -> int:
    if (describe := afterstates_of(ruleset).describe) is None:
        return count_observation_features(ruleset.engine)
    state = ruleset.engine.state(ruleset.templates[0].copy())
    return describe(state, 0, 0, False, np.zeros(MOST_FEATURES + 1, np.int64))


def world_checksums(ruleset: Ruleset) -> Array:
    """One for each world. Names and drawings do not count."""
    worlds = np.ascontiguousarray(ruleset.templates).view(ruleset.engine.state.dtype)[:, 0]
    names = afterstates_of(ruleset).home_fields
    return np.array([zlib.crc32(b"".join(w[name].tobytes() for name in names)) for w in worlds])


class AfterstatePolicy(CompiledAgent, BasePolicy):
    """Plays each action on a copy of what its seat knows, and has a network value the result.

    It always takes its best action. It reads views, which hold the map, and not observations.
    """

    has_critic = True
    reads_events = False
    preferences_only_rank = True
    win_chance_while_waiting = True

    def _build(self, tensors: Mapping[str, Array]) -> None:
        if tensors.keys() != set(TENSORS):
            raise InvalidInput(f"its tensors must be {', '.join(TENSORS)}.")
        self.weights = weights = Weights.of(tensors)
        first, second, last = self.widths = weights.widths
        shapes = {
            "embedding": (*weights.embedding.shape[:1], first),
            "embedding_bias": (first,),
            "hidden": (first, second),
            "hidden_bias": (second,),
            "code": (second, last),
            "code_bias": (last,),
            "strength": (last // 2,),
        }
        if any(tensors[name].shape != shape for name, shape in shapes.items()):
            raise InvalidInput("its layers do not fit each other.")
        if any(width % LANES or not width for width in self.widths):
            raise InvalidInput(f"its layers' widths must be multiples of {LANES}.")
        if any(np.abs(each).max(initial=0) > LARGEST_WEIGHT for each in tensors.values()):
            raise InvalidInput("its weights are too large.")

    def bind(self, ruleset: Ruleset) -> None:
        """Get ready for any version of the policy's game, or refuse another."""
        if str(self.header.game).rpartition("-v")[0] != ruleset.name:
            raise InvalidInput(
                f"{self.name} is a policy for {self.header.game}, not for {ruleset.id}."
            )
        if count_features(ruleset) != len(self.weights.embedding):
            raise InvalidInput(f"{self.name} cannot play: it reads other features than the game's.")
        self._ruleset, self._homes = ruleset, world_checksums(ruleset) == self.header.home
        no_decisions = ruleset, ruleset.templates, np.arange(0)
        expect(assess_kernel(ruleset.engine), partial(self.assess, *no_decisions))
        if trade := self._trade_kernel(ruleset):
            valued = ActionValues.blank(ruleset, 0, MAX_SEATS)
            expect(trade, partial(self.bargain, *no_decisions, valued, offers=True))

    def _trade_kernel(self, ruleset: Ruleset) -> Callable[..., None] | None:
        return bargain_kernel(ruleset.engine) if knowledge_of(ruleset.engine).bargain else None

    def assess(
        self,
        ruleset: Ruleset,
        states: Array,
        rows: Array,
        *,
        players: int = 0,
        open_hands: ArrayLike = False,
        seeds: ArrayLike = 0,
        temperature: float = 0.0,
        described: bool = False,
        only_actions: bool = False,
    ) -> ActionValues:
        """Value the actions, other than those of trade, in some rows of running games' states."""
        if ruleset is not self._ruleset:
            self.bind(ruleset)
        decisions = Decisions(
            rows=np.array(rows, np.int64),
            seeds=np.full(len(rows), seeds, np.int64),
            open_hands=np.full(len(rows), open_hands, bool),
        )
        valued = ActionValues.blank(ruleset, len(rows), players or MAX_SEATS, described)
        only_actions &= not temperature  # A sampled action depends on its seed, too.
        kernel, games = assess_kernel(ruleset.engine), (read_only(states), self._homes)

        def work(weights: Weights, shared: SharedRows) -> None:
            tools = weights, Activations.of(*weights.widths), Workspace.of(ruleset)
            kernel(shared, *tools, *games, decisions, temperature, only_actions, valued)

        for weights, numbers in self._networks_for(ruleset, states, decisions.rows):
            share_rows(partial(work, weights), numbers)
        return valued

    def _networks_for(
        self, ruleset: Ruleset, states: Array, rows: Array
    ) -> list[tuple[Weights, Array]]:
        """Each network, with the places in `rows` of the decisions that it values."""
        return [(self.weights, np.arange(len(rows)))]

    def bargain(
        self, ruleset: Ruleset, states: Array, rows: Array, valued: ActionValues, offers: bool
    ) -> None:
        """Put the steps of trades into what `assess` gave. Without `offers` it begins none."""
        if not (offers or valued.trading.any()) or not (trade := self._trade_kernel(ruleset)):
            return
        states, rows = read_only(states), np.array(rows, np.int64)

        def work(shared: SharedRows) -> None:
            appraiser = Appraiser.of(self.weights, self._homes)
            known = np.zeros(ruleset.state_size, np.int8)
            trade(shared, appraiser, known, states, rows, offers, valued)

        share_rows(work, np.flatnonzero(valued.trading | offers))

    def _decide(self, ruleset: Ruleset, states: Array, rows: Array) -> ActionValues:
        valued = self.assess(ruleset, states, rows)
        self.bargain(ruleset, states, rows, valued, offers=True)
        return valued

    def _decide_in(self, view: View) -> ActionValues:
        return self._decide(view.ruleset, view.state_bytes[None], np.arange(1))

    def act_views(self, views: Views, seeds: ArrayLike) -> Array:
        """Choose in many views. It needs no seeds."""
        rows = np.arange(len(views))
        return self._decide(views.ruleset, views.states, rows).actions

    def preferences(self, view: View) -> dict[int, float]:
        """Shares that sum to 1, and fall with the chance that an action gives away."""
        self.peek_seed(view)
        probabilities = _probabilities(self._decide_in(view).values)[0]
        return {action: float(probabilities[action]) for action in view.legal_actions()}

    def odds(self, games: Batch, slots: ArrayLike | None = None) -> Array:
        """`preferences` in each running game."""
        rows = _running(games, slots)
        return _probabilities(self._decide(games.ruleset, games.state_bytes, rows).values)

    def choose(self, games: Batch, slots: ArrayLike | None, seeds: ArrayLike) -> Array:
        """Its action in each running game, except that it begins no trade."""
        decisions = games.ruleset, games.state_bytes, _running(games, slots)
        valued = self.assess(*decisions, only_actions=True)
        self.bargain(*decisions, valued, offers=False)
        return valued.actions

    def play_out(self, ruleset: Ruleset, states: Array, actions: Array, depth: int) -> Array:
        """`win_chances` after an action in each game, and `choose` until `depth` turns have begun.

        The states stay as they are. A game that comes to a trade gets NaN, as do absent seats.
        """
        if ruleset is not self._ruleset:
            self.bind(ruleset)
        chances = np.full((len(states), MAX_SEATS), np.nan)
        kernel = playout_kernel(ruleset.engine)
        games = states.copy(), self._homes, indices("actions", actions, ruleset.action_count), depth

        def work(weights: Weights, shared: SharedRows) -> None:
            tools = weights, Activations.of(*weights.widths), Workspace.of(ruleset)
            kernel(shared, *tools, *games, ActionValues.blank(ruleset, 1, MAX_SEATS), chances)

        for weights, rows in self._networks_for(ruleset, states, np.arange(len(states))):
            for some in np.array_split(rows, 1 + len(rows) // _PLAYOUTS_A_CALL):
                share_rows(partial(work, weights), some, _PLAYOUTS_WORTH_SHARING)
        return chances

    def win_chance(self, view: View) -> float | None:
        """The seat's chance after the best move of whoever is to act, or None after the end.

        An offer counts only once it is a trade. Another seat's best move turns on its hidden
        cards, so that chance is a mean over samples of the view, always from the same seeds.
        """
        if view.done:
            return None
        ruleset, engine, states = view.ruleset, view.ruleset.engine, view.state_bytes[None].copy()
        state = engine.state(known := states[0])
        if withdraw_offer := knowledge_of(engine).withdraw_offer:
            withdraw_offer(state)
        if waiting := state.to_act != view.seat:
            states = np.zeros((_SAMPLES_WHILE_WAITING, len(known)), np.int8)
            sample_kernel(engine)(known, view.seat, states)
        else:
            refresh_legal(state, engine.rules.allow_actions)
        valued = self.assess(ruleset, states, np.arange(len(states)), open_hands=waiting)
        return min(float(valued.best[:, view.seat].mean()), 1.0)

    def _running_win_chances(self, games: Batch, slots: Array) -> Array:
        seats = games.rewards.shape[1]
        return self.assess(
            games.ruleset, games.state_bytes, slots, players=seats, open_hands=True
        ).best


def read_only(states: Array) -> Array:
    """Numba would compile a kernel once more for arrays that can be written."""
    frozen = np.ascontiguousarray(states).view()
    frozen.setflags(write=False)
    return frozen


def _probabilities(values: Array) -> Array:
    weights = np.exp((values - values.max(axis=1, keepdims=True)).astype(float) / _TEMPERATURE)
    probabilities: Array = np.where(values >= 0, weights, 0)
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return probabilities


def _running(games: Batch, slots: ArrayLike | None) -> Array:
    rows = indices("slots", slots, games.size)
    if (over := games.to_act[rows] < 0).any():
        slot = rows[over][0]
        raise InvalidInput(f"Game {slot} of the batch is over, so no seat is to act in it.")
    return rows
