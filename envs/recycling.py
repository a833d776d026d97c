"""New arrays in old memory, once nobody holds the array that was there before."""

import math
import weakref
from typing import Any

import numpy as np

from cardnight.envs.arrays import Array, Floats

_KEPT = 2  # A caller often still holds the last array while the next is made.


class Recycler:
    """Hands out float32 arrays of one shape, with any contents, that are safe to keep.

    The system takes a large array's memory back when it is freed, and setting it up again costs
    several times as much as filling it.
    """

    def __init__(self, *shape: int) -> None:
        self._shape = shape
        self._lent: list[tuple[memoryview, weakref.ref[Array]]] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, self._shape

    def empty(self) -> Floats:
        memory = self._free_memory()
        # Every view of this array keeps it alive, since its memory belongs to no other array.
        array = np.frombuffer(memory, np.float32)
        self._lent = [(memory, weakref.ref(array)), *self._lent][:_KEPT]
        return array.reshape(self._shape)

    def _free_memory(self) -> memoryview:
        for index, (memory, array) in enumerate(self._lent):
            if array() is None:
                del self._lent[index]
                return memory
        return np.empty(math.prod(self._shape), np.float32).data
