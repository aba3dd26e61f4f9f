"""What must hold in every state, checked for many states at once and without the engine's help."""

import numpy as np

CARDS = (
    "fire", "ice", "water", "sand", "gas", "new_earth", "fuel", "extra_planet", "black_hole",
    "hidden_base", "terraforming", "alien_invasion", "meteorite",
)  # fmt: skip
TREASURES = ("plain", "spaceship", "fuel", "asteroid", "bang")
PLACING, PAYING_TOLL = 0, 5


def records(ruleset, rows):
    """Rows of state bytes as records with named fields."""
    cells = np.ascontiguousarray(np.asarray(rows)[:, : ruleset.state_size])
    return cells.view(ruleset.engine.state.dtype)[:, 0]


def members(sets, size):
    """Bit sets as zeros and ones along a new last axis."""
    octets = np.ascontiguousarray(sets, "<u4")[..., None].view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=size, bitorder="little").view(np.int8)


def check_states(ruleset, states):
    """Check every invariant, and return each seat's points by a recount."""
    players = ruleset.players
    for name, field in ruleset.engine.state.fields.items():
        if field.saved:
            assert field.low <= states[name].min() <= states[name].max() <= field.high, name
    live, hands = states["done"] == 0, states["hand"][:, :players]
    assert np.array_equal(live, states["legal"].any(1)), "a live game has a legal action"
    assert np.array_equal(live, (states["to_act"] >= 0) & (states["to_act"] < players))
    assert np.array_equal(hands.sum(2), states["hand_size"][:, :players]), "hand sizes"
    assert not states["winners"][live].any(), "nobody wins before the end"
    truncated = ~live & (states["winners"] == 0)
    assert np.array_equal(truncated, states["round"] == ruleset.options.max_rounds)

    check = _check_mission if ruleset.name == "mission_planets" else _check_pirates
    held, points, winners = check(ruleset, states, hands)
    known = states["known"][:, : players + 1, :players]
    assert (known <= held[:, None]).all(), "a count is never wrong"
    assert (known >= known[:, -1:]).all(), "each seat knows what the table knows"
    assert np.array_equal(known[:, range(players), range(players)], held), "own hands are known"
    played_out = states["forfeiter"] < 0
    assert np.array_equal(members(states["winners"], players)[played_out], winners[played_out])
    return points


def check_batch(batch):
    """Check a batch's running games, what it shows of them, and the games that have just ended."""
    ruleset, layout = batch.ruleset, batch.ruleset.observation
    states = records(ruleset, batch._slots.states)
    points = check_states(ruleset, states)[np.arange(batch.size), batch.to_act]
    shown = batch.observations[:, layout.slices["points"].start]
    assert np.array_equal(shown, np.minimum(points, layout.fields["points"].high)), "own points"
    assert (batch.observations.view(np.uint8) <= layout.high.view(np.uint8)).all(), "bounds"
    legal = np.unpackbits(states["legal"].copy().view(np.uint8), axis=1, bitorder="little")
    assert np.array_equal(batch.masks, legal[:, : ruleset.action_count]), "masks"
    assert np.abs(batch.rewards.sum(1)).max() < 1e-6, "rewards sum to zero"
    if len(ended := np.flatnonzero(batch.terminated | batch.truncated)):
        finals = records(ruleset, [batch.final_game(slot).state_bytes for slot in ended])
        check_states(ruleset, finals)
        assert np.array_equal(batch.rewards[ended] > 0, _gainers(finals, ruleset.players))


def _gainers(finals, players):
    winners = members(finals["winners"], players) == 1
    return winners & ~winners.all(1, keepdims=True)


def _check_pirates(ruleset, states, hands):
    players, board = ruleset.players, ruleset.worlds[0]
    advanced = ruleset.name == "space_pirates_advanced"
    used, stocked = states["used"][:, :players], members(states["stocked"], 30)
    buried = (states["treasure"] + 1) * stocked
    for kind, name in enumerate(TREASURES):
        total = (buried == kind + 1).sum(1) + (hands[..., kind] + used[..., kind]).sum(1)
        assert np.array_equal(total, states["supply"][:, kind]), "treasures are conserved"
        assert total.max() <= getattr(board.treasures, name), "treasures are the board's"
    assert not used[..., 0].any(), "a plain treasure has no power"

    ships, pirates = states["ship"][:, :players].astype(int), states["pirate"][:, :players]
    assert ((ships < len(board.places) - 1) | (ships == 30)).all(), "ships are on the board"
    assert not (states["stocked"][:, None] >> ships & 1).any(), "ships take treasures"
    reach = np.take_along_axis(states["bridges"], ships, 1) & ~states["stocked"][:, None]
    assert ((pirates < 0) | (reach >> np.maximum(pirates, 0) & 1 == 1)).all(), "pirates on foot"
    assert advanced or (pirates < 0).all()

    points = hands.sum(2) + (0 if advanced else used.sum(2))
    winners = (points == points.max(1, keepdims=True)) & (states["stocked"] == 0)[:, None]
    return hands, points, winners


def _check_mission(ruleset, states, hands):
    players, options = ruleset.players, ruleset.options
    universe, deck = options.universe, states["deck"]
    total = hands.sum(1)
    total[:, :6] += states["bank"]
    for card in range(6, len(CARDS)):
        total[:, card] += (deck == card).sum(1)
    assert (total == [universe.supply(card) for card in CARDS]).all(), "cards are conserved"
    assert np.array_equal(deck >= 6, np.arange(deck.shape[1]) < states["deck_size"][:, None])

    kinds = np.array(list(universe.planet_kinds.values()))
    assert (states["bases"] < 2 ** len(kinds)).all(), "bases are on planets"
    bases = members(states["bases"][:, :players], len(kinds))
    assert (bases.sum(2) <= universe.bases).all(), "bases are limited"
    points = hands[..., CARDS.index("hidden_base")].astype(int)
    for name, kind in universe.planets.items():
        own = bases[..., kinds == name].sum(2)
        points += own * kind.points + (own == kind.tiles) * kind.set_bonus
        if name == "sand":
            points += own * hands[..., CARDS.index("terraforming")]

    placed = states["phase"] != PLACING
    tiles = [tile for tile, name in universe.tile_names.items() if name != "alien"]
    assert np.isin(states["ship"][placed, :players], tiles).all(), "ships are on the map"
    assert (states["astronaut"] < len(universe.roulette)).all()
    give, want = states["give"], states["want"]
    assert (give <= hands[np.arange(len(states)), states["turn_seat"]]).all(), "offers are held"
    assert max(give.sum(1).max(), want.sum(1).max()) <= options.max_trade_cards
    assert (states["offers_made"] <= options.max_offers).all()
    if "countered" in ruleset.engine.state.fields:
        _check_haggling(ruleset, states, hands)

    checked = placed & (states["phase"] != PAYING_TOLL)
    in_turn = np.arange(players) == states["turn_seat"][:, None]
    winners = (points >= options.points_to_win) & in_turn & checked[:, None]
    backs = np.add.reduceat(hands, [0, 6], axis=2, dtype=np.int8)
    return np.concatenate([hands, backs], axis=2), points, winners


def _check_haggling(ruleset, states, hands):
    players, rows = ruleset.players, np.arange(len(states))
    public = states["known"][:, players, :players, : len(CARDS)]
    give, want = states["counter_give"][:, :players], states["counter_want"][:, :players]
    assert (states["give"] <= public[rows, states["turn_seat"]]).all(), "offers are shown"
    assert (give <= public).all(), "counter-offers are shown"
    assert np.array_equal((give + want).any(2), members(states["countered"], players))
    assert not ((states["accepted"] | states["countered"]) & ~states["addressed"]).any()
    assert (states["draft_give"] <= hands[rows, states["to_act"]]).all(), "drafts are held"
    for sides in ((give, want), (states["draft_give"], states["draft_want"])):
        assert not np.minimum(*sides).any(), "no kind is on both sides"
        assert np.sum(sides, axis=-1).max() <= ruleset.options.max_trade_cards
