"""What a network is given: the features of the situation, and those of each legal move.

The features never name a suit, a rank or a position, so one small set of weights serves
them all. Stored weights depend on every detail of them: a change needs a new format version.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.compiled.compiling import kernel
from cardnight.validation import one_of


class Encoded(NamedTuple):
    """The features of a batch of decisions. `moves` has all their legal moves, in order."""

    situations: Floats
    moves: Floats
    rows: Ints  # The decision that each move belongs to.
    actions: Ints


def feature_dtype(scalars: str, **arrays: int) -> np.dtype[Any]:
    """A struct of float32 features: the named single values, then arrays of the given lengths."""
    fields: list[Any] = [(name, np.float32) for name in scalars.split()]
    return np.dtype(fields + [(name, np.float32, (size,)) for name, size in arrays.items()])


def width(record: np.dtype[Any]) -> int:
    return record.itemsize // np.dtype(np.float32).itemsize


@dataclass(frozen=True, eq=False)
class Features:
    name: str
    situation: np.dtype[Any]
    move: np.dtype[Any]
    # A compiled function. It takes an observation, its legal actions, and zeroed structs to fill
    # in: one for the situation, and an array with one for each action.
    write: Callable[[Floats, Ints, Any, Array], None]

    def encode(self, observations: Floats, masks: Masks) -> Encoded:
        """The features of each row. The caller must have validated the arrays."""
        count = np.count_nonzero(masks)
        situations, moves = np.zeros(len(masks), self.situation), np.zeros(count, self.move)
        rows, actions = np.empty(count, np.int64), np.empty(count, np.int64)
        self._loop(observations, masks, situations, moves, rows, actions)
        return Encoded(
            situations.view(np.float32).reshape(-1, width(self.situation)),
            moves.view(np.float32).reshape(-1, width(self.move)),
            rows,
            actions,
        )

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*(self.situation.names or ()), *(self.move.names or ())]))

    def all_but(self, hidden: Collection[str]) -> tuple[Floats, Floats]:
        """Masks for a situation and for a move: 0 at the `hidden` features, and 1 at the others."""
        hidden = [one_of("feature", name, self.names) for name in hidden]
        shown = np.ones(width(self.situation), np.float32), np.ones(width(self.move), np.float32)
        for flat, dtype in zip(shown, (self.situation, self.move), strict=True):
            for name in set(hidden) & set(dtype.names or ()):
                flat.view(dtype)[name] = 0
        return shown

    @cached_property
    def _loop(self) -> Callable[..., None]:
        write = self.write

        def encode(
            observations: Floats,
            masks: Masks,
            situations: Array,
            moves: Array,
            rows: Ints,
            actions: Ints,
        ) -> None:
            end = 0
            for row in range(len(masks)):
                start = end
                for action in range(masks.shape[1]):
                    if masks[row, action]:
                        rows[end], actions[end] = row, action
                        end += 1
                write(observations[row], actions[start:end], situations[row], moves[start:end])

        return kernel(encode, self.name)
