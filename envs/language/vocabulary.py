"""Cards and counts in words."""

from collections.abc import Collection

from cardnight.envs.cards import PICTURE_NAMES, RANK_LETTERS, SUIT_LETTERS, SUIT_NAMES

PICTURES = (
    *("sun", "moon", "star", "apple", "strawberry", "ice cream", "fish", "butterfly", "snail"),
    *("ladybird", "flower", "tree", "house", "boat", "car", "rocket", "balloon", "umbrella"),
    "Old Maid",
)
_RANK_WORDS = {"A": "ace", "T": "10", "J": "jack", "Q": "queen", "K": "king"}
SUIT_WORDS = dict(zip(SUIT_LETTERS, SUIT_NAMES, strict=True))
RANK_WORDS = {letter: _RANK_WORDS.get(letter, letter) for letter in RANK_LETTERS}
CARD_WORDS = {
    **{
        rank + suit: f"{RANK_WORDS[rank]} of {SUIT_WORDS[suit]}"
        for suit in SUIT_WORDS
        for rank in RANK_WORDS
    },
    "JK": "joker",
    **dict(zip(PICTURE_NAMES, PICTURES, strict=True)),
}


def the(card: str) -> str:
    return f"the {CARD_WORDS[card]}"


def a_card_of(rank: str) -> str:
    return f"{'an' if rank in 'A8' else 'a'} {RANK_WORDS[rank]}"


def any_of(cards: Collection[str], deck: Collection[str]) -> str:
    """Some playing cards of a `deck`, by rank where possible: "a 2 or the queen of spades"."""
    parts = []
    for rank in RANK_LETTERS:
        among = [card for card in cards if card[0] == rank]
        others = [card for card in deck if card[0] == rank and card not in cards]
        if among and not others:
            parts.append(a_card_of(rank))
        elif len(among) > len(others):
            parts.append(f"{a_card_of(rank)} other than {the(others[0])}")
        else:
            parts += map(the, among)
    return listed(parts, "or")


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}" if count == 1 else f"{count} {thing}s"


def listed(things: list[str], last_joint: str = "and") -> str:
    return f"{', '.join(things[:-1])} {last_joint} {things[-1]}" if things[1:] else things[0]
