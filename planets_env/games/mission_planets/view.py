"""A seat's view of Mission Planets, as named facts."""

from collections.abc import Sequence
from typing import NamedTuple

from planets_env.games.mission_planets import text
from planets_env.games.mission_planets.state import NO_CARD, UNPLACED, Card, Phase
from planets_env.games.mission_planets.universe import PLANET_CARDS, Universe
from planets_env.kit import Event, Meaning, Rulebook, View, count, listed, seat_names, tally


class Offer(NamedTuple):
    """A trade offer that is being built or answered."""

    proposer: int
    give: dict[str, int]
    want: dict[str, int]
    accepted: tuple[int, ...]


class Terms(NamedTuple):
    """A counter-offer, from the side of the seat that makes it."""

    give: dict[str, int]
    want: dict[str, int]


class MissionPlanetsView(View):
    """What a seat knows of a game of Mission Planets. Tuples have one entry a seat."""

    __slots__ = ()

    @property
    def universe(self) -> Universe:
        """The tiles, cards, roulette and scoring."""
        universe: Universe = self.world
        return universe

    @property
    def phase(self) -> str:
        """The kind of decision that is open, such as `act`, `toll`, `answer` or `discard`."""
        return Phase(self._state.phase).label

    @property
    def tiles(self) -> tuple[str, ...]:
        """The map, row by row. `universe.spots` says where each lies."""
        state, names = self._state, self.universe.tile_names
        return tuple(names[state.tile_at[spot]] for spot in range(state.spot_count))

    @property
    def neighbors(self) -> dict[str, tuple[str, ...]]:
        """Where a jump can lead from each tile that a ship can enter."""
        state, names = self._state, self.universe.tile_names
        tiles = listed(state.planets | state.space_tiles)
        return {names[tile]: self._named(state.neighbors[tile]) for tile in tiles}

    @property
    def ships(self) -> tuple[str | None, ...]:
        """Each ship's tile, or `None` before it is placed."""
        names, tiles = self.universe.tile_names, list(self._state.ship)[: self.players]
        return tuple(None if tile == UNPLACED else names[tile] for tile in tiles)

    @property
    def astronauts(self) -> tuple[int, ...]:
        """Each astronaut's cell of `universe.roulette`."""
        return tuple(self._state.astronaut)[: self.players]

    @property
    def bases(self) -> tuple[tuple[str, ...], ...]:
        """The planets where each seat has a base."""
        return tuple(self._named(self._state.bases[seat]) for seat in range(self.players))

    @property
    def points(self) -> tuple[dict[str, int], ...]:
        """Each of `scores` by its sources: kinds of planet, `set bonus` and `secret`."""
        state, sources = self._state, []
        for seat, score in enumerate(self.scores):
            planets = {
                name: count(state.bases[seat] & state.planets_of[kind]) * state.points_of[kind]
                for kind, name in enumerate(PLANET_CARDS)
            }
            open_points = state.base_points[seat]
            rest = {
                "set bonus": open_points - sum(planets.values()),
                "secret": score - open_points,
            }
            sources.append({source: n for source, n in (planets | rest).items() if n})
        return tuple(sources)

    @property
    def hand(self) -> dict[str, int]:
        """This seat's cards."""
        return self.hands[self.seat]

    @property
    def hands(self) -> tuple[dict[str, int], ...]:
        """The least number of each card that this seat knows each seat to hold."""
        return tuple(tally(Card, self._state.hand[seat]) for seat in range(self.players))

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """How many cards each seat holds."""
        return tuple(self._state.hand_size)[: self.players]

    @property
    def bank(self) -> dict[str, int]:
        """The planet cards in the bank."""
        return dict(zip(PLANET_CARDS, self._state.bank, strict=True))

    @property
    def deck(self) -> tuple[str | None, ...]:
        """The deck from the top, with `None` for each card that this seat has not seen."""
        cards = list(self._state.deck)[: self._state.deck_size]
        return tuple(None if card == NO_CARD else Card(card).label for card in cards)

    @property
    def roll(self) -> int | None:
        """This turn's roll for the roulette, once it is made."""
        return int(self._state.roll) or None

    @property
    def jumps(self) -> int:
        """The jumps that the player in turn still has."""
        return int(self._state.jumps)

    @property
    def offers_left(self) -> int:
        """How many more offers the player in turn may begin."""
        return int(self._state.max_offers - self._state.offers_made)

    @property
    def toll_owner(self) -> int | None:
        """Who receives the toll, while one is open."""
        state = self._state
        return int(state.toll_owner) if state.phase == Phase.TOLL else None

    @property
    def offer(self) -> Offer | None:
        """The open offer, if any."""
        state = self._state
        give, want = tally(Card, state.give), tally(Card, state.want)
        return Offer(state.turn_seat, give, want, listed(state.accepted)) if give or want else None

    @property
    def addressed(self) -> tuple[int, ...]:
        """The seats that the open offer is put to."""
        if self.phase not in ("answer", "partner"):
            return ()
        return tuple(seat for seat in range(self.players) if seat != self.turn_seat)

    @property
    def counters(self) -> dict[int, Terms]:
        """The counter-offers by seat. Version 0 has none."""
        return {}

    def situation(self) -> str:
        return text.situation(self)

    def split_situation(self) -> tuple[str, str]:
        return text.split_situation(self)

    def rules_text(self) -> str:
        return self.rulebook().text()

    def rulebook(self) -> Rulebook:
        return text.describe_rules(self, text.offering)

    def narrate(self, event: Event, names: Sequence[str] | None = None) -> str:
        return text.narrate(event, seat_names(self, names))

    def question(self, names: Sequence[str] | None = None) -> str:
        return text.question(self, seat_names(self, names))

    def explain(self, action: int, names: Sequence[str] | None = None) -> Meaning:
        return text.explain(self, action, seat_names(self, names))

    def svg(self, names: Sequence[str] = ()) -> str:
        from planets_env.games.mission_planets.drawing import draw

        return draw(self, names)

    def _named(self, tiles: int) -> tuple[str, ...]:
        return tuple(self.universe.tile_names[tile] for tile in listed(tiles))
