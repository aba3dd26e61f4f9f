"""The position as lines of text."""

from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from planets_env.kit import headline, held, items

if TYPE_CHECKING:
    from planets_env.games.space_pirates.view import SpacePiratesView


def situation(view: "SpacePiratesView") -> str:
    board = ["Ways out of each place (* has a treasure):", *_ways(view, view.treasures)]
    return "\n".join([headline(view), *board, *_pieces(view)])


def split_situation(view: "SpacePiratesView") -> tuple[str, str]:
    board = ["Ways out of each place:", *_ways(view, ())]
    return "\n".join(board), "\n".join([headline(view), *_pieces(view)])


def _pieces(view: "SpacePiratesView") -> list[str]:
    buried = [f"{at} ({kind})" if kind else at for at, kind in view.treasures.items()]
    lines = [f"Treasures left: {', '.join(buried) or 'none'}."]
    for seat, pirate in enumerate(view.pirates):
        on_foot = f", pirate on foot on {pirate}" if pirate else ""
        lines.append(
            f"player_{seat}: score {view.scores[seat]}; ship at {view.ships[seat]}{on_foot}; "
            f"face down: {held(view.hands[seat], view.hand_sizes[seat])}; "
            f"used: {items(view.used[seat])}."
        )
    if not view.done:
        lines.append(f"The die shows {view.roll}.")
    if battle := view.battle:
        lines.append(
            f"Battle: player_{battle.attacker} rolled {battle.attack_die} "
            f"against player_{battle.defender}'s {battle.defense_die}."
        )
    return lines


def _ways(view: "SpacePiratesView", starred: Container[str]) -> Iterator[str]:
    links = list(view.board.paths)
    if view.advanced:
        links += [(start, end, "bridge") for start, end in view.board.bridges]
    marked = {place: f"{place}*" if place in starred else place for place in view.board.places}
    ways: dict[str, dict[str, list[str]]] = {place: {} for place in marked}
    for start, end, way in links:
        ways[start].setdefault(way, []).append(marked[end])
        ways[end].setdefault(way, []).append(marked[start])
    for place, exits in ways.items():
        listing = "; ".join(f"{way} to {', '.join(ends)}" for way, ends in exits.items())
        yield f"  {marked[place]}: {listing}"
