"""The deals that seats weighed in a rollout, and what came of each."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from planets_agents.knowledge.trader import Notes
from planets_env.kit import MAX_SEATS, Array

NOBODY = -1


class TradeStep(NamedTuple):
    """One decision in each game. `notes` and `learned` have a row for each of `slots`."""

    slots: Array
    notes: Notes
    learned: Array
    """Whether the seat trades by its networks, and not as one of the league."""
    seats: Array
    turn_seats: Array
    accepted: Array
    partners: Array
    """With whom a deal was closed, or `NOBODY`."""
    gains: Array
    """What that deal added to each seat's chance, by the critic."""
    ends_turn: Array


class Examples(NamedTuple):
    inputs: Tensor
    targets: Tensor


def _examples(parts: list[tuple[Array, Array]]) -> Examples:
    inputs, targets = (np.concatenate(each).astype(np.float32) for each in zip(*parts, strict=True))
    return Examples(torch.from_numpy(inputs), torch.from_numpy(targets))


def trade_examples(steps: list[TradeStep]) -> tuple[Examples, Examples]:
    """Those for a trader's `consent`, and those for its `correction`.

    A turn that the rollout cuts short gives none.
    """
    games = len(steps[0].seats)
    agreed, closed = np.zeros((2, games, MAX_SEATS, MAX_SEATS), bool)
    to_come, whole = np.zeros((games, MAX_SEATS)), np.zeros(games, bool)
    consents, corrections = [], []
    for step in reversed(steps):
        whole |= step.ends_turn
        agreed[step.ends_turn] = closed[step.ends_turn] = to_come[step.ends_turn] = 0
        to_come += step.gains
        accepts, closes = np.flatnonzero(step.accepted), np.flatnonzero(step.partners != NOBODY)
        agreed[accepts, step.turn_seats[accepts], step.seats[accepts]] = True
        makers, partners = step.seats[closes], step.partners[closes]
        agreed[closes, partners, makers] = True
        closed[closes, partners, makers] = closed[closes, makers, partners] = True

        notes, own = step.notes, (step.slots, step.seats[step.slots])
        asks, usable = notes.asks, whole[step.slots]
        asked = notes.partners & (asks & usable)[:, None]
        consents.append((notes.deals[asked], agreed[own][asked]))

        usable &= step.learned
        # A maker may close on a counter-offer, and so not on the terms that it asked about.
        dealt = notes.partners & usable[:, None] & closed[own] & (agreed[own] | ~asks[:, None])
        rows = np.nonzero(dealt)[0]
        beyond = to_come[own][rows] - notes.estimates[dealt]
        corrections.append((notes.deals[dealt], beyond / notes.stakes[rows]))
        failed = asks & usable & ~closed[own].any(axis=1)
        corrections.append((notes.situations[failed], to_come[own][failed] / notes.stakes[failed]))

        settled = step.slots[asks], own[1][asks]
        agreed[settled] = closed[settled] = False
    return _examples(consents), _examples(corrections)
