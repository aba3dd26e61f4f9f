"""The choice in each phase."""

from planets_agents._games.mission_planets.greedy import bargaining, prices, route, trade
from planets_agents._games.mission_planets.greedy.attacks import best_attack
from planets_agents._games.mission_planets.greedy.worth import (
    NEVER,
    POINT,
    card_worth,
    least_useful,
)
from planets_agents.knowledge.skills import BARGAINING, Skill
from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.rules.bases import open_planets
from planets_env.games.mission_planets.rules.turn import has_won
from planets_env.games.mission_planets.state import (
    CARD_KINDS,
    FIRST_SPACE_TILE,
    NO_CARD,
    PLANET_KINDS,
    Phase,
    State,
)
from planets_env.kit import MAX_ACTIONS, NO_ACTION, has, is_legal, lowest, next_legal, rule

GOOD_LANDINGS = 2


@rule
def choose(state: State, skills: int) -> int:
    phase, bargains = state.phase, has(skills, BARGAINING)
    if phase == Phase.GIVE or phase == Phase.WANT:
        return _build_offer(state, bargains)
    if phase == Phase.ANSWER:
        return answer(state, skills)
    if phase == Phase.PARTNER:
        return bargaining.best_acceptance(state)[0] if bargains else trade.choose_partner(state)
    return play_on(state, skills)


@rule
def _build_offer(state: State, bargains: bool) -> int:
    if bargains:
        action = bargaining.build_offer(state, state.offers_made - 1, state.give, state.want)
        if bargaining.can_add(state, action):
            return action
    if state.phase == Phase.WANT:
        return Action.PROPOSE
    return Action.WANT + trade.card_to_want(state, state.give)


@rule
def answer(state: State, skills: int) -> int:
    if not (has(skills, Skill.TRADE) and is_legal(state.legal, Action.ACCEPT)):
        return Action.DECLINE
    if has(skills, BARGAINING):
        accepts = prices.appraise(state, state.turn_seat, state.give, state.want) > 0
    else:
        accepts = trade.should_accept(state, state.turn_seat, state.give, state.want)
    return Action.ACCEPT if accepts else Action.DECLINE


@rule
def play_on(state: State, skills: int) -> int:
    """The choice while no trade is under way."""
    phase, seat = state.phase, state.to_act
    space_cards = has(skills, Skill.SPACE_CARDS)
    if phase == Phase.ACT:
        return _act(state, space_cards, skills)
    if phase == Phase.FUEL_JUMP or phase == Phase.SPEND_JUMP:
        goal, _ = route.best_goal(state, state.ship[seat], space_cards)
        return Action.JUMP + route.step_toward(state, goal)
    if phase == Phase.DISCARD:
        return Action.DISCARD + least_useful(state, seat)
    if phase == Phase.TOLL:
        return _settle_toll(state)
    return _best_landing(state, space_cards)


@rule
def _act(state: State, space_cards: bool, skills: int) -> int:
    """Attack first, so that no new base of its own is hit. Then build, or prepare to."""
    seat = state.turn_seat
    if space_cards:
        attack = best_attack(state, Action.METEORITE)
        if attack == NO_ACTION:
            attack = best_attack(state, Action.INVADE)
        if attack != NO_ACTION:
            return attack

    goal, appeal = route.best_goal(state, state.ship[seat], space_cards)
    if goal == route.NO_GOAL:
        return Action.END_TURN
    builds_now = appeal >= route.THIS_TURN - state.distance[state.ship[seat], goal]
    if builds_now and goal == state.ship[seat]:
        if route.cards_missing(state, goal):
            return Action.EXTRA + state.kind_of[goal]
        return Action.FOUND if is_legal(state.legal, Action.FOUND) else Action.END_TURN
    if not builds_now:
        if has(skills, Skill.TRADE) and state.offers_made < state.max_offers:
            offer = _open_offer(state, has(skills, BARGAINING))
            if offer != NO_ACTION:
                return offer
        if space_cards and is_legal(state.legal, Action.PLAY__BLACK_HOLE) and _gamble_pays(state):
            return Action.PLAY__BLACK_HOLE
    return _approach(state, goal, builds_now, space_cards)


@rule
def _open_offer(state: State, bargains: bool) -> int:
    if bargains:
        return bargaining.build_offer(state, state.offers_made, state.give, state.want)
    card = trade.card_to_offer(state)
    return NO_ACTION if card == NO_CARD else Action.GIVE + card


@rule
def _approach(state: State, goal: int, builds_now: bool, space_cards: bool) -> int:
    """Free jumps are always used. Others are bought for a base now, or with surplus cards."""
    seat = state.turn_seat
    if goal == state.ship[seat] or state.neighbors[state.ship[seat]] == 0:
        return Action.END_TURN
    if state.jumps:
        return Action.JUMP + route.step_toward(state, goal)
    crowded = state.hand_size[seat] > state.hand_limit
    if builds_now and space_cards and is_legal(state.legal, Action.PLAY__FUEL):
        return Action.PLAY__FUEL
    action, least = int(Action.END_TURN), -NEVER
    for kind in range(PLANET_KINDS if builds_now or crowded else 0):
        if route.spare_triples(state, kind, goal):
            worth = card_worth(state, seat, state.hand[seat], kind, 1)
            if worth < least:
                action, least = Action.SPEND + kind, worth
    return action


@rule
def _gamble_pays(state: State) -> bool:
    """The black hole is worth its card if several of its faces lead to a base."""
    seat, landings = state.turn_seat, 0
    for kind in range(PLANET_KINDS):
        planets = open_planets(state, seat) & state.planets_of[kind]
        landings += planets != 0 and route.can_pay(state, lowest(planets), True)
    return landings >= GOOD_LANDINGS or state.hand_size[seat] > state.hand_limit


@rule
def _best_landing(state: State, space_cards: bool) -> int:
    """The best tile to place the ship on, or to warp to."""
    best = action = next_legal(state.legal, 0)
    best_value = NEVER
    while action < MAX_ACTIONS:
        if state.phase == Phase.PLACE:
            value = route.outlook(state, FIRST_SPACE_TILE + action - Action.PLACE)
        else:
            _, value = route.best_goal(state, action - Action.WARP, space_cards)
        if value > best_value:
            best, best_value = action, value
        action = next_legal(state.legal, action + 1)
    return best


@rule
def _settle_toll(state: State) -> int:
    """A fight costs half a random card. Pay if the worst card is cheaper, or to secure a win."""
    seat = state.turn_seat
    if state.hand_size[seat] == 0:
        return Action.FIGHT
    hand, whole = state.hand[seat], 0
    for card in range(CARD_KINDS):
        for copy in range(1, hand[card] + 1):
            whole += card_worth(state, seat, hand, card, copy)
    card = least_useful(state, seat)
    price = card_worth(state, seat, hand, card, hand[card])
    secures_win = has_won(state) and price < POINT
    pays = secures_win or 2 * price * state.hand_size[seat] < whole
    return Action.PAY + card if pays else Action.FIGHT
