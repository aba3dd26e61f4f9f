"""The open decision, and what each answer to it does."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from planets_env.kit import Meaning, one, seat_at

if TYPE_CHECKING:
    from planets_env.games.space_pirates.view import SpacePiratesView

_MOVES = {
    "fly": "Fly along {path}",
    "bridge": "Cross a rope bridge, and spend your next turn walking back",
}
_POWERS = {
    "refuel": "Use a fuel treasure{price} to fly along any path",
    "dodge": "Use an asteroid treasure{price} to fly along any path",
    "warp": "Use a spaceship treasure{price} to fly to any planet",
}


def question(view: "SpacePiratesView", names: Sequence[str]) -> str:
    if not view.legal_actions():
        return ""
    if view.phase == "attack":
        return "Several opponents are here. Whom do you attack?"
    if not (battle := view.battle):
        return f"You rolled {view.roll}. What is your move?"
    attacking = view.seat == battle.attacker
    opponent = names[battle.defender if attacking else battle.attacker]
    if view.phase == "answer_bang":
        return f"{opponent} played a Bang. Do you answer with one?"
    dice = (battle.attack_die, battle.defense_die)
    own, other = dice if attacking else reversed(dice)
    return f"You rolled {own} and {opponent} rolled {other}. Do you play a Bang?"


def explain(view: "SpacePiratesView", action: int, names: Sequence[str]) -> Meaning:
    kind, _, target = view.action_names[action].partition(":")
    price = ", which costs a point," if view.advanced else ""
    if kind in _MOVES:
        words = _MOVES[kind].format(path=one(f"{view.roll} path"))
        return Meaning(words, target, ("place", target))
    if kind in _POWERS:
        return Meaning(_POWERS[kind].format(price=price), target, ("place", target), costly=True)
    if kind == "attack":
        seat = seat_at(view, target)
        return Meaning(f"Attack {names[seat]}", piece=("seat", str(seat)))
    answering = view.phase == "answer_bang"
    if kind == "bang":
        effect = "for a draw" if answering else "to win, unless it is answered"
        return Meaning(f"Play a Bang{price} {effect}", piece=("card", "bang"))
    if kind == "hold":
        return Meaning("Play no Bang, and lose the battle" if answering else "Play no Bang")
    return Meaning("Stay where you are")
