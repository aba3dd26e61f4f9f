"""All that a new game or a compiled agent is written with."""

from planets_env._conformance.failures import BrokenGame
from planets_env._conformance.suite import check_game
from planets_env.core.definition.actions import (
    kind_of_each,
    name_actions,
    numbered,
    seats_onward,
    spelling,
)
from planets_env.core.definition.components import (
    Components,
    Keyword,
    Label,
    components_field,
    components_loader,
    distinct_keys,
    tidy_keys,
)
from planets_env.core.definition.events import Detail, Event, EventForm, EventForms
from planets_env.core.definition.generators import (
    FirstSeed,
    Luck,
    WorldCount,
    WorldGenerator,
    entries_of,
    size_for,
    sizes_from,
    worlds_of,
)
from planets_env.core.definition.integrity import check_counts, check_turn, decider, require
from planets_env.core.definition.options import BaseOptions
from planets_env.core.definition.spec import Engine, GameSpec, MenuSpec
from planets_env.core.definition.words import (
    YOU,
    Meaning,
    Piece,
    Rulebook,
    Section,
    counted,
    held,
    items,
    joined,
    one,
    sentence,
)
from planets_env.core.engine._numba.compiler import Code, kernel, rule
from planets_env.core.engine._numba.helpers import expect
from planets_env.core.engine._numba.layers import (
    LANES,
    add_outer,
    add_product,
    add_rectified,
    add_rows,
    add_to_rows,
)
from planets_env.core.engine._numba.native import (
    bit,
    copy,
    count,
    either,
    fill,
    lowest,
    part,
    prefetch,
    scratch,
)
from planets_env.core.engine._numba.templates import template_of
from planets_env.core.engine._numba.vectors import add_to_each, holding, keep_least, meeting, spread
from planets_env.core.engine.contests import roll_highest, roll_unequal
from planets_env.core.engine.dice import (
    DIE_FACES,
    blind_pick,
    chance,
    roll_die,
    roll_turn_die,
    setup_number,
    shuffle_pile,
    world_for,
)
from planets_env.core.engine.gpu.cuda import find_device
from planets_env.core.engine.gpu.device import Device
from planets_env.core.engine.gpu.launching import DeviceKernel
from planets_env.core.engine.journal import tell, whisper
from planets_env.core.engine.legal import (
    allow,
    allow_each,
    allow_if,
    is_legal,
    legal_count,
    list_actions,
    next_legal,
    nth_legal,
    random_legal,
)
from planets_env.core.engine.play import NO_ACTION, end_game, hide_from, move, refresh_legal
from planets_env.core.engine.previews import as_cell, measure_from_best
from planets_env.core.engine.rules import Rules
from planets_env.core.engine.seed_kernels import derive_each, episode_seeds
from planets_env.core.engine.sets import below, has, listed, rest, total, when, with_at_least
from planets_env.core.engine.sharing import SharedRows, claim_row, share_rows
from planets_env.core.engine.state import (
    EVENT_WIDTH,
    MAX_ACTIONS,
    MAX_LOADED_DICE,
    MAX_SEATS,
    NOBODY,
    BaseState,
    everybody,
    open_turn,
    pass_turn,
    seat_after,
    seen_from,
    steps_to,
    win_reward,
)
from planets_env.core.engine.streams import MAX_SEED, derive, hash_row, pick, shuffle
from planets_env.core.engine.structs import (
    Cube,
    Features,
    Grid,
    Row,
    Struct,
    bit_sets,
    constant,
    flags,
    ints,
    seldom_read,
)
from planets_env.core.engine.successors import (
    TOO_MANY,
    Successors,
    TooManySuccessors,
    successor_rule,
)
from planets_env.core.game import FORFEIT
from planets_env.core.position import BasePosition, Pips, Seat, check_seats, load_dice, look_up
from planets_env.core.seeds import Domain, domain_seed, resolve_seed
from planets_env.core.view import CompoundAction, View, tally
from planets_env.core.wording import headline, outcome, round_limit, seat_at, seat_names
from planets_env.utils.arrays import Array
from planets_env.utils.checks import Seed, Whole, as_integer, validated
from planets_env.utils.errors import IllegalAction, InvalidInput, brief, unknown

# fmt: off
__all__ = [  # noqa: RUF022
    # The state, and what agents observe
    "Cube", "Features", "Grid", "Row", "Struct", "bit_sets", "constant", "flags", "ints",
    "seldom_read", "BaseState", "MAX_ACTIONS", "MAX_LOADED_DICE", "MAX_SEATS", "NOBODY",
    "everybody", "open_turn", "pass_turn", "seat_after", "seen_from", "steps_to", "win_reward",
    "Array", "as_cell", "measure_from_best",
    # Compiled rules
    "Code", "kernel", "expect", "rule", "Rules", "NO_ACTION", "end_game", "hide_from", "move",
    "refresh_legal", "allow", "allow_each", "allow_if", "is_legal", "legal_count", "list_actions",
    "next_legal", "nth_legal", "random_legal", "tell", "whisper", "EVENT_WIDTH",
    # The same on a GPU
    "Device", "DeviceKernel", "find_device",
    # Chance and seeds
    "DIE_FACES", "blind_pick", "chance", "roll_die", "roll_turn_die", "setup_number", "world_for",
    "MAX_SEED", "derive", "pick", "shuffle", "derive_each", "episode_seeds", "Domain",
    "domain_seed", "resolve_seed", "shuffle_pile", "roll_highest", "roll_unequal",
    # Every outcome of a move
    "Successors", "successor_rule", "TOO_MANY", "TooManySuccessors",
    # Sets, rows and piles
    "bit", "copy", "count", "either", "fill", "lowest", "scratch", "below", "has", "listed", "rest",
    "total", "when", "with_at_least", "add_to_each", "holding", "keep_least", "meeting", "spread",
    "template_of", "part", "prefetch",
    # Small networks
    "LANES", "add_rectified", "add_rows", "add_product", "add_to_rows", "add_outer", "hash_row",
    # Threads
    "SharedRows", "share_rows", "claim_row",
    # The game as Python sees it
    "Engine", "GameSpec", "BaseOptions", "kind_of_each", "name_actions", "numbered", "seats_onward",
    "spelling", "Detail", "Event", "EventForm", "EventForms", "View", "tally", "FORFEIT",
    # Components, positions and their checks
    "Components", "Keyword", "Label", "components_field", "components_loader", "distinct_keys",
    "tidy_keys", "BasePosition", "Pips", "Seat", "check_seats", "load_dice", "look_up",
    "check_counts", "check_turn", "decider", "require", "Whole", "as_integer", "validated",
    "Seed", "brief",
    "IllegalAction", "InvalidInput", "unknown",
    # Many worlds under one option
    "WorldGenerator", "FirstSeed", "WorldCount", "Luck", "sizes_from", "size_for", "entries_of",
    "worlds_of",
    # Words
    "CompoundAction", "MenuSpec", "Meaning", "Piece", "Rulebook", "Section",
    "YOU", "counted", "held", "items", "joined", "one", "sentence", "headline",
    "outcome", "round_limit", "seat_at", "seat_names",
    # Checking a game
    "check_game", "BrokenGame",
]
# fmt: on
