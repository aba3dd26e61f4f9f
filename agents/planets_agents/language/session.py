"""One seat's game as text."""

from collections.abc import Mapping, Sequence
from typing import Any

from planets_agents.language.dialogue import Dialogue, Messages, system_prompt
from planets_agents.language.replies import BadReply
from planets_env import Game, GameOver, InvalidInput, Opponents, Record, Ruleset, View
from planets_env.core.ruleset import make_ruleset
from planets_env.envs.seating import list_opponents
from planets_env.kit import outcome, resolve_seed
from planets_env.players.finding import DEFAULT_AGENT
from planets_env.players.game_seats import GameSeats
from planets_env.players.player import Player, make_players
from planets_env.utils.checks import integer


class Session:
    """Read `system` and `prompt`, and `reply` until it is `done`. Agents play the other seats.

    Args:
        name: The game.
        opponents: One agent for all other seats, or one for each of them in seat order.
        seed, seat: Of the first game, as in `reset`.
        attempts: The most replies to one decision. After that a random move is played, and counted.
        model: What the record calls this seat's player.
        **rules: The game's options.
    """

    def __init__(
        self,
        name: str,
        opponents: Opponents = DEFAULT_AGENT,
        seed: int | None = 0,
        seat: int = 0,
        *,
        attempts: int = 3,
        model: str = "model",
        **rules: Any,
    ) -> None:
        self.ruleset, self._opponents = seat_opponents(name, opponents, rules)
        self._attempts, self._model = attempts, model
        self.reset(seed, seat)

    def reset(
        self, seed: int | None = None, seat: int = 0, agent_seeds: Sequence[int] | None = None
    ) -> None:
        """Deal the game of a seed, and play up to the first decision of a seat.

        Each seat's own randomness follows from `seed`, unless `agent_seeds` has one for each.
        """
        self.seat, seed = integer("seat", seat, 0, self.ruleset.players - 1), resolve_seed(seed)
        seated: list[Player | str] = [*self._opponents[:seat], self._model, *self._opponents[seat:]]
        self._seats = GameSeats(seated, seed if agent_seeds is None else agent_seeds, True)
        self._dialogue = Dialogue(self._attempts, self._seats.seeds[seat])
        self._game = Game(self.ruleset, seed)
        self._play_others()

    @property
    def view(self) -> View:
        """What the seat may know."""
        return self._game.view(self.seat)

    @property
    def system(self) -> str:
        """The rules, how to answer, and all that never changes in this game."""
        return system_prompt(self.view)

    @property
    def prompt(self) -> str:
        """The position, the news and the open decision; or how the game ended."""
        view = self.view
        return f"{view.news()}\n\n{outcome(view)}" if view.done else self._dialogue.prompt(view)

    @property
    def messages(self) -> Messages:
        """`system` and `prompt` as chat messages. The model needs no earlier ones."""
        return self._dialogue.messages(self.view)

    @property
    def done(self) -> bool:
        """Whether the game is over. That may be so before the seat's first decision."""
        return self._game.done

    @property
    def reward(self) -> float:
        """The seat's final reward, which is zero until the end."""
        return self._game.rewards[self.seat]

    @property
    def counts(self) -> dict[str, int]:
        """This game's decisions, calls, bad replies by kind and random moves."""
        return dict(self._dialogue.counts)

    def reply(self, text: str | None, truncated: bool = False) -> float:
        """Play a reply and the others' moves, and give `reward`. A bad one shows in `prompt`.

        Pass `truncated=True` if the provider cut the reply off.
        """
        if self.done:
            raise GameOver("The game is over, so nothing more can be played.")
        action = self._dialogue.hear(self.view, BadReply("truncated") if truncated else text)
        if action is not None:
            self._game.step(action)
            self._play_others()
        return self.reward

    def forfeit(self) -> float:
        """End the game as this seat's loss, and give `reward`."""
        self._game.forfeit()
        return self.reward

    def record(self) -> Record:
        """The game so far. It holds the seed, so keep it from the model."""
        replies = [self.counts if seat == self.seat else {} for seat in range(self.ruleset.players)]
        return self._game.record(self._seats.names, self._seats.notes() | {"replies": replies})

    def _play_others(self) -> None:
        game = self._game
        while not game.done:
            if game.to_act != self.seat:
                game.step(self._seats.choose(game))
            elif len(legal := game.legal_actions()) == 1:
                game.step(legal[0])
            else:
                return


def seat_opponents(
    name: str, opponents: Opponents, rules: Mapping[str, Any]
) -> tuple[Ruleset, list[Player]]:
    """The game, and a player for each seat but one. Several opponents set the player count."""
    sources = list_opponents(opponents)
    seats = {"players": len(sources) + 1} if len(sources) > 1 else {}
    ruleset = make_ruleset(name, {**seats, **rules})
    others = ruleset.players - 1
    if len(sources) not in (1, others):
        raise InvalidInput(f"Give one opponent or {others}, not {len(sources)}.")
    return ruleset, make_players(sources * (others // len(sources)), ruleset)
