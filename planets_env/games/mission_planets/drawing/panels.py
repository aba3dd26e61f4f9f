"""Beside the map: the roll, toll, duel or offer; the bank and the deck; and each seat's cards."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from planets_env.drawing import sheet
from planets_env.drawing.cards import CARD_BACK, Pile, hand_piles, pile_row, piles, row_width
from planets_env.drawing.palette import MUTED
from planets_env.drawing.pieces import die, seat_color, seat_name
from planets_env.drawing.sheet import STAGE, SUPPLY
from planets_env.drawing.svg import Box, placed, text
from planets_env.games.mission_planets.drawing import art
from planets_env.kit import Event

if TYPE_CHECKING:
    from planets_env.games.mission_planets.view import MissionPlanetsView, Offer

_TASKS = {
    "place": "places a ship",
    "act": "to act",
    "fuel_jump": "jumps with fuel",
    "spend_jump": "jumps for cards",
    "warp": "leaves the black hole",
    "toll": "pays or fights",
    "give": "builds it",
    "want": "builds it",
    "answer": "answers",
    "partner": "picks a partner",
    "discard": "discards",
}
_ICON_AT = STAGE.x + 42, STAGE.center[1]
_AFTERMATH = ("seize", "repelled", "destroy")
"""The events that only tell how a duel came out, and so leave its dice on the table."""


def draw(view: "MissionPlanetsView", names: Sequence[str]) -> Iterator[str]:
    yield sheet.panel(STAGE) + _stage(view)
    yield from _supply(view)
    cards = []
    for seat, (known, size) in enumerate(zip(view.hands, view.hand_sizes, strict=True)):
        hand = hand_piles(known, size, art.FACES, own=seat == view.seat and not view.all_seeing)
        cards.append(pile_row(sheet.holdings_box(seat, view.players), hand))
    notes = [f"{len(planets)} of {view.universe.bases} bases" for planets in view.bases]
    yield from sheet.seat_panels(view, names, notes, cards)


def _stage(view: "MissionPlanetsView") -> str:
    if view.done:
        return sheet.result(view)
    task = f"{seat_name(view.to_act)} {_TASKS[view.phase]}"
    if offer := view.offer:
        return _offer(offer, task)
    if (owner := view.toll_owner) is not None:
        heading = f"Toll to {seat_name(owner)} on {view.ships[view.turn_seat]}"
        base = art.BASE.at(color=seat_color(owner)), text((0, 0), str(owner), 13, bold=True)
        return placed(_ICON_AT, *base, scale=2) + sheet.caption(STAGE, heading, task, left=84)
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


def _offer(offer: "Offer", task: str) -> str:
    if offer.accepted:
        task += f"; yes from {', '.join(map(str, offer.accepted))}"
    give, want = piles(offer.give, art.FACES), piles(offer.want, art.FACES)
    height, word = STAGE.height - 10, 44
    shrink = min(1, 230 / row_width(give + want, height))
    gives, wants = row_width(give, height) * shrink, row_width(want, height) * shrink
    left, top, middle = STAGE.right - 4 - wants - word - gives, STAGE.y + 5, STAGE.center[1]
    heading = f"Offer by {seat_name(offer.proposer)}"
    return "".join(
        [
            sheet.caption(STAGE, heading, task, right=STAGE.right - left + word + 4),
            text((left - word / 2, middle), "gives", 14, MUTED),
            pile_row(Box(left, top, gives, height), give),
            text((left + gives + word / 2 - 4, middle), "for" if want else "for…", 14, MUTED),
            pile_row(Box(left + gives + word, top, wants, height), want),
        ]
    )


def _supply(view: "MissionPlanetsView") -> Iterator[str]:
    middle, cards = SUPPLY.center[1], SUPPLY.inset(0, 4)
    deck = view.deck
    top = deck[0] if deck else None
    pile = Pile("in the deck", art.FACES[top] if top else CARD_BACK, len(deck))
    yield "".join(
        [
            sheet.panel(SUPPLY),
            text((SUPPLY.x + 16, middle), "Bank", 18, anchor=None, bold=True),
            text((SUPPLY.right - 72, middle), "Deck", 18, anchor="end", bold=True),
        ]
    )
    yield pile_row(cards._replace(x=SUPPLY.x + 70), piles(view.bank, art.FACES, "bank"))
    yield pile_row(cards._replace(x=SUPPLY.right - 64), (pile,))
