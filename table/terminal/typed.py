"""What a person types in the terminal, read as a move."""

from cardnight.envs.cards import SUIT_LETTERS
from cardnight.envs.games import GAMES
from cardnight.errors import InputError
from cardnight.table.games import PRESENTERS
from cardnight.table.games.console import Typed
from cardnight.table.games.presenter import Shown

SUIT_SIGNS = dict(zip(SUIT_LETTERS, "♣♦♥♠", strict=True))
_SIGNS_AS_LETTERS = str.maketrans("♣♦♥♠♧♢♡♤", "cdhs" * 2, "\ufe0e\ufe0f!")


def read_move(line: str, view: Shown) -> Typed:
    """The move that the line names. Whether the rules allow it is for the game to say."""
    text = " ".join(line.translate(_SIGNS_AS_LETTERS).lower().split())
    if typed := PRESENTERS[GAMES[view["game"]]].read_move(text, view["choices"]):
        return typed
    raise InputError(f"{line.strip()[:40]!r} is not a move. Type a menu number, or help.")
