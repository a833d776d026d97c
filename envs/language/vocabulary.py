"""Cards and counts in words."""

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


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}" if count == 1 else f"{count} {thing}s"


def listed(things: list[str], last_joint: str = "and") -> str:
    return f"{', '.join(things[:-1])} {last_joint} {things[-1]}" if things[1:] else things[0]
