"""A game with one person in it. The page and the terminal both play through this."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from planets_agents._agents import ruleset_seating
from planets_agents._story import HUMAN, Turn, in_turns, narrate
from planets_agents.compiling import play_opening
from planets_agents.play.thinking import ThinkingTimes
from planets_env import AgentSource, Event, Game, IllegalAction, InvalidInput, Record, View
from planets_env.kit import YOU, outcome, resolve_seed, sentence
from planets_env.players.failures import AgentFailed
from planets_env.players.finding import DEFAULT_AGENT, agent_name
from planets_env.players.game_seats import GameSeats
from planets_env.players.player import Player, make_players

_log = logging.getLogger(__name__)


class Line(NamedTuple):
    """A sentence of the story, and whom it is about."""

    seat: int
    words: str


class Frame(NamedTuple):
    """What the person saw after a move, and how many lines the story had by then."""

    view: View
    told: int


class _Move(NamedTuple):
    events: tuple[Event, ...]
    draft: bool


class HumanGame:
    """Plays the agents' seats, and tells the person what that one seat may know.

    Between calls, either the person is to act or the game is over. Forced and chosen moves are
    told alike, since a move that an agent had to think about would give its hand away.

    Args:
        name: The game.
        agents: One for each seat, exactly one of which is `"human"`.
        seed: Fixes the first game. `None` draws one.
        rules: The game's options.
        adviser: Who gives hints: by default `greedy`, or `random` where that cannot play.
        on_move: Gets the record so far, and whether the game is over, after each move of the
            person and after the others' replies. It holds the seed, so keep it from the person.

    Attributes:
        seat: The person's seat.
        agents: The name of the agent in each seat.
        names: What the story calls each seat.
        story: All that the person has seen happen in this game.
        headings: The turns' headings, by the number of the line that follows each.
    """

    def __init__(
        self,
        name: str,
        agents: Sequence[AgentSource],
        seed: int | None = None,
        rules: Mapping[str, Any] | None = None,
        adviser: AgentSource = DEFAULT_AGENT,
        on_move: Callable[[Record, bool], None] | None = None,
    ) -> None:
        self.agents = tuple(agent_name(agent) for agent in agents)
        self.seat = _human_seat(agents)
        self.names = [YOU if seat == self.seat else f"player_{seat}" for seat in range(len(agents))]
        self._ruleset = ruleset_seating(name, agents, rules or {})
        bots = [agent for seat, agent in enumerate(agents) if seat != self.seat]
        self._bots = make_players(bots, self._ruleset)
        self._adviser = Player(adviser, self._ruleset)
        self._thinking = ThinkingTimes(self._rehearse)
        self._on_move = on_move
        self.deal(seed)

    def warm_up(self) -> None:
        """Have the agents compile now, and not while the person waits for a move or a hint.

        Only those that decide in batches are tried, and of one that remembers, a copy.
        """
        for player in {*self._bots, self._adviser}:
            if player.in_batches:
                # It cannot be copied, or it will fail again where it counts.
                with suppress(AgentFailed, InvalidInput):
                    play_opening(_for_a_trial(player), self._ruleset)

    def deal(self, seed: int | None = None) -> list[Frame]:
        """Begin a new game, and play up to the person's first decision."""
        seed = resolve_seed(seed)
        self._game = Game(self._ruleset, seed)
        self._moves: Iterator[_Move] = iter(())
        self._before_draft: Game | None = None
        self._hints: dict[View, int] = {}
        self._unsaid: list[Event] = []
        self.story: list[Line] = []
        self.headings: dict[int, str] = {}
        self._turn = 0
        self._seats = GameSeats([*self._bots[: self.seat], HUMAN, *self._bots[self.seat :]], seed)
        advised = [self._adviser if s == self.seat else n for s, n in enumerate(self.agents)]
        self._advice = GameSeats(advised, [0] * len(advised))  # A hint owes nothing to the seed.
        frames = [self._tell(self._game.events), *self._play_bots()]
        if self._game.done:
            self._report()
        return frames

    @property
    def view(self) -> View:
        """What the person may know."""
        return self._game.view(self.seat)

    @property
    def ending(self) -> str:
        """How the finished game ended, and why, if a seat forfeited."""
        result = outcome(self.view, self.names)
        return result if self._game.forfeiter is None else f"{self.story[-1].words} {result}"

    @property
    def drafting(self) -> bool:
        """Whether the person has begun an offer that nobody else has seen yet."""
        return self._before_draft is not None

    def play(self, action: int | str) -> list[Frame]:
        """Play the person's action or whole offer, and all moves up to the person's next decision.

        Raises:
            IllegalAction: If it cannot be played. Nothing has changed then.
        """
        return [frame for step in self._game.steps_of(action) for frame in self._play(step)]

    def _play(self, action: int) -> list[Frame]:
        before = self._before_draft or self._game.clone()
        # A draft pauses even before a forced move, so that the person can still take it back.
        if (move := next(self._moves, None)) is None:
            self._moves = self._unfold(action)
            move = next(self._moves)
        self._before_draft = before if move.draft else None
        if move.draft:
            self._unsaid += move.events
            return [Frame(self.view, len(self.story))]
        frames = [self._tell(move.events), *self._watch(self._moves)]
        self._report()  # Now, since the person may not wait for a slow agent.
        if replies := [*self._play_bots()]:
            self._report()
        return frames + replies

    def take_back(self) -> None:
        """Drop the offer that the person is building, as if it had never been begun."""
        if self._before_draft is None:
            raise IllegalAction("Only an offer that you have not yet proposed can be taken back.")
        self._game, self._before_draft = self._before_draft, None
        self._moves, self._unsaid = iter(()), []

    def resign(self) -> list[Frame]:
        """End the game as the person's loss."""
        if self.drafting:
            self.take_back()
        frame = self._forfeit("gave up")
        self._report()
        return [frame]

    def hint(self) -> int:
        """What the adviser would do, knowing only what the person knows."""
        view = self.view
        if view.done:
            raise IllegalAction("The game is over, so there is nothing to advise.")
        if view not in self._hints:
            try:
                self._hints[view] = self._advice.choose(self._game)
            except AgentFailed as failure:  # Its own message would give away the game's seed.
                error = failure.__cause__
                _log.error("The adviser failed.", exc_info=error)
                raise IllegalAction("There is no hint, because the adviser failed.") from error
        return self._hints[view]

    def record(self) -> Record:
        """The finished game. A running one's seed would give away every secret."""
        if not self._game.done:
            raise IllegalAction("The record is kept back until the game is over.")
        return self._record()

    def _record(self) -> Record:
        return self._game.record(agents=self.agents, notes={"hints": len(self._hints)})

    def _report(self) -> None:
        if self._on_move:
            self._on_move(self._record(), self._game.done)

    def _rehearse(self, sample: Game) -> None:
        """Have the agent that is to act in a sample decide there, with no effect on its game."""
        seat = sample.to_act
        player = self._bots[seat - (seat > self.seat)]
        seated: list[Player | str] = [*self.agents]
        seated[seat] = _for_a_trial(player)
        with suppress(AgentFailed, InvalidInput):  # Such as an agent that cannot be copied.
            GameSeats(seated, 0, as_in_a_batch=True).choose(sample)

    def _play_bots(self) -> Iterator[Frame]:
        while (seat := self._game.to_act) in self._seats.agents:
            try:
                with self._thinking.measure(seat):
                    action = self._seats.choose(self._game)
            except AgentFailed:  # The game keeps a record to debug.
                _log.exception("The agent %r in seat %d failed.", self.agents[seat], seat)
                yield self._forfeit("failed to choose a legal action, and forfeited")
            else:
                yield from self._watch(self._unfold(action))

    def _unfold(self, action: int) -> Iterator[_Move]:
        """An action and the forced ones after it, one at a time."""
        game, before, chosen = self._game, self.view, True
        draft = game.view(game.to_act).explain(action).draft
        for events in game.unfold(action):
            if not chosen and before.to_act != self.seat:
                self._thinking.feign(before)
            yield _Move(events, draft)
            if not game.done:  # If a move follows, it is the only legal one.
                before, chosen = self.view, False
                draft = game.view(game.to_act).explain(game.legal_actions()[0]).draft

    def _watch(self, moves: Iterator[_Move]) -> Iterator[Frame]:
        for move in moves:
            frame = self._tell(move.events)
            if not move.draft:
                yield frame

    def _forfeit(self, words: str) -> Frame:
        seat = self._game.to_act
        self._game.forfeit()
        self.story.append(Line(seat, sentence(f"{self.names[seat]} {words}")))
        return Frame(self.view, len(self.story))

    def _tell(self, events: Sequence[Event]) -> Frame:
        view = self.view
        for entry in in_turns([*self._unsaid, *events], self._turn, view):
            if isinstance(entry, Turn):
                self.headings[len(self.story)] = entry.heading(self.names)
            else:
                self.story.append(Line(entry.seat, narrate(entry, view, self.names)))
        self._unsaid, self._turn = [], view.turns
        return Frame(view, len(self.story))


def _for_a_trial(player: Player) -> Player:
    """The player itself if it keeps nothing between calls, and else a copy."""
    is_stateless = player.in_batches and not player.is_recurrent
    return player if is_stateless else player.without_instances()


def _human_seat(agents: Sequence[AgentSource]) -> int:
    seats = [seat for seat, agent in enumerate(agents) if agent == HUMAN]
    if len(seats) != 1:
        raise InvalidInput(
            f"Exactly one seat must be {HUMAN!r}, not {len(seats)}. For example: human greedy."
        )
    return seats[0]
