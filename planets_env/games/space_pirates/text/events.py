"""One sentence for each event."""

from collections.abc import Sequence

from planets_env.kit import Event, one, sentence

_SENTENCES = {
    "roll": "{who} rolled {face}",
    "wait": "{who} waited",
    "fly": "{who} flew to {place}",
    "use": "{who} used {treasure}",
    "cross": "{who} crossed a rope bridge to {place} on foot",
    "walk_back": "{who} spent the turn walking back to the ship at {place}",
    "find": "{who} found {treasure} on {place}",
    "battle": "{who} attacked {opponent} and rolled {die} against {opponent_die}",
    "hold": "{who} played no Bang",
    "battle_won": "{who} won the battle against {opponent}",
    "battle_drawn": "{who} and {opponent} fought to a draw",
    "steal": "{who} stole {treasure} from {opponent}",
}


def narrate(event: Event, names: Sequence[str]) -> str:
    words = {**event.details, **event.secret, "who": names[event.seat]}
    words["treasure"] = one(f"{words['treasure']} treasure" if "treasure" in words else "treasure")
    if "opponent" in words:
        words["opponent"] = names[words["opponent"]]
    return sentence(_SENTENCES[event.kind].format_map(words))
