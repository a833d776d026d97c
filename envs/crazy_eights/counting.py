"""Card counting: what a seat can work out about the other hands from its observation."""

from typing import NamedTuple

from cardnight.envs.cards import RANKS, SUITS, cards_of_rank, cards_of_suit
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Floats
from cardnight.envs.compiled.compiling import Struct, compiled
from cardnight.envs.crazy_eights.deck import Deck
from cardnight.envs.crazy_eights.table import JOKER, JOKER_RANK, copies_in_deck

NEWEST_CARDS = 6  # A `Guess` has an entry for this many cards. Older cards share the last entry.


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
    once = twice = unseen_once = unseen_twice = held_by_others = bitset.EMPTY
    for card in range(JOKER):  # The joker is apart, so that this loop becomes vector code.
        held, hidden = view.hand[card], view.decks - view.hand[card] - view.discards[card]
        once |= int(held > 0) << card
        twice |= int(held > 1) << card
        unseen_once |= int(hidden > 0) << card
        unseen_twice |= int(hidden > 1) << card
        held_by_others |= int(view.in_hands[card] > held) << card
    held, hidden, joker = view.hand[JOKER], hidden_copies(view, JOKER, deck), bitset.only(JOKER)
    hand = Cards(once | joker * (held > 0), twice | joker * (held > 1))
    unseen = Cards(
        unseen_once & deck.cards | joker * (hidden > 0),
        unseen_twice & deck.cards | joker * (hidden > 1),
    )
    held_by_others |= joker * (view.in_hands[JOKER] > held)
    players = max(int(view.players), 2)
    step = 1 if view.direction >= 0 else players - 1
    second = previous = following = _guess(view, step, unseen, held_by_others, deck.wild)
    if players > 2:
        second = previous = _guess(view, 2 * step % players, unseen, held_by_others, deck.wild)
    if players > 3:
        previous = _guess(view, players - step, unseen, held_by_others, deck.wild)
    suit = marked(view.suit)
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
    for index in range(len(one_hot)):
        if one_hot[index]:
            return index
    return 0


@compiled
def top_of(view: Struct) -> int:
    rank = marked(view.top_rank)
    return JOKER if rank == JOKER_RANK else marked(view.top_suit) * RANKS + rank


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
    ranks = bitset.EMPTY
    for rank in range(RANKS):
        ranks |= int(view.lacks_rank[place, rank] > older) << rank
    cards = ranks * cards_of_rank(0) | bitset.only(JOKER) * (ranks & wild != 0)
    for suit in range(SUITS):
        cards |= cards_of_suit(suit) * (view.lacks_suit[place, suit] > older)
    return cards


@compiled
def unlikely(view: Struct, place: int, older: int, wild: int) -> int:
    """Like `ruled_out`, but only unlikely: the cards of suits that the holder drew or passed on."""
    cards = bitset.EMPTY
    for suit in range(SUITS):
        cards |= cards_of_suit(suit) * (view.drew_on[place, suit] > older)
    return cards & ~wild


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
    if older < 0:
        return bitset.EMPTY
    possible = unseen.once & ~ruled_out(view, place, older, wild)
    likely = possible & ~unlikely(view, place, older, wild) or possible
    same_age = held_by_others if older < from_before else ~held_by_others | unseen.twice
    return likely & same_age or likely


@compiled
def chance_of_none(guess: Guess, wanted: int) -> float:
    """The chance that the hand holds none of the `wanted` cards."""
    chance = 1.0
    for age in range(guess.size):
        may_be = guess.may_be[min(age, NEWEST_CARDS - 1)]
        hits, older = how_many(guess.unseen, may_be & wanted), guess.size - 1 - age
        chance *= 1 - hits / max(how_many(guess.unseen, may_be) - older, hits, 1)
    return chance


@compiled
def expected(guess: Guess, wanted: int) -> float:
    """How many of the `wanted` cards the hand holds, on average."""
    total = 0.0
    for age in range(guess.size):
        may_be = guess.may_be[min(age, NEWEST_CARDS - 1)]
        total += how_many(guess.unseen, may_be & wanted) / max(how_many(guess.unseen, may_be), 1)
    return total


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
def safe_replies(victim: Guess, hand: Cards, fitting: int, wild: int) -> float:
    """The share of the `victim`'s likely plain replies on which `hand` could then play."""
    replies = fitting & ~wild
    return expected(victim, replies & answerable(hand, wild)) / max(expected(victim, replies), 0.01)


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
