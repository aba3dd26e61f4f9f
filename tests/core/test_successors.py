"""`Game.successors` gives exact probabilities, from the rules that games are played by."""

from collections import Counter
from dataclasses import replace
from itertools import product

import pig
import pytest
from tabletop import happened, mission, pirates, play, table

import planets_env as pe
from planets_env import kit


def shares(successors, fact):
    summed = Counter()
    for probability, game in successors:
        summed[fact(game)] += probability
    return dict(summed)


def test_a_roll_in_pig_has_six_successors_and_leaves_the_game_as_it_was():
    game = pe.Game("pig", 3)
    before, successors = game.to_json(), game.successors("roll")
    facts = shares(successors, lambda after: (after.to_act, after.events[0].details["pips"]))
    assert facts == pytest.approx({(int(pips == 1), pips): 1 / 6 for pips in range(1, 7)})
    assert game.to_json() == before
    for _, after in successors:
        assert (after.seed, after.history) == (None, (0,))
        assert pe.Game.from_json(after.to_json()).view(0) == after.view(0)


def test_the_successor_that_play_takes_gives_every_seat_the_same_view():
    game = pe.Game("space_pirates", 1, skip_forced=False)
    for _ in range(40):
        action = game.legal_actions()[-1]
        successors = game.successors(action)
        game.step(action)
        assert [game.view(0), game.view(1)] in [[s.view(0), s.view(1)] for _, s in successors]


def test_equal_positions_are_merged_and_chosen_dice_are_open():
    game = pirates("red", "red")
    successors = game.successors(game.legal_actions()[0])
    die = table(game).world.die
    assert len(successors) == len(set(die))
    assert shares(successors, lambda after: table(after).roll) == pytest.approx(
        {color: die.count(color) / len(die) for color in die}
    )


def test_they_stop_at_a_forced_decision():
    (_, after), *_ = play(pe.Game("pig", 0, skip_forced=True), "roll").successors("roll")
    assert after.legal_actions() == [pig.Action.ROLL]


def test_duels_are_summed_over_their_ties():
    successors = mission("alien_invasion", bases={1: ["gas"]}).successors("invade:gas")
    repelled = shares(successors, lambda after: bool(happened(after, "repelled")))
    assert len(successors) == 2
    assert repelled == pytest.approx({False: 3 / 8, True: 5 / 8}, abs=1e-12)


def test_a_seized_card_is_as_likely_as_its_share_of_the_hand():
    hand = "gas", "gas", "ice", "ice", "fire"
    game = play(mission(*hand, ships={0: "gas"}, bases={1: ["gas"]}), "found")
    taken = shares(game.successors("fight"), lambda after: tuple(table(after).hands[1]))
    assert taken == pytest.approx({(): 1 / 2, ("ice",): 1 / 3, ("fire",): 1 / 6})


def test_an_illegal_action_is_refused():
    with pytest.raises(pe.IllegalAction, match="'hold'"):
        pe.Game("pig").successors("hold")


def listed(play):
    """The successors of a rule on Pig's state, run as Python, by their `turn_total`."""
    found = kit.Successors.of(pig.State)
    count = kit.successor_rule(pig.State, play)(found, pe.Game("pig", players=3).state_bytes, 0)
    totals = [pig.State(row).turn_total for row in found.states[: max(count, 0)]]
    return dict(zip(totals, found.probabilities, strict=False))


def test_a_loop_of_rolls_is_cut_off_at_a_tiny_remainder():
    def roll_past_sixes(state, action):
        while kit.roll_die(state) == 6:
            state.turn_total += 1

    totals = listed(roll_past_sixes)
    assert len(totals) > 10
    assert totals == pytest.approx({n: 5 / 6 ** (n + 1) for n in totals}, rel=1e-9)


def test_a_roll_off_ends_as_its_dice_would():
    def roll_off(state, action):
        seat, pips = kit.roll_highest(state, 0b111)
        state.turn_total = 10 * seat + pips

    ends, going_on = Counter(), {(0, 1, 2): 1.0}
    for _ in range(20):
        tied = Counter()
        for seats, reach in going_on.items():
            for dice in product(range(1, 7), repeat=len(seats)):
                best = tuple(s for s, pips in zip(seats, dice, strict=True) if pips == max(dice))
                if len(best) == 1:
                    ends[10 * best[0] + max(dice)] += reach / 6 ** len(seats)
                else:
                    tied[best] += reach / 6 ** len(seats)
        going_on = tied
    assert listed(roll_off) == pytest.approx(dict(ends), abs=1e-12)


def test_a_shuffle_gives_each_order_alike():
    def shuffle(state, action):
        state.banked[0], state.banked[1] = 1, 2
        kit.shuffle_pile(state, state.banked, 4, 0)
        state.turn_total = sum(state.banked[cell] * 3**cell for cell in range(4))

    assert list(listed(shuffle).values()) == pytest.approx([1 / 12] * 12)


@kit.rule
def pick_a_number(state, action):
    state.turn_total = kit.setup_number(state, 0) % 2


def test_too_many_ways_are_refused():
    engine = replace(pig.SPEC.engine, rules=pig.RULES._replace(apply=pick_a_number))
    found = kit.Successors.of(pig.State)
    assert engine.list_successors(found, pe.Game("pig").state_bytes, 0) == kit.TOO_MANY
