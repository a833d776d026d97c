"""Parses what a person types, or a language model replies, into the name of a move."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

from cardnight.envs.language.vocabulary import CARD_WORDS, RANK_WORDS, listed
from cardnight.errors import InputError

Choices = Sequence[Mapping[str, Any]]  # The legal moves in order, each with its `move` and `label`.

_SIGNS_AS_LETTERS = str.maketrans("♣♦♥♠♧♢♡♤’", "cdhs" * 2 + "'", "\ufe0e\ufe0f")  # noqa: RUF001
_WORD = re.compile(r"-?\d\w*|[^\W\d_][\w']*")
_ARTICLE = re.compile(r"the|an?")
_FILLER = re.compile(r"i|i'll|i'd|will|would|choose|want|to|play|name|raise|of|and|my|cards?|move")
_SPELT = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DENIAL = re.compile(r"\b(not|never|cannot)\b|n't")
_BY_CHANCE = re.compile(r"-?\d+|\w|a[dhs]|no|last")  # In a sentence, these may be ordinary words.
_SHORTEST_SENTENCE, _LONGEST_NAME = 3, 4  # In words.
MAX_REPLY = 20_000


class Typed(NamedTuple):
    move: str
    calling: bool = False
    suit: str | None = None  # To be named after a wild card.


def plain_words(line: str) -> str:
    """`line` in lower case, without punctuation, filler words or articles."""
    words = _WORD.findall(line.lower().translate(_SIGNS_AS_LETTERS))
    words = [word for word in words if not _FILLER.fullmatch(word)]
    if words and words[-1].isdigit():  # Keep "the" in "the 7": it is a card, not a menu number.
        return " ".join([*filterfalse(_ARTICLE.fullmatch, words[:-2]), *words[-2:]])
    return " ".join(filterfalse(_ARTICLE.fullmatch, words))


def _spelt(rank: str) -> str:
    return _SPELT[int(rank) - 2] if rank.isdigit() else rank


def _spellings(card: str, words: str) -> list[str]:
    rank, is_standard, suit = words.partition(" of ")
    if not is_standard:
        return [card, words]
    return [card, words, f"{_spelt(rank)} {suit}", rank + card[1], f"{rank} {card[1]}"]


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


def read(
    reply: str, choices: Choices, read_move: Callable[[str, Choices], Typed | None]
) -> Typed | None:
    """The move named by the whole reply, else by its last line, else the only move it mentions."""
    if len(reply) > MAX_REPLY:
        raise InputError(f"A move has at most {MAX_REPLY:,} characters.")
    labels: dict[str, Typed] = {}
    for number, choice in enumerate(choices, 1):
        label = plain_words(choice["label"])
        labels |= dict.fromkeys((label, f"{number} {label}"), Typed(choice["move"]))

    def named_by(text: str) -> Typed | None:
        return labels.get(text) or read_move(text, choices)

    last_line = reply.strip().rpartition("\n")[2]
    for part in (reply, last_line, last_line.rpartition(":")[2]):
        if typed := named_by(plain_words(part)):
            return typed
    if len(reply.split()) < _SHORTEST_SENTENCE or _DENIAL.search(plain_words(reply)):
        return None
    mentioned = _mentions(plain_words(reply).split(), named_by)
    if len(mentioned) > 1:
        raise InputError(f"That could mean {listed([*mentioned][:4], 'or')}. Name one move.")
    return next(iter(mentioned.values()), None)


def _mentions(words: list[str], named_by: Callable[[str], Typed | None]) -> dict[str, Typed]:
    found, start = {}, 0
    while start < len(words):
        for end in range(min(start + _LONGEST_NAME, len(words)), start, -1):
            text = " ".join(words[start:end])
            if not _BY_CHANCE.fullmatch(text) and (typed := named_by(text)):
                found[typed.move] = typed
                break
        start = end
    return found
