"""The options of Old Maid."""

from dataclasses import dataclass
from typing import TypedDict

from cardnight.envs.engine.options import Need, Options, option

MAX_PLAYERS = 12


@dataclass(frozen=True)
class OldMaidOptions(Options):
    players: int = option(4, int, "seats at the table", low=3, high=MAX_PLAYERS)
    deck: str = option(
        "standard", str, "playing cards, or a children's deck", choices=("standard", "picture")
    )
    any_queen: bool = option(
        False,
        bool,
        "any two queens pair, and the odd queen loses",
        needs=Need("deck", "standard", "the standard deck: the picture deck has no queens"),
    )
    tease: bool = option(False, bool, "push one card up out of the fan before each offer")

    @property
    def par(self) -> float:
        return 1 - 1 / self.players  # A win is a game not lost.

    @property
    def pure_chance(self) -> bool:
        return not self.tease


class Keywords(TypedDict, total=False):
    """Repeats the options as keywords, since editors and type checkers cannot read the fields."""

    players: int
    deck: str
    any_queen: bool
    tease: bool
    max_steps: int
