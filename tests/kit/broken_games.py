"""Kuhn poker with one fault each. Run without the compiler, it prints what `check_game` says."""

import json
import random
from dataclasses import replace

import kuhn_poker as kuhn

import planets_env as pe
from planets_env import kit


def and_then(first, second):
    def both(*arguments):
        first(*arguments)
        second(*arguments)

    return both


def with_engine(**changes):
    return replace(kuhn.SPEC, engine=replace(kuhn.SPEC.engine, **changes))


def with_rules(**changes):
    return with_engine(rules=kuhn.RULES._replace(**changes))


def nothing(*_):
    pass


def show_rivals_card(state, seat, out):
    kuhn.Observation(out).card[state.card[1 - seat]] = state.card[1 - seat] >= 0


def show_next_die(state, seat, out):
    kuhn.Observation(out).first = state.seed % 2


def count_too_high(state, seat, out):
    kuhn.Observation(out).first = 2


def announce_cards(state):
    kit.tell(state, kuhn.Told.SHOW, 1, state.card[1])


class Noting(kuhn.State):
    leader = kit.flags()


class Inconstant(kuhn.State):
    leader = kit.constant(kit.flags())


def note_who_leads(state, action):
    kuhn.apply(state, action)
    state.leader = state.card[1] > state.card[0]


def bet_twice(state, action):
    state.bet[0] *= 2


def roll_own_dice(state, action):
    state.draws = random.randrange(1000)


def read_the_seed(state, action):
    state.leader = state.seed % 2


def roll_the_turn_die_twice(state, action):
    state.leader = kit.roll_turn_die(state, 2) == kit.roll_turn_die(state, 2)


def forget_the_bets(state, seat, out):
    kit.fill(kuhn.Observation(out).bet, 0)


def with_note(note):
    return with_engine(state=Noting, rules=kuhn.RULES._replace(apply=and_then(kuhn.apply, note)))


def redeal(state, seat):
    state.card[seat] = kit.chance(state, 3)
    kuhn.draw_beside(state, seat)


def peek(state):
    return int(state.card[state.to_act] > state.card[1 - state.to_act])


class Mute(kit.View):
    def narrate(self, event, names=None):
        return {"draw": "A card was drawn."}[event.kind]


class Previews(kit.Features):
    showdown = kit.flags(2)


def with_preview(wins_a_showdown):
    def preview(state, out):
        Previews(out).showdown[kuhn.Action.BET] = wins_a_showdown(state)

    return with_engine(previews=Previews, rules=kuhn.RULES._replace(preview=preview))


NOTING = kuhn.RULES._replace(apply=note_who_leads)
BROKEN = {
    "sound": with_engine(heuristic=lambda state: int(state.card[state.to_act] == 2)),
    "sound_previews": with_preview(lambda state: state.card[state.to_act] == 2),
    "previewed_card": with_preview(peek),
    "previewed_dice": with_preview(lambda state: state.seed % 2),
    "previewed_by_playing": with_preview(lambda state: setattr(state, "shown", 1) or 0),
    "unwritten_previews": with_engine(previews=Previews),
    "same_names": replace(kuhn.SPEC, action_names=lambda world: ("Go on", "go_on")),
    "no_action": with_rules(allow_actions=nothing),
    "out_of_bounds": with_rules(apply=and_then(kuhn.apply, bet_twice)),
    "endless": with_rules(apply=nothing),
    "own_dice": with_rules(apply=and_then(kuhn.apply, roll_own_dice)),
    "high_feature": with_rules(observe=and_then(kuhn.observe, count_too_high)),
    "seen_card": with_rules(observe=and_then(kuhn.observe, show_rivals_card)),
    "seen_dice": with_rules(observe=and_then(kuhn.observe, show_next_die)),
    "unconcealed": with_rules(conceal=nothing, sample_hidden=nothing),
    "announced": with_rules(deal=and_then(kuhn.deal, announce_cards)),
    "noted": with_engine(state=Noting, rules=NOTING),
    "inconstant": with_engine(state=Inconstant, rules=NOTING),
    "seed_read": with_note(read_the_seed),
    "turn_die_twice": with_note(roll_the_turn_die_twice),
    "forgetful": with_rules(observe=and_then(kuhn.observe, forget_the_bets)),
    "unsampled": with_rules(sample_hidden=nothing),
    "redealt": with_rules(sample_hidden=redeal),
    "reshuffled": with_rules(reshuffle=lambda state: kuhn.draw_beside(state, 0)),
    "unfinished": with_rules(finish=nothing),
    "generous": with_rules(payoff=lambda state, seat: 1),
    "unbounded": with_engine(max_payoff=1),
    "peeking": with_engine(heuristic=peek),
    "unsaved": replace(kuhn.SPEC, restore=lambda state: setattr(state, "shown", 0)),
    "mute": replace(kuhn.SPEC, view=Mute),
}

if __name__ == "__main__":
    verdicts = {}
    for name, spec in BROKEN.items():
        pe.register_game(f"{name}-v0", spec)
        try:
            verdicts[name] = kit.check_game(name, decisions=60)
        except kit.BrokenGame as failure:
            verdicts[name] = str(failure)
    print(json.dumps(verdicts, indent=1))
