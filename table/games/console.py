"""What a game uses to draw its middle in a terminal, and to read a move that is typed there."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cardnight.envs.engine.words import CARD_WORDS
from cardnight.errors import InputError

TYPED_CARDS = {
    **{name.lower(): name for name in CARD_WORDS},
    **{f"10{name[1].lower()}": name for name in CARD_WORDS if name[0] == "T"},
    **{words.lower(): name for name, words in CARD_WORDS.items()},
}


class Span(NamedTuple):
    """Text in one of rich's styles. In the styles "card" and "suit" it is the name of one."""

    text: str
    style: str = ""


class Typed(NamedTuple):
    move: str
    calling: bool = False
    suit: str | None = None  # To be named after an eight.


def from_menu(text: str, choices: Sequence[Mapping[str, Any]]) -> str | None:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        return None
    if not 1 <= int(text) <= len(choices):
        raise InputError(f"The menu has no number {text}.")
    return str(choices[int(text) - 1]["move"])
