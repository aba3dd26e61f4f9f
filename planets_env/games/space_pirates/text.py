"""Space Pirates in words."""

from typing import TYPE_CHECKING

from planets_env.core.text import headline, held, items

if TYPE_CHECKING:
    from planets_env.games.space_pirates.view import SpacePiratesView


def situation(view: "SpacePiratesView") -> str:
    lines = [headline(view)]
    if not view.done:
        lines.append(f"The die shows {view.roll}.")
    if battle := view.battle:
        lines.append(
            f"Battle: player_{battle.attacker} rolled {battle.attack_die} "
            f"against player_{battle.defender}'s {battle.defense_die}."
        )
    buried = [f"{at} ({kind})" if kind else at for at, kind in view.treasures.items()]
    lines.append(f"Treasures left: {', '.join(buried) or 'none'}.")
    for seat, pirate in enumerate(view.pirates):
        on_foot = f", pirate on foot on {pirate}" if pirate else ""
        lines.append(
            f"player_{seat}: score {view.scores[seat]}; ship at {view.ships[seat]}{on_foot}; "
            f"face down: {held(view.hands[seat], view.hand_sizes[seat])}; "
            f"used: {items(view.used[seat])}."
        )
    return "\n".join(lines)
