"""Card counting: what a seat can work out about the other hands from its observation."""

from typing import NamedTuple

import numpy as np

from cardnight.envs.cards import RANKS, SUITS, cards_of_rank, cards_of_suit
from cardnight.envs.compiled import bitset, blocks
from cardnight.envs.compiled.arrays import Floats
from cardnight.envs.compiled.compiling import Struct, compiled
from cardnight.envs.crazy_eights.deck import Deck
from cardnight.envs.crazy_eights.table import CARDS, JOKER, JOKER_RANK, copies_in_deck

_TOP_RANKS = JOKER_RANK + 1
# The cards of each bit set of suits.
_CARDS_OF_SUITS = np.array(
    [sum(map(cards_of_suit, bitset.members_of(suits))) for suits in range(1 << SUITS)]
)


class Cards(NamedTuple):
    """A multiset as bit sets: cards with one copy or more, and with two. Ignores a third joker."""

    once: int
    twice: int


class Guess(NamedTuple):
    """Another player's hand. `may_be` has a bit set of candidates for each card, newest first."""

    place: int
    size: int
    unseen: Cards
    may_be: tuple[int, int, int, int, int, int]


class Count(NamedTuple):
    """All that a seat can infer. `next`, `second` and `previous` follow the direction of play."""

    hand: Cards
    unseen: Cards
    top: int
    suit: int
    next: Guess
    second: Guess
    previous: Guess
    deck: Deck


@compiled
def count_cards(view: Struct, deck: Deck) -> Count:
    hand = Cards(blocks.above(view.hand, 0, CARDS), blocks.above(view.hand, 1, CARDS))
    pile = Cards(blocks.above(view.discards, 0, CARDS), blocks.above(view.discards, 1, CARDS))
    seen = Cards(hand.once | pile.once, hand.twice | pile.twice | hand.once & pile.once)
    jokers, joker = hidden_copies(view, JOKER, deck), bitset.only(JOKER)
    cards, two_decks = deck.cards & ~joker, view.decks > 1
    unseen = Cards(
        cards & ~(seen.twice if two_decks else seen.once) | joker * (jokers > 0),
        cards & ~seen.once * two_decks | joker * (jokers > 1),
    )
    held_by_others = (
        blocks.above(view.in_hands, 0, JOKER) & ~hand.once
        | blocks.above(view.in_hands, 1, JOKER) & ~hand.twice
        | joker * (view.in_hands[JOKER] > view.hand[JOKER])
    )
    players = max(int(view.players), 2)
    step = 1 if view.direction >= 0 else players - 1
    second = previous = following = _guess(view, step, unseen, held_by_others, deck.wild)
    if players > 2:
        second = previous = _guess(view, 2 * step % players, unseen, held_by_others, deck.wild)
    if players > 3:
        previous = _guess(view, players - step, unseen, held_by_others, deck.wild)
    suit = first(blocks.above(view.suit, 0, SUITS))
    return Count(hand, unseen, top_of(view), suit, following, second, previous, deck)


@compiled
def hidden_copies(view: Struct, card: int, deck: Deck) -> int:
    """Copies of a card in the stock or in other hands."""
    return copies_of(view, card, deck) - int(view.hand[card]) - int(view.discards[card])


@compiled
def copies_of(view: Struct, card: int, deck: Deck) -> int:
    return copies_in_deck(card, int(view.decks), view.jokers > 0) * bitset.has(deck.cards, card)


@compiled
def marked(one_hot: Floats) -> int:
    return first(bitset.marked(one_hot))


@compiled
def first(items: int) -> int:
    """The lowest member of a bit set, or 0 if it is empty."""
    return bitset.lowest(items) % 64


@compiled
def top_of(view: Struct) -> int:
    rank, suit = (
        first(blocks.above(view.top_rank, 0, _TOP_RANKS)),
        first(blocks.above(view.top_suit, 0, SUITS)),
    )
    return JOKER if rank == JOKER_RANK else suit * RANKS + rank


@compiled
def how_many(cards: Cards, among: int) -> int:
    return bitset.size(cards.once & among) + bitset.size(cards.twice & among)


@compiled
def without(cards: Cards, card: int) -> Cards:
    gone = bitset.only(card)
    if cards.twice & gone:
        return Cards(cards.once, cards.twice & ~gone)
    return Cards(cards.once & ~gone, cards.twice)


@compiled
def plain_cards_of(suit: int, wild: int) -> int:
    return cards_of_suit(suit) & ~wild


@compiled
def ranks_among(cards: int, wild: int) -> int:
    """Every plain (not wild) card that shares a rank with one of `cards`."""
    cards &= ~wild
    ranks = bitset.EMPTY
    for suit in range(SUITS):
        ranks |= (cards & cards_of_suit(suit)) >> (suit * RANKS)
    return ranks * cards_of_rank(0)


@compiled
def ruled_out(view: Struct, place: int, older: int, wild: int) -> int:
    """What a card in the hand at `place` cannot be, if `older` cards have been there longer."""
    ranks = blocks.above(view.lacks_rank[place], older, RANKS)
    cards = ranks * cards_of_rank(0) | bitset.only(JOKER) * (ranks & wild != 0)
    return cards | int(_CARDS_OF_SUITS[blocks.above(view.lacks_suit[place], older, SUITS)])


@compiled
def unlikely(view: Struct, place: int, older: int, wild: int) -> int:
    """Like `ruled_out`, but only unlikely: the cards of suits that the holder drew or passed on."""
    return int(_CARDS_OF_SUITS[blocks.above(view.drew_on[place], older, SUITS)]) & ~wild


@compiled
def _guess(view: Struct, place: int, unseen: Cards, held_by_others: int, wild: int) -> Guess:
    size = int(view.hand_sizes[place])
    # The cards that were in the hands when the stock ran out are the oldest ones there.
    from_before = 0
    if held_by_others:
        in_other_hands = max(view.hand_sizes.sum() - view.hand_sizes[0], 1)
        from_before = round(size * bitset.size(held_by_others) / in_other_hands)
    known = (view, place, unseen, held_by_others, from_before, wild)
    may_be = (
        _may_be(size - 1, *known),
        _may_be(size - 2, *known),
        _may_be(size - 3, *known),
        _may_be(size - 4, *known),
        _may_be(size - 5, *known),
        _may_be(size - 6, *known),
    )
    return Guess(place, size, unseen, may_be)


@compiled
def _may_be(
    older: int,
    view: Struct,
    place: int,
    unseen: Cards,
    held_by_others: int,
    from_before: int,
    wild: int,
) -> int:
    possible = unseen.once * (older >= 0) & ~ruled_out(view, place, older, wild)
    likely = possible & ~unlikely(view, place, older, wild) or possible
    same_age = held_by_others if older < from_before else ~held_by_others | unseen.twice
    return likely & same_age or likely


@compiled
def odds_of(guess: Guess, wanted: tuple[int, ...]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """`chance_of_none` and `expected` for several sets of cards, in the time that one takes."""
    return blocks.odds(guess.may_be, guess.unseen, guess.size, wanted)


@compiled
def chance_of_none(guess: Guess, wanted: int) -> float:
    """The chance that the hand holds none of the `wanted` cards."""
    return odds_of(guess, (wanted,))[0][0]


@compiled
def expected(guess: Guess, wanted: int) -> float:
    """How many of the `wanted` cards the hand holds, on average."""
    return odds_of(guess, (wanted,))[1][0]


@compiled
def liking(view: Struct, guess: Guess, suit: int) -> float:
    """Positive if a player has named or played `suit`, and negative if they switched from it."""
    place = guess.place
    shown = view.named[place, suit] + min(view.played[place, suit], 3) / 6
    return float(shown - view.left_suit[place, suit] / 2)


@compiled
def answerable(hand: Cards, wild: int) -> int:
    """The top cards on which `hand` can play without using a wild card."""
    cards = ranks_among(hand.once, wild)
    for suit in range(SUITS):
        cards |= plain_cards_of(suit, wild) * (hand.once & plain_cards_of(suit, wild) != 0)
    return cards


@compiled
def cover(count: Count, hand: Cards) -> float:
    """The share of the unseen plain cards on which `hand` can play without a wild card."""
    wild = count.deck.wild
    return how_many(count.unseen, answerable(hand, wild)) / max(how_many(count.unseen, ~wild), 1)


@compiled
def longest_suit(hand: Cards, wild: int) -> int:
    longest = 0
    for suit in range(1, SUITS):
        if how_many(hand, plain_cards_of(suit, wild)) > how_many(
            hand, plain_cards_of(longest, wild)
        ):
            longest = suit
    return longest


@compiled
def suits_held(hand: Cards, wild: int) -> int:
    suits = 0
    for suit in range(SUITS):
        suits += hand.once & plain_cards_of(suit, wild) != 0
    return suits


@compiled
def ranks_held(hand: Cards, wild: int) -> int:
    return bitset.size(ranks_among(hand.once, wild)) // SUITS
