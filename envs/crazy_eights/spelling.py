"""Reads ranks, cards and powers as people type them, and gives each its one plain form."""

import re
from collections.abc import Iterable, Mapping

from cardnight.envs.cards import RANK_LETTERS, STANDARD_NAMES
from cardnight.envs.engine.options import FrozenDict
from cardnight.envs.language.parser import TYPED_CARDS, TYPED_RANKS, plain_words
from cardnight.errors import InputError
from cardnight.validation import meant, plain_name, whole_number

POWER_NAMES = ("none", "skip", "reverse", "again", "draw")
MOST_TO_DRAW = 9

_ORDER = [*RANK_LETTERS, *STANDARD_NAMES]  # Ranks first, so that a card's entry lies over them.
_SEPARATORS = r"[\s,;]+"
_MOST_CHARACTERS = 2000


def _typed(name: str, value: object) -> str:
    if isinstance(value, bool) or len(text := str(value).strip()) > _MOST_CHARACTERS:
        raise InputError(f"{name} cannot be {str(value)[:20]!r}")
    return text


def _rank(text: str) -> str | None:
    """A rank's letter, from such as "q", "10", "jacks" or "2's"."""
    return TYPED_RANKS.get(re.sub("['\u2019]s$", "", text.lower()))


def read_rank(name: str, value: object) -> str:
    if rank := _rank(_typed(name, value)):
        return rank
    raise InputError(f"{name} must be one of the ranks {' '.join(RANK_LETTERS)}, not {value!r}")


def read_ranks(name: str, value: object) -> str:
    """Ranks' letters in the usual order, from a list or from text such as "78910JQKA"."""
    is_list = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    words = [*value] if is_list else re.split(_SEPARATORS, _typed(name, value))  # type: ignore[misc]
    ranks = []
    for word in (_typed(name, each) for each in words):
        letters = [word] if _rank(word) else re.findall("10|.", word)
        ranks += [read_rank(f"each of {name}", letter) for letter in letters]
    if twice := [rank for rank in RANK_LETTERS if ranks.count(rank) > 1]:
        raise InputError(f"{name} has {twice[0]} more than once")
    if len(ranks) < 2:
        raise InputError(f"{name} must have at least two ranks, not {value!r}")
    return "".join(sorted(ranks, key=RANK_LETTERS.index))


def read_powers(name: str, value: object) -> FrozenDict:
    """Powers by rank or card, from a mapping or from text such as "Q=skip QS=draw5"."""
    powers: dict[str, str] = {}
    for key, given in value.items() if isinstance(value, Mapping) else _pairs(name, value):
        cards, power = _rank_or_card(name, key), _power(f"the power of {key}", given)
        if powers.setdefault(cards, power) != power:
            raise InputError(f"{name} gives {cards} two powers: {powers[cards]} and {power}")
    return FrozenDict(sorted(powers.items(), key=lambda entry: _ORDER.index(entry[0])))


def _pairs(name: str, value: object) -> Iterable[tuple[str, str]]:
    text = "" if value is None else _typed(name, value)
    before, *parts = re.split(r"[\s,;]*([^\s,;=:]+)\s*[=:]\s*", text)
    if before and (parts or before.lower() != "none"):
        raise InputError(
            f"{name} must give each rank or card a power, as in Q=skip or "
            f"{{'Q': 'skip', 'QS': 'draw 5'}}, not {value!r}"
        )
    return zip(parts[::2], parts[1::2], strict=True)


def _rank_or_card(name: str, key: object) -> str:
    text = _typed(name, key)
    cards = _rank(text) or TYPED_CARDS.get(plain_words(text))
    if text.endswith("s") and _rank(text[:-1]) and not _rank(text):
        raise InputError(
            f"in {name}, {text} can be read in two ways: write {text[:-1].upper()} for every card "
            f"of that rank, or {text.upper()} for the spade alone"
        )
    if cards == "JK":
        raise InputError(f"{name} cannot name the joker, because a wild card has no power")
    if cards not in _ORDER:
        raise InputError(f"{name} must name a rank such as Q or a card such as QS, not {key!r}")
    return str(cards)


def _power(name: str, value: object) -> str:
    text = plain_name(re.sub("[,;]", "", _typed(name, value)))
    if number := re.fullmatch(r"draw(-?\d{1,9})", text):
        return f"draw {whole_number(f'the draw in {name}', int(number[1]), 1, MOST_TO_DRAW)}"
    if (power := meant(text, POWER_NAMES)) and power != "draw":
        return power
    raise InputError(
        f"{name} must be skip, reverse, again, none, or draw N with N from 1 to {MOST_TO_DRAW}, "
        f"not {value!r}"
    )
