"""A game's words for its rules, for the table as one seat sees it, and for the moves."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.language.parser import Choices, Typed

HOW_TO_PLAY = "How to play"


class RuleLine(str):
    """One rule in words, with the heading that it goes under and any cards that illustrate it."""

    heading: str
    cards: Sequence[str]

    def __new__(cls, heading: str, text: str, cards: Sequence[str] = ()) -> Self:
        line = super().__new__(cls, text)
        line.heading, line.cards = heading, cards
        return line


class Wording(ABC):
    """The sentences that both the card table and `text` use. They never reveal a hidden card."""

    how_to_play: ClassVar[tuple[str, ...]]  # What holds under any options.

    def __init__(self, options: Any, table: Struct) -> None:
        self.options, self.table = options, table

    @abstractmethod
    def rules_in_force(self) -> list[RuleLine]:
        """A line for each rule beyond `how_to_play`."""

    @abstractmethod
    def facts(self, view: Struct, name_of: Callable[[int], str]) -> list[str]:
        """A line for each thing that the observer sees. `name_of` gives a place's name."""

    @staticmethod
    @abstractmethod
    def data(view: Struct, options: Any) -> dict[str, Any]:
        """The same facts as `facts` gives, ready for JSON."""

    @abstractmethod
    def prompt(self, name_of: Callable[[int], str]) -> str:
        """What the seat to act is asked to do."""

    @abstractmethod
    def choice(self, action: int) -> dict[str, Any]:
        """A legal move's `label`, with its `card` in the hand or its `position` in the fan."""

    @staticmethod
    @abstractmethod
    def read_move(text: str, choices: Choices) -> Typed | None:
        """The move that `text` names, if any. `text` has been through `plain_words`."""

    @staticmethod
    def advice(choices: Choices) -> str:
        """The hint to show when what someone typed names no move."""
        return "Type a menu number, or help."

    @staticmethod
    def retold(sentence: str) -> str:
        """An event's sentence, reworded to match the moves' labels."""
        return sentence
