"""The cards and moves of Old Maid, and the struct that holds a whole table."""

import numpy as np

from cardnight.envs.cards import PICTURE_NAMES, STANDARD_NAMES, rank_of
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.compiling import Struct, compiled
from cardnight.envs.engine.episode import table_dtype
from cardnight.envs.old_maid.options import MAX_PLAYERS, OldMaidOptions

PICTURES = len(PICTURE_NAMES) - 1  # All but the Old Maid.
CARDS = len(STANDARD_NAMES)
QUEEN_OF_CLUBS, QUEEN_OF_SPADES = STANDARD_NAMES.index("QC"), STANDARD_NAMES.index("QS")

# Two cards pair if they are of one kind: a rank or a picture. The Old Maid has its own kind.
OLD_MAID_KIND = PICTURE_NAMES.index("OM")
KINDS = OLD_MAID_KIND + 1

# One of every rank, and the Old Maid. Two players can hold more pictures, but a fan has no more.
MAX_HAND = 14
RAISE_NONE = MAX_HAND
ACTION_NAMES = (*(f"position {position}" for position in range(MAX_HAND)), "raise none")

PHASE_NAMES = ("raise", "take", "over")
RAISING, TAKING, OVER = range(len(PHASE_NAMES))
NONE = -1

# Counts of each seat's play with raised cards. Only the taker knows the private ones.
PUBLIC_COUNTS = {
    "offers": "fans that a player offered",
    "raised": "offers in which a player raised a card",
    "raised_taken": "times that a player's raised card was taken",
    "raised_paired": "times that a player's raised card was taken and made a pair",
    "tempted": "times that a player chose between a raised card and others",
    "grabbed": "times that a player chose the raised card over others",
}
PRIVATE_COUNTS = {
    "lured": "times that this seat took a player's raised card and got the Old Maid",
    "spared": "times that this seat took a player's raised card and did not get the Old Maid",
    "tricked": "times that this seat passed over a player's raised card and got the Old Maid",
}

TABLE = table_dtype(
    MAX_PLAYERS,
    CARDS,
    [
        # The rules in force.
        ("picture_deck", np.bool_),
        ("any_queen", np.bool_),
        ("tease", np.bool_),
        # The cards. Pairs go down at once, so no hand holds a card twice.
        ("hands", np.int64, (MAX_PLAYERS,)),  # As bit sets.
        ("pairs", np.int8, (KINDS,)),
        ("cards_left", np.int64),
        ("fan", np.int8, (MAX_HAND,)),
        # The state of play.
        ("phase", np.int64),
        ("offerer", np.int64),
        ("taker", np.int64),
        ("raised_position", np.int64),
        # What the players remember: see memory.py.
        *((name, np.int8, (MAX_PLAYERS,)) for name in PUBLIC_COUNTS),
        *((name, np.int8, (MAX_PLAYERS, MAX_PLAYERS)) for name in PRIVATE_COUNTS),
        *((name, np.int8, (MAX_PLAYERS,)) for name in ("gave", "took")),
        ("maid_odds", np.float32, (MAX_PLAYERS, MAX_PLAYERS)),
    ],
)


def set_rules(table: Struct, options: OldMaidOptions) -> None:
    table.picture_deck = options.deck == "picture"
    table.any_queen = options.any_queen
    table.tease = options.tease


@compiled
def copies_in_deck(card: int, picture_deck: bool) -> int:
    if not picture_deck:
        return 0 if card == QUEEN_OF_CLUBS else 1
    return 2 if card < PICTURES else 1 if card == OLD_MAID_KIND else 0


def deck(options: OldMaidOptions) -> list[int]:
    pictures = options.deck == "picture"
    return [card for card in range(CARDS) for _ in range(copies_in_deck(card, pictures))]


def card_names(options: OldMaidOptions) -> tuple[str, ...]:
    return PICTURE_NAMES if options.deck == "picture" else STANDARD_NAMES


@compiled
def kind_of(table: Struct, card: int) -> int:
    if table.picture_deck:
        return card
    return OLD_MAID_KIND if card == QUEEN_OF_SPADES and not table.any_queen else rank_of(card)


@compiled
def raisable(hand: int) -> int:
    """The cards that can be raised: all, or the last of a very big hand, the Old Maid included."""
    while bitset.size(hand) > MAX_HAND:
        hand = bitset.without_lowest(hand)
    return hand


@compiled
def cards_in_fan(table: Struct) -> int:
    return min(bitset.size(table.hands[table.offerer]), MAX_HAND)
