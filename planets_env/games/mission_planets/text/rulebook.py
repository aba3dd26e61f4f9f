"""The rules in brief, as the options in play have them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from planets_env.games.mission_planets.universe import PLANET_CARDS, PlanetKind
from planets_env.kit import Rulebook, Section, counted, items, round_limit

if TYPE_CHECKING:
    from planets_env.games.mission_planets.options import Options
    from planets_env.games.mission_planets.view import MissionPlanetsView

_SECRET_POINTS = {
    "hidden_base": "Each hidden_base card in your hand: 1 secret point.",
    "terraforming": "Each terraforming card in your hand: 1 secret point for each of your bases "
    "on sand.",
}
_PLAYED_CARDS = {
    "fuel": "Fuel buys a jump to make at once; with a base on gas you get a second one.",
    "extra_planet": "An extra_planet takes any card from the bank.",
    "black_hole": "A black_hole rolls a kind of planet, each equally likely, and takes you to one "
    "of that kind.",
    "meteorite": "A meteorite removes every base on any planet, yours too.",
    "alien_invasion": "An alien_invasion attacks a planet with an opponent's base. Duels decide "
    "it: 3 times in 8 every base there is removed, yours too.",
}


def describe_rules(view: "MissionPlanetsView", trade: Callable[[Any], str]) -> Rulebook:
    """`trade` tells, given the options, what follows the choice of an offer's cards."""
    options, universe = cast("Options", view.ruleset.options), view.universe
    worth = [_worth(kind, universe.planets[kind]) for kind in PLANET_CARDS]
    secret = [words for card, words in _SECRET_POINTS.items() if universe.supply(card)]
    played = [words for card, words in _PLAYED_CARDS.items() if universe.supply(card)]
    after_spend = "" if options.found_after_spend else ", though not to found a base that turn"
    goal = (
        "found bases on planets, and be the first to have "
        f"{counted(options.points_to_win, 'point')} in your own turn."
    )
    game = f"This is Mission Planets, for {view.players} players. {round_limit(view)}"
    turn = (
        "your ship starts on a free space tile. In each turn a six-sided die moves "
        "your astronaut around the roulette. A planet's cell gives you its card from the bank, "
        "a cell such as +1 gives that many space cards, and reaching or passing start gives a "
        "free jump. Then take any actions in any order, and end your turn. Unused jumps lapse, "
        f"and you discard until you hold at most {options.hand_limit}."
    )
    costs = [
        "Moving your ship to a touching tile, never an alien one, costs a jump.",
        f"Three equal planet cards buy a jump to make at once{after_spend}.",
        "A base costs two cards of the planet where your ship is. You may have one a planet.",
        "If others have a base there, you also owe one of them a toll. Pay any card, or fight "
        "a duel at even odds, which costs nothing if won and a random card if lost. Your base "
        "stands either way.",
    ]
    sections = [
        Section("Goal", f"{goal} {game}"),
        Section("Points", f"you have {counted(universe.bases, 'base')} to found.", worth + secret),
        Section("A turn", turn),
        Section("What it costs", "", costs),
    ]
    if played or secret:
        deck = f"there are {items(universe.space_cards)}. Playing one uses it up."
        sections.append(Section("Space cards", deck, played))
    if options.max_offers:
        sections.append(Section("Trade", _drafting(options) + trade(options)))
    else:
        sections.append(Section("", "There is no trade in this game."))
    return Rulebook(sections, goal)


def _worth(name: str, kind: PlanetKind) -> str:
    bonus = f", and a set bonus of {kind.set_bonus} for all {kind.tiles}" if kind.set_bonus else ""
    return f"A base on {name}: {counted(kind.points, 'point')}{bonus}."


def _drafting(options: "Options") -> str:
    return (
        f"you may make {counted(options.max_offers, 'offer')} a turn. Choose cards to give "
        f"and cards that you want, up to {counted(options.max_trade_cards, 'card')} a side"
    )


def offering(options: "Options") -> str:
    return (
        ", and propose the trade. Each opponent accepts or declines. Then you trade with one who "
        "accepted, or with nobody."
    )
