"""The open decision, and what each answer to it does."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from planets_env.kit import Meaning, Piece, counted, items, joined, seat_at

if TYPE_CHECKING:
    from planets_env.games.mission_planets.options import Options
    from planets_env.games.mission_planets.view import MissionPlanetsView, Offer

_QUESTIONS = {
    "place": "Where does your ship start?",
    "fuel_jump": "The fuel is burning. Where do you jump?",
    "spend_jump": "The cards are spent. Where do you jump?",
    "warp": "Where do you come out of the black hole?",
}
_ON_TILES = {
    "place": "Place your ship",
    "jump": "Use a jump to reach a touching tile",
    "warp": "Leave the black hole",
    "meteorite": "Play a meteorite to destroy every base on a planet",
    "invade": "Play an alien invasion to duel for every base on a planet",
}
_ATTACKS = ("meteorite", "invade")
_ON_CARDS = {
    "spend": "Spend three equal cards on a jump",
    "pay": "Pay a card as the toll",
    "discard": "Discard a card",
}
_PLAYS = {
    "fuel": "Play a fuel card to jump",
    "black_hole": "Play a black hole and roll for a planet",
}
_PLAIN = {
    "end_turn": "End your turn",
    "fight": "Fight: win and pay nothing, or lose a random card",
    "propose": "Propose the trade",
    "accept": "Accept the offer",
}


def question(view: "MissionPlanetsView", names: Sequence[str]) -> str:
    if not view.legal_actions():
        return ""
    if offer := view.offer:
        return _about_offer(offer, view.phase, names)
    if view.toll_owner is not None:
        return f"You owe {names[view.toll_owner]} a toll. Do you pay or fight?"
    if view.phase == "discard":
        limit = cast("Options", view.ruleset.options).hand_limit
        size = counted(view.hand_sizes[view.seat], "card")
        return f"You hold {size} and may keep {limit}. Which do you discard?"
    jumps = f", with {counted(view.jumps, 'jump')} to use" if view.jumps else ""
    return _QUESTIONS.get(view.phase, f"It is your turn{jumps}. What do you do?")


def _about_offer(offer: "Offer", phase: str, names: Sequence[str]) -> str:
    if phase == "give":
        return f"You offer {items(offer.give)}. What do you want for it?"
    terms = f"{items(offer.give)} for {items(offer.want)}"
    if phase == "want":
        return f"You offer {terms}. Is the offer complete?"
    if phase == "answer":
        wanted = f"{items(offer.give)} for your {items(offer.want)}"
        return f"{names[offer.proposer]} offers {wanted}. Do you accept?"
    accepted = joined(names[seat] for seat in offer.accepted)
    return f"You offered {terms}, and {accepted} accepted. With whom do you trade?"


def explain(view: "MissionPlanetsView", action: int, names: Sequence[str]) -> Meaning:
    kind, _, target = view.action_names[action].partition(":")
    if kind in _ON_TILES:
        return Meaning(_ON_TILES[kind], target, ("place", target), costly=kind in _ATTACKS)
    if kind in _ON_CARDS:
        return Meaning(_ON_CARDS[kind], target, ("card", target), costly=kind == "spend")
    if kind == "play":
        return Meaning(_PLAYS[target], piece=("card", target), costly=True)
    if kind == "extra":
        words = "Play an extra planet to take a card from the bank"
        return Meaning(words, target, ("bank", target), costly=True)
    if kind == "found":
        here = str(view.ships[view.seat])
        return Meaning(
            f"Found a base on {here} for two {view.universe.planet_kinds.get(here)} cards",
            piece=("place", here),
        )
    if kind == "give":
        return Meaning("Trade: give a card", target, ("card", target), draft=True)
    if kind == "want":
        piece: Piece | None = ("bank", target) if target in view.bank else None
        return Meaning("Trade: ask for a card", target, piece, draft=True, also=("rival", target))
    if kind == "partner":
        seat = seat_at(view, target)
        return Meaning(f"Trade with {names[seat]}", piece=("seat", str(seat)), costly=True)
    if kind == "decline":
        return Meaning("Trade with nobody" if view.phase == "partner" else "Decline the offer")
    return Meaning(_PLAIN[kind])
