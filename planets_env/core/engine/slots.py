"""The arrays of a batch, and all that can be done to one of its slots."""

from collections.abc import Callable
from typing import Any, NamedTuple

from planets_env.core.engine._numba.compiler import Code, rule
from planets_env.core.engine._numba.native import copy, fetch_add, fill, part
from planets_env.core.engine._numba.templates import bytes_between
from planets_env.core.engine.dice import world_for
from planets_env.core.engine.journal import (
    Journal,
    clear_journal,
    collect_events,
    copy_news,
    write_news,
)
from planets_env.core.engine.legal import WORD_BITS, WORDS, is_legal, write_mask
from planets_env.core.engine.play import NO_ACTION, forfeit, hide_from, move, refresh_legal, reroll
from planets_env.core.engine.rules import Rules
from planets_env.core.engine.sharing import Tally
from planets_env.core.engine.state import (
    EVENT_WIDTH,
    MAX_EVENTS_A_MOVE,
    NOBODY,
    BaseState,
    Narration,
    is_truncated,
)
from planets_env.core.engine.streams import episode_seed
from planets_env.core.engine.structs import Row, Struct, bit_sets
from planets_env.utils.arrays import Array

NOT_FOUND = -1
NO_ROOM = -2
"""In `final_rows`: the game has ended, and waits for `finals` to grow."""


class Reward(Code):
    """What a step pays beside the result: nothing, each seat's new points, or its new lead."""

    WIN = 0
    POINTS = 1
    LEAD = 2


class Choices(Struct):
    """A slot's legal actions once more, packed with the others' so that one pass reads them all."""

    legal: Row = bit_sets(WORDS, of=WORD_BITS)


_CHOICES_SIZE = Choices.size


@rule
def choices_in(choices: Array, slot: int) -> Choices:
    """A fixed stride, unlike an array's own, lets a loop over the slots use vector instructions."""
    return Choices(choices, slot * _CHOICES_SIZE)


class Slots(NamedTuple):
    """The arrays of a batch. All but the first three have one row a slot."""

    templates: Array
    """By ruleset and world."""
    board: Array
    finals: Array
    rulesets: Array
    """Which of the batch's rulesets the slot plays by."""
    actions: Array
    active: Array
    states: Array
    journals: Array
    """Like `history`, these rows are empty unless the batch keeps a history."""
    episodes: Array
    choices: Array
    observations: Array
    masks: Array
    to_act: Array
    history: Array
    history_lengths: Array
    history_overflow: Array
    rewards: Array
    terminated: Array
    truncated: Array
    forfeited: Array
    final_rows: Array


class SlotRules(NamedTuple):
    """One game's rules for a slot. Each takes the slots and the slot's number first."""

    restart: Callable[[Slots, int, int], None]
    step: Callable[[Slots, int, int, bool], None]
    copy: Callable[[Slots, int, Slots, int], None]
    sample: Callable[[Slots, int, Array, Array, int], None]
    reroll: Callable[[Slots, int, int], None]


@rule
def _narration(slots: Slots) -> int:
    return Narration.BATCH if slots.history.shape[1] else Narration.OFF


@rule
def clear_results(slots: Slots, slot: int) -> None:
    fill(slots.rewards[slot], 0)
    slots.terminated[slot] = slots.truncated[slot] = slots.forfeited[slot] = False
    slots.final_rows[slot] = NOT_FOUND


@rule
def _publish_history(slots: Slots, slot: int, seat: int) -> None:
    journal, rows = Journal(slots.journals[slot]), slots.history[slot]
    length = 0 if seat == NOBODY else write_news(slots.journals[slot], seat, rows)
    stale = max(slots.history_lengths[slot] - length, 0)
    fill(part(rows, length * EVENT_WIDTH, stale * EVENT_WIDTH), 0)
    slots.history_lengths[slot] = length
    slots.history_overflow[slot] = seat != NOBODY and journal.written - journal.read[seat] > length


def build_slot_rules(state_type: type[BaseState], rules: Rules, action_count: int) -> SlotRules:
    deal, apply, allow_actions, finish = rules.deal, rules.apply, rules.allow_actions, rules.finish
    score, payoff, observe = rules.score, rules.payoff, rules.observe
    conceal, sample_hidden, reshuffle = rules.conceal, rules.sample_hidden, rules.reshuffle
    changing_size = state_type.changing_size

    @rule
    def publish_choices(slots: Slots, slot: int, state: Any) -> None:
        slots.to_act[slot] = state.to_act
        copy(choices_in(slots.choices, slot).legal, state.legal)
        write_mask(state.legal, slots.masks[slot], action_count)

    @rule
    def publish(slots: Slots, slot: int, state: Any) -> None:
        publish_choices(slots, slot, state)
        fill(slots.observations[slot], 0)
        if not state.done:
            observe(state, state.to_act, slots.observations[slot])
        if state.narrating:
            _publish_history(slots, slot, state.to_act)

    @rule
    def deal_anew(slots: Slots, slot: int, state: Any, game_seed: int) -> None:
        worlds = slots.templates[slots.rulesets[slot]]
        copy(slots.states[slot], worlds[world_for(game_seed, len(worlds))])
        state.seed, state.narrating = game_seed, _narration(slots)
        deal(state)
        refresh_legal(state, allow_actions)
        if state.narrating:
            clear_journal(slots.journals[slot], slots.history.shape[1])
            collect_events(state, slots.journals[slot])

    @rule
    def restart(slots: Slots, slot: int, game_seed: int) -> None:
        state = state_type(slots.states[slot])
        deal_anew(slots, slot, state, game_seed)
        publish(slots, slot, state)

    @rule
    def pay_scores(slots: Slots, slot: int, state: Any, reward: int, sign: int) -> None:
        for seat in range(0 if reward == Reward.WIN else state.players):
            slots.rewards[slot, seat] += sign * score(state, seat)

    @rule
    def pay_leads(rewards: Array, players: int) -> None:
        """Take from each seat's new points the mean of its rivals'."""
        points = 0.0
        for seat in range(players):
            points += rewards[seat]
        for seat in range(players):
            rewards[seat] -= (points - rewards[seat]) / (players - 1)

    @rule
    def play(slots: Slots, slot: int, state: Any, action: int) -> None:
        if state.narrating:
            journal = Journal(slots.journals[slot])
            journal.read[state.to_act] = journal.written
        if not is_legal(state.legal, action):
            forfeit(state, finish)
            action = NO_ACTION
        while action != NO_ACTION:
            action = move(state, action, apply, allow_actions)
            if state.outbox_size > MAX_EVENTS_A_MOVE:
                collect_events(state, slots.journals[slot])
        if state.narrating:
            collect_events(state, slots.journals[slot])

    @rule
    def close(slots: Slots, slot: int, state: Any) -> bool:
        """Report an ended game and keep its last state, if there is room for that."""
        row = fetch_add(slots.board[0], Tally.ENDED, 1)
        if row >= len(slots.finals):
            slots.final_rows[slot] = NO_ROOM
            return False
        copy(slots.finals[row], slots.states[slot])
        slots.final_rows[slot] = row
        for seat in range(state.players):
            slots.rewards[slot, seat] += payoff(state, seat)
        slots.truncated[slot] = is_truncated(state)
        slots.terminated[slot] = not is_truncated(state)
        slots.forfeited[slot] = state.forfeiter != NOBODY
        slots.episodes[slot] += 1
        return True

    @rule
    def step(slots: Slots, slot: int, reward: int, auto_reset: bool) -> None:
        """Play the slot's action. A game that waited for room in `finals` only gets that."""
        state = state_type(slots.states[slot])
        template = slots.templates[slots.rulesets[slot], state.world]
        state.template_at = bytes_between(slots.states[slot], template)
        if not state.done:
            pay_scores(slots, slot, state, reward, -1)
            play(slots, slot, state, slots.actions[slot])
            pay_scores(slots, slot, state, reward, 1)
            if reward == Reward.LEAD:
                pay_leads(slots.rewards[slot], state.players)
        if state.done:
            state.template_at = 0
            if not close(slots, slot, state):
                return
            if auto_reset:
                seed = episode_seed(slots.board[0, Tally.SEED], slot, slots.episodes[slot])
                deal_anew(slots, slot, state, seed)
        publish(slots, slot, state)
        state.template_at = 0

    @rule
    def copy_game(slots: Slots, slot: int, source: Slots, row: int) -> None:
        """A slot that holds a game already has the same rules, and perhaps the same world."""
        state, size = state_type(slots.states[slot]), slots.states.shape[1]
        if slots.to_act[slot] != NOBODY and state.world == state_type(source.states[row]).world:
            size = changing_size
        copy(part(slots.states[slot], 0, size), source.states[row])
        state.narrating = _narration(slots)
        publish_choices(slots, slot, state)
        copy(slots.observations[slot], source.observations[row])
        clear_results(slots, slot)
        if _narration(slots):
            copy(slots.journals[slot], source.journals[row])
            _publish_history(slots, slot, slots.to_act[slot])

    @rule
    def sample(slots: Slots, slot: int, known: Array, journal: Array, seed: int) -> None:
        """Draw a game that fits what the seat to act knows of a state and its journal."""
        copy(slots.states[slot], known)
        state = state_type(slots.states[slot])
        hide_from(state, state.to_act, conceal)
        state.seed, state.narrating = seed, _narration(slots)
        sample_hidden(state, state.to_act)
        refresh_legal(state, allow_actions)
        if state.narrating:
            copy_news(journal, state.to_act, slots.journals[slot], slots.history.shape[1])
        publish(slots, slot, state)

    @rule
    def reroll_slot(slots: Slots, slot: int, seed: int) -> None:
        state = state_type(slots.states[slot])
        if not state.done:
            reroll(state, seed, reshuffle)

    return SlotRules(restart, step, copy_game, sample, reroll_slot)
