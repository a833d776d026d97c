"""How the table speaks of cards and players, and what each onlooker may see."""

from dataclasses import dataclass

from cardnight.envs.cards import RANK_LETTERS, SUIT_LETTERS, SUIT_NAMES
from cardnight.envs.old_maid.table import PICTURE_NAMES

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


@dataclass(frozen=True)
class Onlooker:
    """Whom the table is shown to: the person in seat `me`, or nobody in particular."""

    names: tuple[str, ...]
    me: int | None
    open_hands: bool

    def sees(self, *seats: int) -> bool:
        """Whether they may see what any of these seats holds."""
        return self.open_hands or self.me in seats

    def shown(self, cards: list[str], *holders: int) -> list[str | None]:
        return [card if self.sees(*holders) else None for card in cards]

    def name(self, seat: int) -> str:
        return "you" if seat == self.me else self.names[seat]

    def whose(self, seat: int) -> str:
        return "Your" if seat == self.me else f"{self.names[seat]}'s"

    def does(self, seat: int, verb: str) -> str:
        """The start of a sentence: "You play", or "Fox plays"."""
        if seat == self.me:
            return f"You {verb}"
        plain = f"{verb}es" if verb.endswith(("s", "ch", "o")) else f"{verb}s"
        return f"{self.names[seat]} {({'are': 'is', 'have': 'has'}).get(verb, plain)}"
