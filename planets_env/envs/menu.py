"""Whole offers as further actions of an env, each with its terms and previews."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from planets_env.core.definition.actions import spelling
from planets_env.core.definition.layout import Layout
from planets_env.core.definition.spec import Engine, MenuSpec
from planets_env.core.engine._numba.compiler import kernel
from planets_env.core.engine.play import NO_ACTION
from planets_env.core.ruleset import Ruleset
from planets_env.core.view import CompoundAction, View
from planets_env.utils.arrays import Array
from planets_env.utils.checks import as_integer, flag
from planets_env.utils.errors import IllegalAction, InvalidInput


class Listing(NamedTuple):
    """What the learners of some games are shown, with a row a game."""

    observations: Array
    masks: Array
    steps: Array
    """For each place of the menu, the game's own actions that play it, padded with `NO_ACTION`."""


class OfferMenu:
    """The actions and observations of an env with `whole_offers=True`.

    The game's own keep their ids and cells, and the menu's follow. An agent that learned in such
    an env plays a match through `observe` and `decode`.

    Attributes:
        action_names: The game's own, then `offer:0` and so on.
        observation: Names and bounds of an observation's features.
    """

    def __init__(self, ruleset: Ruleset) -> None:
        if not isinstance(ruleset, Ruleset):
            raise InvalidInput(f"OfferMenu takes a Ruleset, as from pe.ruleset, not {ruleset!r}.")
        if ruleset.spec.menu is None:
            raise InvalidInput(f"{ruleset.id} has no whole offers. mission_planets-v1 has.")
        if dict(ruleset.options).get("max_offers") == 0:
            raise InvalidInput("With max_offers=0, whole_offers has no offers to list.")
        self.id, self.ruleset, size = ruleset.id, ruleset, ruleset.spec.menu.size
        self.action_count = count_with_menu(ruleset)
        self.action_names = (*ruleset.action_names, *(f"offer:{place}" for place in range(size)))
        self.observation = Layout(*ruleset.observation.records, self._spec.features)
        self._ids = {spelling(name): action for action, name in enumerate(self.action_names)}

    @property
    def _spec(self) -> MenuSpec:
        assert self.ruleset.spec.menu
        return self.ruleset.spec.menu

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.ruleset,)

    def observe(self, view: View) -> tuple[Array, Array]:
        """A seat's observation and mask, both `int8`."""
        if view.ruleset.observation.records != self.ruleset.observation.records:
            raise InvalidInput("The view is of another game, or has other cells, than the menu.")
        listing = self.extend(
            view.state_bytes[None], view.observation[None], view.action_mask[None]
        )
        return listing.observations[0], listing.masks[0]

    def decode(self, view: View, action: int | str) -> int | CompoundAction:
        """What `Game.step` takes for an action that the mask allows: an id or a `Proposal`."""
        if (number := self.action_id(action)) is None:
            last = self.action_count - 1
            raise IllegalAction(
                f"With a menu, an action is a name or an id from 0 to {last}, not {action!r}."
            )
        place = number - self.ruleset.action_count
        if place < 0 and number not in self._spec.replaces and view.action_mask[number]:
            return number  # There is no need to list the offers.
        observation, mask = self.observe(view)
        if not mask[number]:
            raise self.refusal(number, mask)
        offer: CompoundAction = self._spec.read(self.observation.split(observation), place, view)
        return offer

    def action_id(self, action: Any) -> int | None:
        """The id of one of these actions, legal or not."""
        number = self._ids.get(spelling(action)) if isinstance(action, str) else as_integer(action)
        return number if number is not None and 0 <= number < self.action_count else None

    def refusal(self, action: int, mask: Array, where: str = "") -> IllegalAction:
        """The error for a masked action."""
        legal = ", ".join(f"{self.action_names[a]} ({a})" for a in np.flatnonzero(mask))
        return IllegalAction(
            f"{self.action_names[action]!r} (id {action}) is not legal now{where}. "
            f"The seat may play: {legal or 'nothing'}."
        )

    def extend(self, states: Array, observations: Array, masks: Array) -> Listing:
        """Add the menu to rows of the game's own observations and masks."""
        spec, rows = self._spec, len(states)
        features = np.zeros((rows, spec.features.size), np.int8)
        steps = np.full((rows, spec.size, spec.most_steps), NO_ACTION, np.int16)
        readable = states.view()
        readable.setflags(write=False)  # One kind of array, so that it compiles once.
        deciding = np.flatnonzero(masks.any(axis=1))
        _menu_kernel(self.ruleset.engine, spec)(readable, deciding, features, steps)
        masks = np.hstack([masks, steps[..., 0] != NO_ACTION])
        masks[:, spec.replaces] = 0
        return Listing(np.hstack([observations, features]), masks, steps)


Shown = Ruleset | OfferMenu
"""Either has a learner's `observation`, `action_names` and `action_count`."""


def count_with_menu(ruleset: Ruleset) -> int:
    """How many actions a game has, with those of its menu if it has one."""
    menu = ruleset.spec.menu
    return ruleset.action_count + (menu.size if menu else 0)


def menu_for(ruleset: Ruleset, whole_offers: bool) -> OfferMenu | None:
    return OfferMenu(ruleset) if flag("whole_offers", whole_offers) else None


@cache
def _menu_kernel(engine: Engine, spec: MenuSpec) -> Callable[..., None]:
    state_type, fill = engine.state, spec.fill

    def list_offers(states: Array, rows: Array, features: Array, steps: Array) -> None:
        for row in rows:
            fill(state_type(states[row]), features[row], steps[row])

    return kernel(list_offers, engine.name)
