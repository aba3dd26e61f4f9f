"""A whole offer or counter-offer, which is played as the steps of a draft."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations_with_replacement, product
from typing import TYPE_CHECKING, Any, Self, cast

from planets_env.games.mission_planets.state import Card
from planets_env.kit import IllegalAction, counted, items, spelling, unknown

if TYPE_CHECKING:
    from planets_env.games.mission_planets.v1.options import Options
    from planets_env.games.mission_planets.v1.view import HagglingView

_CARDS = [card.label for card in Card]
_BY_SPELLING = {spelling(card) + ending: card for card in _CARDS for ending in ("", "s")}
_OPENING = re.compile(r"(offer|counter(?:[ _-]?offer)?)[ :]+(?=\S)")
_TERMS = re.compile(r"(.+?) for (.+?)(?: to (.+))?")
_AMOUNT = re.compile(r"(?:([0-9]{1,3}) ?|an? )?(.+?)(?: cards?)?")
_LONGEST_TEXT = 400
_FORM = "Write it as `offer 2 ice, 1 sand for 1 fuel to +1` or `counter 1 fuel for nothing`."


@dataclass(frozen=True)
class Proposal:
    """A whole offer or counter-offer, for `Game.step`. Its `str` is the text that means the same.

    Attributes:
        give, want: Cards by kind. One side may be empty.
        to: How many seats onward the one sits who is asked, or `None` to ask everybody.
        counter: Whether it answers the open offer.
    """

    give: Mapping[str, int] = field(default_factory=dict)
    want: Mapping[str, int] = field(default_factory=dict)
    to: int | None = None
    counter: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "give", _checked_side(self.give))
        object.__setattr__(self, "want", _checked_side(self.want))
        if not self.give and not self.want:
            raise IllegalAction("An offer needs at least one card.")
        if both := [card for card in self.give if card in self.want]:
            raise IllegalAction(f"An offer cannot have {both[0]} on both sides.")
        if self.counter and self.to is not None:
            raise IllegalAction("A counter-offer goes to the player in turn, so it takes no `to`.")

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        kind = "counter" if self.counter else "offer"
        to = "" if self.to is None else f" to +{self.to}"
        return f"{kind} {items(self.give)} for {items(self.want)}{to}"

    @classmethod
    def read(cls, text: str, view: "HagglingView") -> Self | None:
        """What a text proposes, or `None` if it does not begin like an offer."""
        text = " ".join(text.casefold().split())
        if not (opening := _OPENING.match(text)):
            return None
        if len(text) > _LONGEST_TEXT or not (terms := _TERMS.fullmatch(text, opening.end())):
            raise IllegalAction(f"The offer cannot be read. {_FORM}")
        to, counter = _read_seat(terms[3], view), opening[1] != "offer"
        if counter and to == (view.turn_seat - view.seat) % view.players:
            to = None
        return cls(_read_side(terms[1]), _read_side(terms[2]), to, counter)

    def steps(self, view: "HagglingView") -> list[int]:
        """The action ids that play it. They go on from a draft whose cards it includes."""
        if not hasattr(view, "draft"):
            raise IllegalAction(f"{view.ruleset.id} has no whole offers.")
        if fault := self._fault(view):
            raise IllegalAction(fault)
        names = ["counter"] if view.phase == "answer" else []
        for kind, side, drafted in zip(("give", "want"), self._sides, view.draft, strict=True):
            names += [f"{kind}:{card}" for card in (Counter(side) - Counter(drafted)).elements()]
        names.append("propose" if self.to is None else f"propose:+{self.to}")
        return [view.action_names.index(name) for name in names]

    @property
    def _sides(self) -> tuple[Mapping[str, int], Mapping[str, int]]:
        return self.give, self.want

    def _fault(self, view: "HagglingView") -> str | None:
        """The rule that the steps would break, in words. The engine itself only refuses them."""
        most, allowed = _most_cards(view), proposal_kind(view)
        if allowed is None and view.phase == "act" and view.legal_actions():
            return "No more offers may be made in this turn."
        if allowed != ("counter" if self.counter else "offer"):
            instead = f" Begin with `{allowed}`." if allowed else ""
            return f"No {'counter-offer' if self.counter else 'offer'} can be made now.{instead}"
        if self.to is not None and (type(self.to) is not int or not 0 < self.to < view.players):
            return f"An offer goes to a seat from +1 to +{view.players - 1}, not {self.to!r}."
        for side, drafted in zip(self._sides, view.draft, strict=True):
            if sum(side.values()) > most:
                return f"A side holds at most {counted(most, 'card')}, and not {items(side)}."
            if missing := Counter(drafted) - Counter(side):
                return f"The open draft has {items(missing)} more. Include that, or `cancel`."
        if not Counter(self.give) <= Counter(view.hand):
            return f"You cannot give {items(self.give)}, since you hold {items(view.hand)}."
        return None


def proposal_kind(view: "HagglingView") -> str | None:
    """`offer` or `counter`, if the seat may make one now."""
    legal = {view.action_names[action].partition(":")[0] for action in view.legal_actions()}
    if not legal & {"counter", "give", "want", "propose"}:
        return None
    return "offer" if view.seat == view.turn_seat else "counter"


def candidates(view: "HagglingView", most_cards: int) -> Iterator[Proposal]:
    """The seat's cards for those that it has counted in a partner's hand."""
    kind, most = proposal_kind(view), min(most_cards, _most_cards(view))
    if kind is None:
        return
    counter, (given, wanted) = kind == "counter", view.draft
    gives = list(_selections(view.hand, given, most))
    for onward in range(1, view.players):
        partner = (view.seat + onward) % view.players
        if counter and partner != view.turn_seat:
            continue
        for give, want in product(gives, _selections(view.hands[partner], wanted, most)):
            if not give.keys() & want.keys():
                yield Proposal(give, want, None if counter else onward, counter)


def _selections(
    hand: Mapping[str, int], drafted: Mapping[str, int], most: int
) -> Iterator[Counter[str]]:
    for size in range(1, most + 1):
        for cards in map(Counter, combinations_with_replacement(hand, size)):
            if Counter(drafted) <= cards <= Counter(hand):
                yield cards


def _most_cards(view: "HagglingView") -> int:
    return cast("Options", view.ruleset.options).max_trade_cards


def _checked_side(side: Any) -> dict[str, int]:
    """In the order of the kinds, and without zeros."""
    if not isinstance(side, Mapping):
        raise IllegalAction("A side of an offer counts cards by kind, such as {'ice': 2}.")
    for card, amount in side.items():
        if card not in _CARDS:
            raise IllegalAction(unknown("card", card, _CARDS))
        if isinstance(amount, bool) or not hasattr(amount, "__index__") or amount < 0:
            raise IllegalAction(f"An offer cannot hold {amount!r} {card} cards.")
    return {card: int(side[card]) for card in _CARDS if side.get(card)}


def _read_side(text: str) -> Counter[str]:
    side = Counter[str]()
    if text == "nothing":
        return side
    for part in re.split(r",? and |,|\+", text):
        if not (found := _AMOUNT.fullmatch(part.strip())):
            raise IllegalAction(f"A card is missing in {text!r}. {_FORM}")
        side[_BY_SPELLING.get(spelling(found[2]), found[2])] += int(found[1] or 1)
    return side


def _read_seat(text: str | None, view: "HagglingView") -> int | None:
    if text in (None, "everybody", "everyone", "all"):
        return None
    others = {
        name: onward
        for onward in range(1, view.players)
        for name in (f"+{onward}", f"player_{(view.seat + onward) % view.players}")
    }
    for name, onward in others.items():
        if spelling(name) == spelling(str(text)):
            return onward
    raise IllegalAction(f"An offer cannot go to {text!r}. Choose from: {', '.join(others)}.")
