"""What a person types in the terminal, read as a move."""

import re
from typing import NamedTuple

from cardnight.envs.cards import SUIT_LETTERS, SUIT_NAMES
from cardnight.errors import InputError
from cardnight.table.presenter import Shown
from cardnight.table.words import CARD_WORDS, the

SUIT_SIGNS = dict(zip(SUIT_LETTERS, "♣♦♥♠", strict=True))
_SIGNS_AS_LETTERS = str.maketrans("♣♦♥♠♧♢♡♤", "cdhs" * 2, "\ufe0e\ufe0f!")
_CALL = re.compile(r"\s*\b(last card|last|call)\b")
_CARDS = {
    **{name.lower(): name for name in CARD_WORDS},
    **{f"10{name[1].lower()}": name for name in CARD_WORDS if name[0] == "T"},
    **{words.lower(): name for name, words in CARD_WORDS.items()},
}
_SUITS = {word: name for name in SUIT_NAMES for word in (name, name[:-1], name[0])}
_WORDS = {
    **_SUITS,
    **dict.fromkeys(("draw", "take", "d"), "draw"),
    **dict.fromkeys(("pass", "p"), "pass"),
    **dict.fromkeys(("catch", "caught", "caught you"), "catch"),
}


class Typed(NamedTuple):
    move: str
    calling: bool = False
    suit: str | None = None  # To be named after an eight.


def read_move(line: str, view: Shown) -> Typed:
    """The move that the line names. Whether the rules allow it is for the game to say."""
    text = " ".join(line.translate(_SIGNS_AS_LETTERS).lower().split())
    choices = view["choices"]
    if view["game"] == "old-maid":
        return Typed(_from_menu(text, choices) or _card_to_raise(line, text, choices))
    text, calls = _CALL.subn("", text)
    text, calling = text.strip().removeprefix("play "), calls > 0
    if calling and not text:
        return Typed("call")
    words = _WORDS | _SUITS if any("suit" in choice for choice in choices) else _WORDS
    if move := _from_menu(text, choices) or _CARDS.get(text) or words.get(text):
        return Typed(_known(move, line), calling)
    card, _, suit = text.rpartition(" ")
    if _CARDS.get(card, "").startswith("8") and suit in _SUITS:
        return Typed(_CARDS[card], calling, _SUITS[suit])
    raise _not_understood(line)


def _known(move: str, line: str) -> str:
    if move == "OM" or move.startswith("P"):  # A picture card.
        raise _not_understood(line)
    return move


def _from_menu(text: str, choices: list[Shown]) -> str | None:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        return None
    if not 1 <= int(text) <= len(choices):
        raise InputError(f"The menu has no number {text}.")
    return str(choices[int(text) - 1]["move"])


def _card_to_raise(line: str, text: str, choices: list[Shown]) -> str:
    text = text.removeprefix("raise ")
    if "position" in choices[0]:
        raise InputError(f"Type the number of a card in the fan, from 1 to {len(choices)}.")
    if text in ("none", "no", "pass"):
        return "raise none"
    if text not in _CARDS:
        raise _not_understood(line)
    for choice in choices:
        if choice.get("card") == _CARDS[text]:
            return str(choice["move"])
    raise InputError(f"You do not hold {the(_CARDS[text])}.")


def _not_understood(line: str) -> InputError:
    return InputError(f"{line.strip()[:40]!r} is not a move. Type a menu number, or help.")
