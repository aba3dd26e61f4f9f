"""Haggling in words."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from planets_env.games.mission_planets.v1.options import Options
from planets_env.games.mission_planets.view import Offer, Terms
from planets_env.kit import Meaning, items, joined, seat_at

if TYPE_CHECKING:
    from planets_env.games.mission_planets.v1.view import HagglingView

WHOLE_FORMS = {
    "offer": "offer <cards> for <cards> [to <player>] (Propose a trade. You give the first "
    "cards. Write cards as `2 ice, 1 sand` or `nothing`)",
    "counter": "counter <cards> for <cards> (Answer with terms of your own. You give the first "
    "cards. Write cards as `2 ice, 1 sand` or `nothing`)",
}


def haggling(options: Options) -> str:
    """The rules of trade, from where an offer's cards are chosen."""
    counter = ", or counters with other terms" if options.counters else ""
    return (
        ". One side may stay empty, for a gift or a request. Nobody sees the cards until you "
        "propose the trade, to everybody or to one player alone. Each who is asked accepts or "
        f"declines{counter}. Then you trade with one, on the terms that this player agreed to, or "
        "with nobody."
    )


def bargaining(view: "HagglingView") -> Iterator[str]:
    """The lines that follow the offer in the position."""
    if view.done:
        return
    if view.addressed:
        yield f"It is put to {joined(f'player_{seat}' for seat in view.addressed)}."
    for seat, terms in view.counters.items():
        yield f"Counter-offer: player_{seat} gives {items(terms.give)} for {items(terms.want)}."
    if view.phase in ("offer", "counter"):
        yield f"The terms of player_{view.to_act} are a draft, which no other seat sees."


def question(view: "HagglingView", offer: Offer, names: Sequence[str]) -> str:
    if view.phase == "offer":
        return f"You offer {_own(offer)}. Is that complete?"
    if view.phase == "partner":
        answers = [f"{joined(names[seat] for seat in offer.accepted)} accepted"]
        answers += [_put_by(names[seat], terms) for seat, terms in view.counters.items()]
        return f"You offered {_own(offer)}: {'; '.join(answers)}. With whom do you trade?"
    offered = _put_by(names[offer.proposer], offer)
    if view.phase == "answer":
        return f"{offered}. What do you answer?"
    terms = view.counters[view.to_act]
    if terms.give or terms.want:
        return f"You counter with {_own(terms)}. Is that complete?"
    return f"{offered}. What do you give or want instead?"


def _own(terms: Offer | Terms) -> str:
    return f"{items(terms.give)} for {items(terms.want)}"


def _put_by(name: str, terms: Offer | Terms) -> str:
    if not terms.want:
        return f"{name} offers {items(terms.give)} as a gift"
    if not terms.give:
        return f"{name} asks for your {items(terms.want)} and gives nothing"
    return f"{name} offers {items(terms.give)} for your {items(terms.want)}"


def explain(view: "HagglingView", action: int, names: Sequence[str]) -> Meaning | None:
    """The meaning of an action, if it differs from version 0's."""
    kind, _, target = view.action_names[action].partition(":")
    countering = view.phase == "counter"
    if kind == "counter":
        return Meaning("Answer with terms of your own", draft=True)
    if kind == "cancel":
        return Meaning(
            "Drop your terms and decline"
            if countering
            else "Drop the offer openly; it counts as made"
        )
    if kind == "propose" and not target:
        return Meaning("Propose your terms" if countering else "Propose the trade to everybody")
    if kind == "propose":  # It has no piece, since a click on a rival is meant for a card there.
        return Meaning(f"Propose the trade to {names[seat_at(view, target)]} alone")
    if kind == "partner" and (seat := seat_at(view, target)) in view.counters:
        words = f"Take the counter-offer of {names[seat]}"
        return Meaning(words, piece=("seat", str(seat)), costly=True)
    return None
