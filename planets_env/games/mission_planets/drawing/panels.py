"""Beside the map: the roll, toll, duel or offer; the bank and the deck; and each seat's cards."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from planets_env.drawing import sheet
from planets_env.drawing.cards import CARD_BACK, Pile, hand_piles, pile_row, piles
from planets_env.drawing.marks import icon, part
from planets_env.drawing.pieces import die, seat_color, seat_name
from planets_env.drawing.sheet import STAGE, SUPPLY
from planets_env.drawing.svg import placed, text
from planets_env.games.mission_planets.drawing import art
from planets_env.games.mission_planets.drawing.offers import counter_offer, offer_stage
from planets_env.kit import Event

if TYPE_CHECKING:
    from planets_env.games.mission_planets.view import MissionPlanetsView

_TASKS = {
    "place": "places a ship",
    "act": "to act",
    "fuel_jump": "jumps with fuel",
    "spend_jump": "jumps for cards",
    "warp": "leaves the black hole",
    "toll": "pays or fights",
    "give": "builds it",
    "want": "builds it",
    "offer": "builds it",
    "counter": "builds a counter-offer",
    "answer": "answers",
    "partner": "picks a partner",
    "discard": "discards",
}
_ICON_AT = STAGE.x + 42, STAGE.center[1]
_AFTERMATH = ("seize", "repelled", "destroy")
"""The events that only tell how a duel came out, and so leave its dice on the table."""


def draw(view: "MissionPlanetsView", names: Sequence[str]) -> Iterator[str]:
    yield sheet.framed(STAGE, _stage(view))
    yield _supply(view)
    cards = []
    for seat, (known, size) in enumerate(zip(view.hands, view.hand_sizes, strict=True)):
        hand = hand_piles(known, size, art.FACES, own=seat == view.seat and not view.all_seeing)
        counter, room = counter_offer(view, seat, sheet.holdings_box(seat, view.players))
        cards.append(pile_row(room, hand) + counter)
    notes = [f"{len(planets)} of {view.universe.bases} bases" for planets in view.bases]
    yield from sheet.seat_panels(view, names, notes, cards, view.points)


def _stage(view: "MissionPlanetsView") -> str:
    if view.done:
        return sheet.result(view)
    task = f"{seat_name(view.to_act)} {_TASKS[view.phase]}"
    if offer := view.offer:
        return offer_stage(view, offer, task)
    if (owner := view.toll_owner) is not None:
        heading = f"Toll to {seat_name(owner)} on {view.ships[view.turn_seat]}"
        base = art.BASE.at(color=seat_color(owner)), text((0, 0), str(owner), 13, bold=True)
        dome = icon(_ICON_AT, 56, placed(_ICON_AT, *base, scale=2))
        return dome + sheet.caption(STAGE, heading, task, left=84)
    if duel := _fresh_duel(view.events):
        rolls = (
            (duel.seat, duel.details["die"]),
            (duel.details["opponent"], duel.details["opponent_die"]),
        )
        return sheet.contest("Duel", task, rolls)
    if view.roll is None:
        return sheet.caption(STAGE, task, "The game is being set up.")
    note = f"Jumps left: {view.jumps}. Offers left: {view.offers_left}."
    roll = die(_ICON_AT, view.roll, 52)
    return roll + sheet.caption(STAGE, task, note, left=84)


def _fresh_duel(events: Sequence[Event]) -> Event | None:
    latest = next((event for event in reversed(events) if event.kind not in _AFTERMATH), None)
    return latest if latest and latest.kind == "duel" else None


def _supply(view: "MissionPlanetsView") -> str:
    middle, cards = SUPPLY.center[1], SUPPLY.inset(0, 4)
    deck = view.deck
    top = deck[0] if deck else None
    pile = Pile("deck", art.FACES[top] if top else CARD_BACK, len(deck))
    return sheet.framed(
        SUPPLY,
        text((SUPPLY.x + 16, middle), "Bank", 18, anchor=None, bold=True),
        part("title", text((SUPPLY.right - 72, middle), "Deck", 18, anchor="end", bold=True)),
        part(
            "hand",
            pile_row(cards._replace(x=SUPPLY.x + 70), piles(view.bank, art.FACES, "bank")),
            pile_row(cards._replace(x=SUPPLY.right - 64), (pile,)),
        ),
    )
