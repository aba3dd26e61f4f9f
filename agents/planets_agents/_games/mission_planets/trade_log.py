"""Each offer, counter-offer and deal of some games, with what its terms are worth to both sides.

Terms are valued on copies of the game: one in which nobody trades, and one for each seat that
could. All of those go on with the turn, so a critic compares like with like.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from planets_agents.knowledge.trade_log import Trade, Values
from planets_env import Batch, InvalidInput, Ruleset
from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.state import CARD_KINDS, Card
from planets_env.kit import Array, items, tally

_VALUED_AT_ONCE = 1024
_NOBODY = -1


class _Stakes(NamedTuple):
    """What a deal with one partner would do."""

    gain: float
    partner_chance: float
    partner_gain: float


@dataclass
class _Terms:
    """An offer or a counter-offer."""

    turn: int
    seat: int
    asked: list[int]
    cards: tuple[int, ...]
    """The counts to give, then those wanted."""
    answers: dict[int, str] = field(default_factory=dict)
    counters: dict[int, "_Terms"] = field(default_factory=dict)
    closed_with: int | None = None
    chance: float = 0.0
    stakes: dict[int, _Stakes] = field(default_factory=dict)
    """For each asked seat that holds the wanted cards."""


class MissionTradeLog:
    """For either version, since it goes by the names of the actions."""

    def __init__(self, ruleset: Ruleset, size: int, values: Values) -> None:
        if dict(ruleset.options)["max_offers"] == 0:
            raise InvalidInput("With max_offers=0 there are no trades to write.")
        self._players, self._values = ruleset.players, values
        self._verbs = [name.partition(":")[0] for name in ruleset.action_names]
        self._onward = [int(name.partition(":+")[2] or 0) for name in ruleset.action_names]
        self._drafts = np.zeros((size, 2 * CARD_KINDS), np.int8)
        self._offers: list[list[_Terms]] = [[] for _ in range(size)]
        self._unvalued: list[_Terms] = []
        self._positions: Batch | None = None
        """The game just after each of those was proposed."""

    def step(self, games: Batch, actions: Array, moving: Array) -> None:
        drafting = moving & (actions >= Action.GIVE) & (actions < Action.PROPOSE)
        self._drafts[drafting, actions[drafting] - Action.GIVE] += 1
        slots = np.flatnonzero(moving & (actions >= Action.PROPOSE))
        facts = actions, games.to_act, _field(games, "turn_seat"), _field(games, "turns")
        moves = zip(slots.tolist(), *(each[slots].tolist() for each in facts), strict=True)
        proposed = {move[0]: terms for move in moves if (terms := self._note(*move))}
        games.step(actions, moving)
        if proposed:
            self._keep(games, proposed)

    def _note(self, slot: int, action: int, seat: int, turn_seat: int, turn: int) -> _Terms | None:
        """Write down a move of a trade, and return the terms that it proposes, if any."""
        verb, offers = self._verbs[action], self._offers[slot]
        named = (turn_seat + self._onward[action]) % self._players
        terms = None
        if verb == "propose":
            terms = _Terms(turn, seat, [turn_seat], tuple(self._drafts[slot].tolist()))
        if verb in ("propose", "cancel"):
            self._drafts[slot] = 0

        if seat != turn_seat:
            if terms:
                offers[-1].answers[seat], offers[-1].counters[seat] = "counter", terms
            elif verb != "counter":  # That only opens a draft.
                offers[-1].answers[seat] = "accept" if verb == "accept" else "decline"
        elif terms:
            rivals = [other for other in range(self._players) if other != seat]
            terms.asked = rivals if named == seat else [named]
            offers.append(terms)
        elif verb in ("partner", "decline"):
            _close(offers[-1], named)
        return terms

    def _keep(self, games: Batch, proposed: dict[int, _Terms]) -> None:
        if self._positions is None:
            self._positions = games.take(np.zeros(_VALUED_AT_ONCE + len(games), int))
        start = len(self._unvalued)
        self._positions.copy_from(games, list(proposed), np.arange(start, start + len(proposed)))
        self._unvalued += proposed.values()
        if len(self._unvalued) >= _VALUED_AT_ONCE:
            self._value_terms(self._positions)

    def _value_terms(self, positions: Batch) -> None:
        trials = [
            (row, partner)
            for row, terms in enumerate(self._unvalued)
            for partner in (_NOBODY, *terms.asked)
        ]
        rows, partners = np.array(trials).T
        copies = positions.take(rows)
        authors = np.array([terms.seat for terms in self._unvalued])[rows]
        answers_back = partners == _field(copies, "turn_seat")
        dealt = _settle(copies, np.where(answers_back, authors, partners))
        valued = np.flatnonzero(dealt | (partners == _NOBODY))
        without: list[float] = []
        for trial, chances in zip(valued, self._values(copies, valued).tolist(), strict=True):
            row, partner = trials[trial]
            terms = self._unvalued[row]
            if partner == _NOBODY:
                without, terms.chance = chances, chances[terms.seat]
            else:
                gain, theirs = chances[terms.seat] - terms.chance, without[partner]
                terms.stakes[partner] = _Stakes(gain, theirs, chances[partner] - theirs)
        self._unvalued.clear()

    def trades(self) -> list[Trade]:
        if self._positions and self._unvalued:
            self._value_terms(self._positions)
        return [
            trade
            for slot, offers in enumerate(self._offers)
            for offer in offers
            for trade in _trades(slot, offer)
        ]


def _field(games: Batch, name: str) -> Array:
    return games.ruleset.engine.state.column(games.state_bytes, name)


def _close(offer: _Terms, partner: int) -> None:
    """The proposer names its partner, or itself to turn down all."""
    for seat, counter in offer.counters.items():
        counter.answers[offer.seat] = "accept" if seat == partner else "decline"
    if partner in offer.counters:
        offer.counters[partner].closed_with = offer.seat
    elif partner != offer.seat:
        offer.closed_with = partner


def _settle(games: Batch, partners: Array) -> Array:
    """End each open offer, in a deal with that seat if there can be one. Say where there was."""
    slots, proposers = np.arange(len(games)), _field(games, "turn_seat").copy()
    while (answering := games.to_act != proposers).any():
        accepts = (games.to_act == partners) & (games.masks[:, Action.ACCEPT] == 1)
        games.step(np.where(accepts, Action.ACCEPT, Action.DECLINE), answering)
    closing = Action.PARTNER + (partners - proposers) % games.ruleset.players - 1
    dealt: Array = (partners != _NOBODY) & (games.masks[slots, closing] == 1)
    games.step(np.where(dealt, closing, Action.DECLINE))
    return dealt


def _trades(slot: int, offer: _Terms) -> Iterator[Trade]:
    yield _trade(slot, "offer", offer, offer.asked)
    for counter in offer.counters.values():
        yield _trade(slot, "counter", counter, counter.asked)
    for terms in (offer, *offer.counters.values()):
        if terms.closed_with is not None:
            yield _trade(slot, "deal", terms, [terms.closed_with])


def _trade(slot: int, kind: str, terms: _Terms, partners: list[int]) -> Trade:
    """With several partners, the stakes are the mean over those who could pay."""
    stakes = [terms.stakes[seat] for seat in partners if seat in terms.stakes]
    means = map(fmean, zip(*stakes, strict=True)) if stakes else [None] * len(_Stakes._fields)
    answers = {
        seat: "unable" if answer == "decline" and seat not in terms.stakes else answer
        for seat, answer in terms.answers.items()
        if seat in partners
    }
    partner = partners[0] if len(partners) == 1 else None
    give, want = _words(terms.cards[:CARD_KINDS]), _words(terms.cards[CARD_KINDS:])
    return Trade(
        slot, terms.turn, kind, terms.seat, partner, give, want, answers, terms.chance, *means
    )


@lru_cache(4096)
def _words(cards: tuple[int, ...]) -> str:
    return items(tally(Card, cards))
