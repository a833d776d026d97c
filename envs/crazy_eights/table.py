"""The cards, moves and phases of Crazy Eights, and the struct that holds a whole table."""

import numpy as np

from cardnight.envs.cards import EIGHT, RANKS, STANDARD_NAMES, SUIT_NAMES, SUITS, cards_of_rank
from cardnight.envs.compiled.compiling import Struct, compiled
from cardnight.envs.crazy_eights.options import (
    MAX_PLAYERS,
    SEVEN_RULES,
    SPECIAL_RULES,
    CrazyEightsOptions,
)
from cardnight.envs.engine.episode import table_dtype

CARD_NAMES = (*STANDARD_NAMES, "JK")
CARDS = len(CARD_NAMES)
JOKER = CARD_NAMES.index("JK")
JOKER_RANK = RANKS
JOKERS_PER_DECK = 2
MAX_DECK = 2 * (len(STANDARD_NAMES) + JOKERS_PER_DECK)
ALL_CARDS = (1 << CARDS) - 1
EIGHTS = cards_of_rank(EIGHT)
WILD_CARDS = EIGHTS | 1 << JOKER

_RANK_POINTS = (1, 2, 3, 4, 5, 6, 7, 50, 9, 10, 10, 10, 10)
POINTS = np.array([*_RANK_POINTS * SUITS, 50])

# Playing a card is the action with that card's number.
ACTION_NAMES = (*CARD_NAMES, *SUIT_NAMES, "draw", "pass", "call", "catch")
NAME_SUIT, DRAW, PASS, CALL, CATCH = (
    ACTION_NAMES.index(name) for name in ("clubs", "draw", "pass", "call", "catch")
)
SUIT_CHOICES = ((1 << SUITS) - 1) << NAME_SUIT

PHASE_NAMES = (
    "turn",
    "drawn",
    "name_suit",
    "play_again",
    "two_penalty",
    "joker_penalty",
    "joker_suit",
    "last_card",
    "catch",
    "over",
)
(
    TURN,
    DRAWN,
    EIGHT_SUIT,
    PLAY_AGAIN,
    TWO_PENALTY,
    JOKER_PENALTY,
    JOKER_SUIT,
    LAST_CARD,
    CATCHING,
    OVER,
) = range(len(PHASE_NAMES))

LEFT = 1
# The rules that the observation shows. Stored weights depend on this exact list.
SWITCHES = (*SEVEN_RULES, "until_playable", "free_draw", "pays_points")

TABLE = table_dtype(
    MAX_PLAYERS,
    MAX_DECK,
    [
        # The rules in force.
        *((name, np.bool_) for name in dict.fromkeys([*SWITCHES, *SPECIAL_RULES])),
        ("decks", np.int64),
        ("deal_size", np.int64),
        ("target", np.int32),  # 0 for a single round.
        # The cards.
        ("hands", np.int8, (MAX_PLAYERS, CARDS)),  # Copies held of each card.
        ("holds", np.int64, (MAX_PLAYERS,)),  # The same as bit sets.
        ("hand_sizes", np.int8, (MAX_PLAYERS,)),
        ("stock_size", np.int64),
        ("pile", np.int8, (MAX_DECK,)),  # The discards in order, the top card last.
        ("pile_size", np.int64),
        ("discards", np.int8, (CARDS,)),  # Copies of each card in the pile.
        # The state of play.
        ("phase", np.int64),
        ("player", np.int64),  # Whose turn it is. It differs from `seat` while others may catch.
        ("dealer", np.int64),
        ("direction", np.int64),
        ("suit", np.int64),
        ("penalty", np.int64),
        ("drawn", np.int64),
        # What an attentive player remembers: see memory.py.
        ("held_at_turn", np.int8),  # The size of `player`'s hand before drawing.
        ("in_hands", np.int8, (CARDS,)),
        ("lacks_rank", np.int8, (MAX_PLAYERS, RANKS)),
        *(
            (name, np.int8, (MAX_PLAYERS, SUITS))
            for name in ("lacks_suit", "drew_on", "named", "played", "left_suit")
        ),
    ],
)


def set_rules(table: Struct, options: CrazyEightsOptions) -> None:
    for rule in options.special:
        table[rule] = True
    table.until_playable = options.draw == "until_playable"
    table.free_draw = options.free_draw
    table.pays_points = options.reward == "points"
    table.decks = options.decks
    table.deal_size = options.hand_size
    table.target = options.points_to_win


@compiled
def copies_in_deck(card: int, decks: int, jokers: bool) -> int:
    return decks * JOKERS_PER_DECK * jokers if card == JOKER else decks


def deck(options: CrazyEightsOptions) -> list[int]:
    jokers = "jokers" in options.special
    copies = [copies_in_deck(card, options.decks, jokers) for card in range(CARDS)]
    return [card for card in range(CARDS) for _ in range(copies[card])]


@compiled
def rank_or_joker(card: int) -> int:
    return JOKER_RANK if card == JOKER else card % RANKS


@compiled
def top_card(table: Struct) -> int:
    return int(table.pile[table.pile_size - 1])
