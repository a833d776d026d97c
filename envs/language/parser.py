"""The names of cards and moves, as people and language models spell them."""

import re
from collections.abc import Mapping, Sequence
from itertools import filterfalse, product
from typing import Any, NamedTuple

from cardnight.envs.language.vocabulary import CARD_WORDS, RANK_WORDS
from cardnight.errors import InputError
from cardnight.validation import NUMBER_WORDS

Choices = Sequence[Mapping[str, Any]]  # The legal moves in order, each with its `move` and `label`.

_SIGNS_AS_LETTERS = str.maketrans("♣♦♥♠♧♢♡♤’", "cdhs" * 2 + "'", "\ufe0e\ufe0f")  # noqa: RUF001
_WORD = re.compile(r"-?\d\w*|[^\W\d_][\w']*")
_ACE = re.compile(r"\ba(?= of\b| [cdhs]\b)")  # Anywhere else, "a" is an article.
_ARTICLE = re.compile(r"the|an?")
_FILLER = re.compile(
    r"i|i'll|i'd|will|would|choose|want|to|play|name|raise|of|and|my|cards?|move|option|number"
)


class Typed(NamedTuple):
    move: str
    calling: bool = False
    suit: str | None = None  # To be named after a wild card.


def plain_words(line: str) -> str:
    """`line` in lower case, without punctuation, filler words or articles."""
    words = _WORD.findall(_ACE.sub("ace", line.lower().translate(_SIGNS_AS_LETTERS)))
    words = [word for word in words if not _FILLER.fullmatch(word)]
    if words and words[-1].isdigit():  # Keep "the" in "the 7": it is a card, not a menu number.
        return " ".join([*filterfalse(_ARTICLE.fullmatch, words[:-2]), *words[-2:]])
    return " ".join(filterfalse(_ARTICLE.fullmatch, words))


def _spelt(rank: str) -> str:
    return NUMBER_WORDS[int(rank) - 1] if rank.isdigit() else rank


def _spellings(card: str, words: str) -> list[str]:
    rank, is_standard, suit = words.partition(" of ")
    if not is_standard:
        return [card, words]
    ranks, suits = (card[0], rank, _spelt(rank)), (f" of {suit}", card[1], f" {card[1]}")
    return [*map("".join, product(ranks, suits))]


TYPED_RANKS = {
    spelling: rank
    for rank, word in RANK_WORDS.items()
    for spelling in (rank.lower(), word, _spelt(word), f"{_spelt(word)}s".replace("xs", "xes"))
}
TYPED_CARDS = {
    plain_words(spelling): card
    for card, words in CARD_WORDS.items()
    for spelling in _spellings(card, words)
}


def from_menu(text: str, choices: Choices) -> str | None:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        return None
    if not 1 <= int(text) <= len(choices):
        raise InputError(f"The menu has no number {text}.")
    return str(choices[int(text) - 1]["move"])
