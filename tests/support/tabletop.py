"""Helpers for scenario tests: set a position up, play by name, and read the table."""

import planets_env as pe

MAP = (
    "fire_1", "fire_2", "fire_3",
    "ice_1", "ice_2", "ice_3", "space_1",
    "water_1", "water_2", "space_2", "alien", "space_3",
    "sand_1", "sand_2", "space_4", "space_5",
    "gas", "new_earth", "space_6",
)  # fmt: skip


def _set_up(name, seed, keys):
    options = pe.ruleset(name).spec.options.model_fields
    rules = {"skip_forced": False} | {key: keys.pop(key) for key in list(keys) if key in options}
    return pe.Game.from_position(name, keys, seed, **rules)


def pirates(*rolls, seed=0, advanced=False, **keys):
    """Space Pirates with the next color rolls, from position keys and options in one list.

    As many outer planets are empty as it takes to pay for the treasures that are held or used.
    """
    held = sum(len(kinds) for key in ("hands", "used") for kinds in keys.get(key, {}).values())
    if "board" not in keys:
        keys["empty"] = [*keys.get("empty", ()), *(f"p{20 - index}" for index in range(held))]
    name = "space_pirates_advanced" if advanced else "space_pirates"
    return _set_up(name, seed, keys | {"turn_dice": rolls})


def mission(*hand, seed=0, version=0, **keys):
    """Mission Planets on `MAP`, with seat 0 holding `hand` and, unless told, past its roll."""
    hands = {0: hand} | keys.pop("hands", {})
    keys = {"tiles": MAP, "rolled": True, "hands": hands} | keys
    return _set_up(f"mission_planets-v{version}", seed, keys)


def play(game, *actions):
    for action in actions:
        game.step(action)
    return game


def legal(game):
    """The names of the legal actions."""
    return {game.action_names[action] for action in game.legal_actions()}


def targets(game, kind):
    """The legal targets of one kind of action."""
    return {name.partition(":")[2] for name in legal(game) if name.startswith(f"{kind}:")}


def table(game):
    return game.spectate()


def happened(game, kind):
    """The events of one kind that the latest step brought about."""
    return [event for event in game.events if event.kind == kind]


def counted(game, observer, holder):
    """What one seat knows another to hold."""
    return game.view(observer).hands[holder]


def secrets_seen(game, seat, kind):
    """The secret of each recent event of one kind, as a seat saw it."""
    return [dict(event.secret) for event in game.view(seat).events if event.kind == kind]
