"""One sentence for each event."""

from collections.abc import Sequence

from planets_env.kit import Event, joined, one, sentence

_SENTENCES = {
    "roll_off": "{who} won the roll-off with a {die}",
    "place": "{who} placed a ship on {tile}",
    "roll": "{who} rolled {die} and reached the roulette's {cell} cell",
    "free_jump": "{who} earned a free jump at the start cell",
    "take": "{who} took {card} from the bank",
    "draw": "{who} drew {space_card}",
    "play": "{who} played {card}",
    "spend": "{who} spent three {kind} cards on a jump",
    "jump": "{who} jumped to {tile}",
    "black_hole": "{who} rolled {die} in the black hole, which leads to {planet_kind}",
    "warp": "{who} came out of the black hole at {tile}",
    "found": "{who} founded a base on {tile}",
    "toll": "{who} owed {opponent} a toll",
    "pay": "{who} paid {opponent} {card} as the toll",
    "duel": "{who} rolled {die} against {opponent_die} and {result} a duel with {opponent}",
    "seize": "{who} seized {card} from {opponent}",
    "invade": "{who} sent aliens to invade {tile}, defended by {opponent}",
    "repelled": "{who} drove the aliens off {tile}",
    "destroy": "{who} destroyed every base on {tile}, owned by {owners}",
    "give": "{who} offered {card}",
    "want": "{who} asked for {card}",
    "propose": "{who} proposed the trade",
    "propose_to": "{who} proposed the trade to {opponent} alone",
    "counter": "{who} put that to {opponent} as a counter-offer",
    "cancel": "{who} dropped an unfinished offer",
    "accept": "{who} accepted the offer",
    "decline": "{who} declined the offer",
    "no_deal": "{who} closed the offer without a trade",
    "trade": "{who} traded with {opponent}",
    "hand_over": "{who} handed {opponent} {card}",
    "end_turn": "{who} ended the turn",
    "discard": "{who} discarded {card}",
    "discard_unseen": "{who} discarded {space_card} face down",
}


def narrate(event: Event, names: Sequence[str]) -> str:
    words = {**event.details, **event.secret, "who": names[event.seat]}
    kind = words["kind"] = words.get("card")
    words["card"] = one(f"{kind} card" if kind else "card")
    words["space_card"] = one(f"{kind or 'space'} card")
    if "opponent" in words:
        words["opponent"] = names[words["opponent"]]
    if "owners" in words:
        words["owners"] = joined(names[seat] for seat in words["owners"])
    if "opponent_die" in words:
        words["result"] = "won" if words["die"] > words["opponent_die"] else "lost"
    return sentence(_SENTENCES[event.kind].format_map(words))
