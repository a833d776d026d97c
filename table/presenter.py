"""What a game gives the table: its words and its picture. The rules stay in `envs`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from cardnight.envs.compiling import Record
from cardnight.envs.game import Rules
from cardnight.table.words import Onlooker

# The whole table as `describe()` gives it, hidden cards included. It never leaves the server.
State = dict[str, Any]
# Data that is fit for one onlooker's eyes, and ready for JSON.
Shown = dict[str, Any]
# A seat's number, or "stock", "pile", "fan" or "pairs".
Place = int | str


def event(kind: str, seat: int | None, text: str = "", **details: Any) -> Shown:
    """Something that happened. `text` goes in the log, and `says` in a speech bubble."""
    return {"kind": kind, "seat": seat, "text": text, **details}


def moving(cards: Sequence[str | None], source: Place, target: Place) -> Shown:
    """Cards on their way across the table. One that is face down is `None`."""
    return {"cards": list(cards), "source": source, "target": target}


class Presenter(ABC):
    """Turns whole tables into what one onlooker may see and read."""

    how_to_play: ClassVar[tuple[str, ...]]
    # The options that the start screen offers, and friendly names for them and their choices.
    titles: ClassVar[Mapping[str, str]]

    def __init__(self, rules: Rules, table: Record) -> None:
        self.rules = rules
        self.table = table

    def as_round_ended(self, before: State, action: int, after: State) -> State:
        """The table after a move, leaving out any new deal."""
        return after

    @abstractmethod
    def rules_in_force(self) -> list[str]:
        """A line for each rule beyond `how_to_play`."""

    @abstractmethod
    def whose_turn(self, state: State) -> int: ...

    @abstractmethod
    def middle(self, state: State, eyes: Onlooker) -> Shown:
        """What lies between the players."""

    @abstractmethod
    def prompt(self, state: State, eyes: Onlooker) -> str:
        """What the table is waiting for."""

    @abstractmethod
    def choice(self, state: State, action: int) -> Shown:
        """A legal move's `label`, with its `card` in the hand or its `position` in the fan."""

    @abstractmethod
    def refusal(self, state: State, action: int) -> str:
        """Why the seat to act may not make this move."""

    @abstractmethod
    def dealing(self, state: State, eyes: Onlooker) -> list[Shown]:
        """The events of a deal."""

    @abstractmethod
    def events(self, before: State, action: int, after: State, eyes: Onlooker) -> list[Shown]:
        """The events of a move."""

    @abstractmethod
    def result(self, state: State, eyes: Onlooker) -> Shown | None:
        """A finished round's `headline`, `detail` and `winners`, or `None` if it was cut off."""
