"""The position as lines of text."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from planets_env.kit import DIE_FACES, counted, headline, held, items, joined

if TYPE_CHECKING:
    from planets_env.games.mission_planets.view import MissionPlanetsView

_TILE_WIDTH = 12


def situation(view: "MissionPlanetsView") -> str:
    return "\n".join([headline(view), *_universe(view), *_pieces(view)])


def split_situation(view: "MissionPlanetsView") -> tuple[str, str]:
    return "\n".join(["The map:", *_universe(view)]), "\n".join([headline(view), *_pieces(view)])


def _universe(view: "MissionPlanetsView") -> Iterator[str]:
    yield from _map(view)
    yield "Jumps from each tile:"
    for tile, near in view.neighbors.items():
        yield f"  {tile}: {', '.join(near) or 'none'}"
    yield f"Roulette, from cell 0: {', '.join(view.universe.roulette)}."


def _pieces(view: "MissionPlanetsView") -> Iterator[str]:
    yield f"Bank: {items(view.bank)}. Deck: {_deck(view)}."
    for seat in range(view.players):
        yield _player(view, seat)
    yield from _turn(view)


def _map(view: "MissionPlanetsView") -> Iterator[str]:
    spots = view.universe.spots
    leftmost = min(across for across, _ in spots)
    tiles = zip(spots, view.tiles, strict=True)
    for length in view.universe.rows:
        row = list(islice(tiles, length))
        indent = " " * ((row[0][0][0] - leftmost) * _TILE_WIDTH // 2)
        yield (indent + "".join(name.center(_TILE_WIDTH) for _, name in row)).rstrip()


def _deck(view: "MissionPlanetsView") -> str:
    size = counted(len(view.deck), "card")
    if not any(view.deck):
        return size
    return f"{size}, from the top: {', '.join(card or '?' for card in view.deck)}"


def _player(view: "MissionPlanetsView", seat: int) -> str:
    ship, cell, roulette = view.ships[seat], view.astronauts[seat], view.universe.roulette
    ahead = (roulette[(cell + pips) % len(roulette)] for pips in range(1, DIE_FACES + 1))
    whole_score = view.done or view.all_seeing or seat == view.seat
    return (
        f"player_{seat}: score {'' if whole_score else 'at least '}{view.scores[seat]}; "
        f"ship {f'at {ship}' if ship else 'unplaced'}; "
        f"bases: {', '.join(view.bases[seat]) or 'none'}; "
        f"hand: {held(view.hands[seat], view.hand_sizes[seat])}; "
        f"astronaut on cell {cell}, before {', '.join(ahead)}."
    )


def _turn(view: "MissionPlanetsView") -> Iterator[str]:
    if view.done or view.phase == "place":
        return
    yield (
        f"player_{view.turn_seat} has {counted(view.jumps, 'jump')} to use "
        f"and may begin {counted(view.offers_left, 'more offer')} this turn."
    )
    if view.toll_owner is not None:
        yield f"A toll is due to player_{view.toll_owner}."
    if offer := view.offer:
        yield (
            f"Offer: player_{offer.proposer} gives {items(offer.give)} for {items(offer.want)}; "
            f"accepted by {joined(f'player_{seat}' for seat in offer.accepted)}."
        )
