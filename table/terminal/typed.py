"""What a person types in the terminal, read as a move."""

from cardnight.envs.cards import SUIT_LETTERS
from cardnight.envs.games import GAMES
from cardnight.envs.language.parser import Typed
from cardnight.envs.language.replies import read
from cardnight.errors import InputError
from cardnight.table.presenters.presenter import Shown

SUIT_SIGNS = dict(zip(SUIT_LETTERS, "♣♦♥♠", strict=True))


def unquoted(name: str) -> str:
    """A file's name, without the quotes that a shell would have needed."""
    return name[1:-1] if name[:1] + name[1:][-1:] in ('""', "''", "“”") else name


def read_move(line: str, view: Shown) -> Typed:
    """The move that the line names. Whether the rules allow it is for the game to say."""
    wording, choices = GAMES[view["game"]].wording, view["choices"]
    if typed := read(line, choices, wording.read_move):
        return typed
    raise InputError(f"{line.strip()[:40]!r} is not a move. {wording.advice(choices)}")
