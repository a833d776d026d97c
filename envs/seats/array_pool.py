"""Memory for the observations of many tables."""

import weakref
from typing import Any

import numpy as np

from cardnight.envs.compiled.arrays import Floats

_BLOCKS = 3  # A learner still holds the observations before and after its last step.


class ArrayPool:
    """Reuses an array's memory once nothing refers to it: new pages cost more than filling them."""

    def __init__(self) -> None:
        self._lent: list[tuple[bytearray, weakref.ref[Floats]]] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return ArrayPool, ()

    def empty(self, shape: tuple[int, int], dtype: Any) -> Floats:
        size = shape[0] * shape[1] * np.dtype(dtype).itemsize
        free = (each for each, array in self._lent if len(each) == size and array() is None)
        block = next(free, None) or bytearray(size)
        flat = np.frombuffer(block, dtype)  # Every view keeps `flat` itself alive.
        others = [each for each in self._lent if each[0] is not block]
        self._lent = [(block, weakref.ref(flat)), *others][:_BLOCKS]
        return flat.reshape(shape)
