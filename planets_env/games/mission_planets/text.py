"""Mission Planets in words."""

from itertools import islice
from typing import TYPE_CHECKING

from planets_env.core.text import headline, held, items

if TYPE_CHECKING:
    from planets_env.games.mission_planets.view import MissionPlanetsView

_TILE_WIDTH = 12


def situation(view: "MissionPlanetsView") -> str:
    lines = [headline(view), *_map(view)]
    lines.append(f"Bank: {items(view.bank)}. Deck: {len(view.deck)} cards.")
    for seat, ship in enumerate(view.ships):
        where = f"at {ship}" if ship else "unplaced"
        lines.append(
            f"player_{seat}: score {view.scores[seat]}; ship {where}; "
            f"astronaut on cell {view.astronauts[seat]}; "
            f"bases: {', '.join(view.bases[seat]) or 'none'}; "
            f"hand: {held(view.hands[seat], view.hand_sizes[seat])}."
        )
    if not view.done:
        lines.append(f"Phase: {view.phase}. Jumps: {view.jumps}. Offers left: {view.offers_left}.")
    if view.toll_owner is not None:
        lines.append(f"A toll is due to player_{view.toll_owner}.")
    if offer := view.offer:
        accepted = ", ".join(f"player_{seat}" for seat in offer.accepted) or "nobody"
        lines.append(
            f"Offer: player_{offer.proposer} gives {items(offer.give)} "
            f"for {items(offer.want)}; accepted by {accepted}."
        )
    return "\n".join(lines)


def _map(view: "MissionPlanetsView") -> list[str]:
    spots = view.universe.spots
    leftmost = min(across for across, _ in spots)
    tiles = zip(spots, view.tiles, strict=True)
    lines = []
    for length in view.universe.rows:
        row = list(islice(tiles, length))
        indent = " " * ((row[0][0][0] - leftmost) * _TILE_WIDTH // 2)
        lines.append((indent + "".join(name.center(_TILE_WIDTH) for _, name in row)).rstrip())
    return lines
