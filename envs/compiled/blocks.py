"""Work on a short run of an array in a few vector instructions.

Numba's own slices and loops take longer to get ready than a run this short takes to do. Each
function here says in NumPy what it does, and compiled code gets its twin from vector_code.py.
There, `count` must be a constant and the arrays contiguous.
"""

import numpy as np

from cardnight.envs.compiled import vector_code
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.compiled.vector_code import compiled_as


@compiled_as(vector_code.scratch, result=vector_code.FLOATS)
def scratch(count: int) -> Array:
    """Floats that may hold anything. They are on the stack, so the kernel cannot return them."""
    return np.empty(count, np.float32)


@compiled_as(vector_code.clear)
def clear(array: Array) -> None:
    array[:] = 0


@compiled_as(vector_code.copy)
def copy(to: Array, source: Array, count: int) -> None:
    """Copy whole numbers into an array of floats."""
    to[:count] = source[:count]


@compiled_as(vector_code.copy_fields)
def copy_fields(to: Struct, source: Struct, first: str, count: int) -> None:
    """Copy a run of one-byte fields into the float fields of the same names."""
    names = source.dtype.names
    for name in names[names.index(first) :][:count]:
        to[name] = source[name]


@compiled_as(vector_code.copy_rotated)
def copy_rotated(to: Array, source: Array, first: int, rows: int) -> None:
    """Copy a struct's field into floats: `rows` rows, going round from `first`; then zeros."""
    to[:] = 0
    to[:rows] = np.roll(source[:rows], -first, axis=0)


@compiled_as(vector_code.mark)
def mark(to: Array, items: int, count: int) -> None:
    """Write a bit set out as ones and zeros."""
    to[:count] = [items >> index & 1 for index in range(count)]


@compiled_as(vector_code.add_scaled)
def add_scaled(to: Array, source: Array, scale: float, count: int) -> None:
    to[:count] += source[:count] * np.float32(scale)


@compiled_as(vector_code.lower_above)
def lower_above(numbers: Array, limit: int, count: int) -> None:
    """Take one from each number that is above the limit."""
    numbers[:count] -= numbers[:count] > limit


@compiled_as(vector_code.prefetch)
def prefetch(structs: Array, index: int) -> None:
    """Have the CPU fetch a struct, up to any `events`. An index past the end does no harm."""
