"""What the games' determinizers share."""

from abc import ABC, abstractmethod
from typing import ClassVar

from cardnight.envs.compiled.arrays import Array, Floats, Masks
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.known import Known
from cardnight.envs.engine.tables import Tables
from cardnight.errors import InputError


class BaseDeterminizer(ABC):
    """Samples deals of the cards that the observer, who is to act in `seat`, cannot see."""

    game: ClassVar[Game]

    def __init__(
        self, observation: Floats, mask: Masks, rng: Array, beliefs: bool = True, seat: int = 0
    ) -> None:
        known = Known(self.game, {"observation": observation, "action_mask": mask}, seat)
        if why := known.why_no_move():
            raise InputError(f"worlds are sampled for the seat to act. {why}")
        self.known, self.options, self._rng, self._seat = known, known.options, rng, seat
        if known.table.seat != seat or not self._prepare(beliefs):
            raise known.impossible()

    def tables(self, deals: int) -> Tables:
        """A table for each of `deals` sampled deals."""
        tables = Tables(self.game, [self.options], deals)
        if not self._deal(tables.structs):
            raise self.known.impossible()
        return tables

    @abstractmethod
    def _prepare(self, beliefs: bool) -> bool:
        """Set up for dealing. Returns whether the observation's card counts add up."""

    @abstractmethod
    def _deal(self, structs: Array) -> bool:
        """Write a sampled deal into each of `structs`. Returns whether that was possible."""

    def in_hindsight(self, _truth: Array, deals: int) -> Array:
        """Tables on which to measure a move that was made at the table `_truth`."""
        return self.tables(deals).structs

    def won_round(self, structs: Array) -> Array:
        """1 where the observer has won the finished round, or else 0. By default, the game."""
        return self.worth(structs)

    def worth(self, structs: Array) -> Array:
        """The observer's chance to win the game, at tables whose round is over."""
        return structs["won"][:, self._seat].astype(float)
