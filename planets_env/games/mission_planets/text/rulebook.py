"""The rules in brief, as the options in play have them."""

from typing import TYPE_CHECKING, cast

from planets_env.games.mission_planets.universe import PLANET_CARDS, PlanetKind
from planets_env.games.mission_planets.v1.options import Options as HagglingOptions
from planets_env.kit import counted, items, round_limit

if TYPE_CHECKING:
    from planets_env.games.mission_planets.options import Options
    from planets_env.games.mission_planets.view import MissionPlanetsView

_SPACE_CARDS = {
    "fuel": "play:fuel buys a jump to make at once; with a base on gas you get a second one.",
    "extra_planet": "extra:<card> plays an extra_planet to take any card from the bank.",
    "black_hole": "play:black_hole rolls a kind of planet, each equally likely, and "
    "warp:<planet> takes you to one of that kind.",
    "meteorite": "meteorite:<planet> removes every base on any planet, yours too.",
    "alien_invasion": "invade:<planet> plays an alien_invasion on a planet with an opponent's "
    "base. Duels decide it: 3 times in 8 every base there is removed, yours too.",
    "hidden_base": "A hidden_base in your hand is a secret point.",
    "terraforming": "A terraforming in your hand is a secret point for each base you have on sand.",
}


def rules_text(view: "MissionPlanetsView") -> str:
    options, universe = cast("Options", view.ruleset.options), view.universe
    worth = "; ".join(_worth(kind, universe.planets[kind]) for kind in PLANET_CARDS)
    after_spend = "" if options.found_after_spend else ", though not to found a base that turn"
    cards = [words for card, words in _SPACE_CARDS.items() if universe.supply(card)]
    paragraphs = [
        f"Mission Planets, for {view.players} players. The first to have "
        f"{counted(options.points_to_win, 'point')} in their own turn wins the game. "
        f"{round_limit(view)} You have {counted(universe.bases, 'base')} to found, and each scores "
        f"by its planet: {worth}.",
        "To begin, place:<tile> puts your ship on a free space tile. In each turn a six-sided die "
        "moves your astronaut around the roulette. A planet's cell gives you its card from the "
        "bank, a cell such as +1 gives that many space cards, and reaching or passing start gives "
        "a free jump. Then take any actions in any order, and end_turn. Unused jumps lapse, and "
        f"you discard:<card> until you hold at most {options.hand_limit}.",
        "Travel: jump:<tile> uses a jump to reach a touching tile, never an alien one. "
        f"spend:<card> pays three equal planet cards for a jump to make at once{after_spend}.",
        "Bases: found pays two cards of the planet where your ship is, for your one base there. "
        "If others have a base there you owe one of them a toll: pay:<card> gives any card, or "
        "fight starts a duel at even odds, which costs nothing if won and a random card if lost. "
        "Your base stands either way.",
        "\n- ".join([f"Space cards ({items(universe.space_cards)}):", *cards]) if cards else "",
        _trade(options) if options.max_offers else "There is no trade in this game.",
    ]
    return "\n\n".join(filter(None, paragraphs))


def _worth(name: str, kind: PlanetKind) -> str:
    bonus = f" (+{kind.set_bonus} for holding all {kind.tiles})" if kind.set_bonus else ""
    return f"{name} {kind.points}{bonus}"


def _trade(options: "Options") -> str:
    if isinstance(options, HagglingOptions):
        return _haggling(options)
    return (
        f"Trade: you may make {counted(options.max_offers, 'offer')} a turn. Build one with "
        f"give:<card>, then want:<card>, up to {counted(options.max_trade_cards, 'card')} a side, "
        "then propose; once begun it cannot be dropped. Each opponent answers accept or decline. "
        "You close with partner:+k, who sits k seats after you, or decline them all."
    )


def _haggling(options: HagglingOptions) -> str:
    counter = (
        ", or counter, and then builds terms of its own in the same way and ends with propose"
        if options.counters
        else ""
    )
    return (
        f"Trade: you may begin {counted(options.max_offers, 'offer')} a turn. Build one with "
        f"give:<card> and want:<card>, up to {counted(options.max_trade_cards, 'card')} a side. "
        "One side may stay empty, for a gift or a request. Nobody sees it until you propose it to "
        "everybody, or with propose:+k to the one who sits k seats after you; cancel drops it. "
        f"Each opponent who is asked answers accept or decline{counter}. "
        "You close with partner:+k on the terms that this player agreed to, or decline them all."
    )
