"""What a universe calls the engine's actions and events."""

from planets_env.games.mission_planets.actions import ACTION_COUNT, Action, Event
from planets_env.games.mission_planets.state import FIRST_SPACE_TILE, MAX_PLAYERS, Card
from planets_env.games.mission_planets.universe import CARD_NUMBERS, Universe
from planets_env.kit import (
    Detail,
    EventForm,
    EventForms,
    listed,
    name_actions,
    numbered,
    seats_onward,
)


def action_names(universe: Universe) -> tuple[str, ...]:
    tiles, cards = universe.tile_names, numbered(list(CARD_NUMBERS))
    on_tiles = (Action.JUMP, Action.WARP, Action.METEORITE, Action.INVADE)
    on_cards = (Action.SPEND, Action.EXTRA, Action.PAY, Action.DISCARD, Action.GIVE, Action.WANT)
    targets = dict.fromkeys(on_tiles, tiles) | dict.fromkeys(on_cards, cards)
    targets[Action.PLACE] = {tile - FIRST_SPACE_TILE: name for tile, name in tiles.items()}
    targets[Action.PARTNER] = seats_onward(MAX_PLAYERS)
    return name_actions(Action, ACTION_COUNT, targets)


def event_forms(universe: Universe) -> EventForms:
    tile = Detail("tile", universe.tile_names.__getitem__)
    card = Detail("card", lambda number: Card(number).label)
    die, opponent = Detail("die"), Detail("opponent")
    return {
        Event.ROLL_OFF: EventForm((die,)),
        Event.PLACE: EventForm((tile,)),
        Event.ROLL: EventForm((die, Detail("cell", universe.roulette.__getitem__))),
        Event.FREE_JUMP: EventForm(),
        Event.TAKE: EventForm((card,)),
        Event.DRAW: EventForm(secret=card),
        Event.PLAY: EventForm((card,)),
        Event.SPEND: EventForm((card,)),
        Event.JUMP: EventForm((tile,)),
        Event.BLACK_HOLE: EventForm((die, card._replace(name="planet_kind"))),
        Event.WARP: EventForm((tile,)),
        Event.FOUND: EventForm((tile,)),
        Event.TOLL: EventForm((opponent,)),
        Event.PAY: EventForm((opponent,), secret=card),
        Event.DUEL: EventForm((opponent, die, Detail("opponent_die"))),
        Event.SEIZE: EventForm((opponent,), secret=card),
        Event.INVADE: EventForm((tile, opponent)),
        Event.REPELLED: EventForm((tile,)),
        Event.DESTROY: EventForm((tile, Detail("owners", listed))),
        Event.GIVE: EventForm((card,)),
        Event.WANT: EventForm((card,)),
        Event.PROPOSE: EventForm(),
        Event.ACCEPT: EventForm(),
        Event.DECLINE: EventForm(),
        Event.NO_DEAL: EventForm(),
        Event.TRADE: EventForm((opponent,)),
        Event.HAND_OVER: EventForm((opponent, card)),
        Event.END_TURN: EventForm(),
        Event.DISCARD: EventForm((card,)),
        Event.DISCARD_UNSEEN: EventForm(secret=card),
    }
