"""Setting up a position of Space Pirates by hand."""

from pydantic import Field

from planets_env.games.space_pirates.board import HARBOR_NAME, Board
from planets_env.games.space_pirates.rules.turn import begin_turn
from planets_env.games.space_pirates.state import MAX_PLANETS, State, Treasure
from planets_env.kit import (
    MAX_LOADED_DICE,
    BasePosition,
    Seat,
    bit,
    check_seats,
    listed,
    load_dice,
    look_up,
    open_turn,
    require,
    setup_number,
    shuffle,
)

_KINDS = {kind.label: int(kind) for kind in Treasure}


class Position(BasePosition):
    """Treasures that are named nowhere fill the stocked planets in an order from the seed."""

    turn_dice: tuple[str, ...] = Field(
        (), max_length=MAX_LOADED_DICE, description="The next faces of the color die."
    )
    ships: dict[Seat, str] = Field({}, description="Each seat's place, if not the harbor.")
    pirates: dict[Seat, str] = Field({}, description="The planets of pirates on foot.")
    hands: dict[Seat, tuple[str, ...]] = Field(
        {}, description="Face-down treasures, known to their holder alone."
    )
    used: dict[Seat, tuple[str, ...]] = Field({}, description="Treasures that were used.")
    treasures: dict[str, str] = Field({}, description="The treasure on some planets.")
    empty: tuple[str, ...] = Field(
        (),
        description="Planets without a treasure, besides those where somebody stands. "
        "The game is played with as many fewer treasures as nobody holds.",
    )

    def arrange(self, state: State, world: Board) -> None:
        for key in ("ships", "pirates", "hands", "used"):
            check_seats(state, key, getattr(self, key))
        faces = {name: face for face, name in enumerate(world.die)}
        rolls = [look_up("die face", name, faces) for name in self.turn_dice]
        state.loaded_turn_dice_left = load_dice(state.loaded_turn_dice, rolls)
        state.roll = state.faces[0]

        places = world.place_numbers
        planets = {name: number for name, number in places.items() if name != HARBOR_NAME}
        for seat, name in self.ships.items():
            state.ship[seat] = look_up("place", name, places)
        for seat, name in self.pirates.items():
            state.pirate[seat] = look_up("planet", name, planets)
        for name in (*self.empty, *self.ships.values(), *self.pirates.values()):
            state.stocked &= ~bit(look_up("place", name, places))
        self._share_out(state, planets)

    def _share_out(self, state: State, planets: dict[str, int]) -> None:
        pile = [state.treasure[planet] for planet in planets.values()]
        shuffle(pile, len(pile), setup_number(state, 0))

        def take(name: str) -> int:
            kind = look_up("treasure", name, _KINDS)
            require(kind in pile, f"the board has too few treasures of the kind {name!r}")
            pile.remove(kind)
            return kind

        for seat, names in self.hands.items():
            for kind in map(take, names):
                state.hand[seat, kind] += 1
                state.known[seat, seat, kind] += 1
                state.hand_size[seat] += 1
        for seat, names in self.used.items():
            for kind in map(take, names):
                state.used[seat, kind] += 1
        buried = {look_up("planet", at, planets): take(name) for at, name in self.treasures.items()}
        stocked = listed(state.stocked)
        require(buried.keys() <= set(stocked), "a treasure is named for an empty planet")
        unnamed = [planet for planet in stocked if planet not in buried]
        require(len(unnamed) <= len(pile), "list an empty planet for each treasure that is held")
        buried |= {planet: pile.pop() for planet in unnamed}
        for planet in range(MAX_PLANETS):
            state.treasure[planet] = buried.get(planet, 0)
        for kind in pile:
            state.supply[kind] -= 1

    def begin(self, state: State) -> None:
        open_turn(state, self.turn)
        begin_turn(state)
