"""The decks. A playing card is the number `13 × suit + rank`."""

from cardnight.envs.compiled.compiling import compiled

RANK_LETTERS = "A23456789TJQK"
SUIT_LETTERS = "CDHS"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
RANKS = len(RANK_LETTERS)
SUITS = len(SUIT_LETTERS)
STANDARD_NAMES = tuple(rank + suit for suit in SUIT_LETTERS for rank in RANK_LETTERS)
PICTURE_NAMES = (*(f"P{number}" for number in range(1, 19)), "OM")

QUEEN = RANK_LETTERS.index("Q")

_CLUBS = (1 << RANKS) - 1
_ACES = sum(1 << (RANKS * suit) for suit in range(SUITS))


@compiled
def suit_of(card: int) -> int:
    return card // RANKS


@compiled
def rank_of(card: int) -> int:
    return card % RANKS


@compiled
def cards_of_suit(suit: int) -> int:
    return _CLUBS << (RANKS * suit)


@compiled
def cards_of_rank(rank: int) -> int:
    return _ACES << rank
