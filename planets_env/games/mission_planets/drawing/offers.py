"""An offer on the stage, and the counter-offers in their seats' panels."""

from typing import TYPE_CHECKING

from planets_env.drawing import sheet
from planets_env.drawing.cards import pile_row, piles, row_width
from planets_env.drawing.marks import part
from planets_env.drawing.palette import MUTED
from planets_env.drawing.pieces import seat_name
from planets_env.drawing.sheet import STAGE
from planets_env.drawing.svg import Box, text, text_width
from planets_env.games.mission_planets.drawing import art

if TYPE_CHECKING:
    from planets_env.games.mission_planets.view import MissionPlanetsView, Offer, Terms

_WORD_SIZE = 14


def offer_stage(view: "MissionPlanetsView", offer: "Offer", task: str) -> str:
    if offer.accepted:
        task += f"; yes from {', '.join(map(str, offer.accepted))}"
    unfinished = view.phase in ("give", "want", "offer")
    kind = "Offer"
    if not unfinished and not (offer.give and offer.want):
        kind = "Gift" if offer.give else "Request"
    heading = f"{kind} by {seat_name(offer.proposer)}"
    if 0 < len(view.addressed) < view.players - 1:
        heading += f" to {seat_name(view.addressed[0])}"
    room = Box(STAGE.right - 290, STAGE.y + 5, 286, STAGE.height - 10)
    terms, left = _terms(room, "gives", offer, unfinished)
    return sheet.caption(STAGE, heading, task, right=STAGE.right - left + 4) + terms


def counter_offer(view: "MissionPlanetsView", seat: int, box: Box) -> tuple[str, Box]:
    """A seat's counter-offer at the right of a box, if it has one, and what is left of the box."""
    if seat not in view.counters:
        return "", box
    room = box._replace(x=box.right - 0.62 * box.width, width=0.62 * box.width)
    unfinished = view.phase == "counter" and seat == view.to_act
    terms, left = _terms(room, "offers", view.counters[seat], unfinished)
    return terms, box._replace(width=left - box.x)


def _terms(room: Box, verb: str, terms: "Offer | Terms", unfinished: bool) -> tuple[str, float]:
    """Both sides against the right of the room, and where they begin."""
    give, want = piles(terms.give, art.FACES), piles(terms.want, art.FACES)
    blank = "…" if unfinished else "nothing"
    sides = [(verb if give else f"{verb} {blank}", give), ("for" if want else f"for {blank}", want)]
    gaps = [text_width(words, _WORD_SIZE) + 6 for words, _ in sides]
    cards = row_width(give + want, room.height)
    shrink = min(1, (room.width - sum(gaps)) / (cards or 1))
    x = left = room.right - sum(gaps) - cards * shrink
    parts = []
    for (words, row), gap in zip(sides, gaps, strict=True):
        width = row_width(row, room.height) * shrink
        parts.append(text((x + gap / 2 - 2, room.center[1]), words, _WORD_SIZE, MUTED))
        parts.append(pile_row(room._replace(x=x + gap, width=width), row))
        x += gap + width
    return part("terms", *parts), left
