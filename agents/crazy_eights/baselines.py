"""`greedy` and `heuristic`. Published results rest on them, so their play must not change."""

from cardnight.agents.bots import keep_best
from cardnight.envs.cards import RANKS, SUITS, suit_of
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats
from cardnight.envs.compiled.compiling import Struct, compiled
from cardnight.envs.compiled.rng import pick
from cardnight.envs.crazy_eights.deck import deck_in
from cardnight.envs.crazy_eights.table import (
    ALL_CARDS,
    CALL,
    CATCH,
    NAME_SUIT,
    SUIT_CHOICES,
    card_points,
)
from cardnight.envs.crazy_eights.view import as_view

CALL_OR_CATCH = bitset.set_of((CALL, CATCH))


@compiled
def greedy(observation: Floats, legal: int, rng: Array) -> int:
    return pick(rng, greedy_moves(observation, legal, rng))


@compiled
def heuristic(observation: Floats, legal: int, rng: Array) -> int:
    return pick(rng, heuristic_moves(observation, legal, rng))


@compiled
def greedy_moves(observation: Floats, legal: int, _rng: Array) -> int:
    """Play the card worth the most points, and name the suit in which it holds the most points."""
    view, wild = as_view(observation), deck_in(observation).wild
    best, most = bitset.EMPTY, 0.0
    if legal & SUIT_CHOICES:
        for suit in range(SUITS):
            best, most = keep_best(best, most, NAME_SUIT + suit, points_in_suit(view, suit, wild))
    cards = legal & ALL_CARDS
    while cards:
        card = bitset.lowest(cards)
        best, most = keep_best(best, most, card, float(card_points(card, wild)))
        cards = bitset.without_lowest(cards)
    return best & legal or legal & CALL_OR_CATCH or legal


@compiled
def heuristic_moves(observation: Floats, legal: int, _rng: Array) -> int:
    """Play whenever a card fits, wild cards last; play from and name the longest suit."""
    view, wild = as_view(observation), deck_in(observation).wild
    best, longest = bitset.EMPTY, 0.0
    if legal & SUIT_CHOICES:
        for suit in range(SUITS):
            best, longest = keep_best(
                best, longest, NAME_SUIT + suit, suit_length(view, suit, wild)
            )
    cards = legal & ALL_CARDS & ~wild
    while cards:
        card = bitset.lowest(cards)
        best, longest = keep_best(best, longest, card, suit_length(view, suit_of(card), wild))
        cards = bitset.without_lowest(cards)
    return best & legal or legal & wild or legal & CALL_OR_CATCH or legal


@compiled
def suit_length(view: Struct, suit: int, wild: int) -> float:
    """Cards held in a suit, not counting wild ones."""
    length = 0.0
    for rank in range(RANKS):
        length += view.hand[suit * RANKS + rank] * (not bitset.has(wild, rank))
    return length


@compiled
def points_in_suit(view: Struct, suit: int, wild: int) -> float:
    points = 0.0
    for rank in range(RANKS):
        points += (
            view.hand[suit * RANKS + rank] * card_points(rank, wild) * (not bitset.has(wild, rank))
        )
    return points
