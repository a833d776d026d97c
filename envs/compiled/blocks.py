"""Operations on short stretches of an array, compiled to a few SIMD instructions.

On arrays this short, Numba's slices and loops spend longer on setup than on the work. Each body
here is the NumPy version. Compiled code calls the equivalent in vector_code.py instead, which
needs `count` to be a compile-time constant and the arrays to be contiguous.
"""

import numpy as np

from cardnight.envs.compiled import vector_code
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.compiled.bitset import size
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.compiled.vector_code import compiled_as


@compiled_as(vector_code.scratch, result=vector_code.FLOATS)
def scratch(count: int) -> Array:
    """An uninitialised float32 array. It is on the stack, so a kernel must not return it."""
    return np.empty(count, np.float32)


@compiled_as(vector_code.clear)
def clear(array: Array) -> None:
    array[:] = 0


@compiled_as(vector_code.copy)
def copy(to: Array, source: Array, count: int) -> None:
    """Copy `count` integers into an array of floats."""
    to[:count] = source[:count]


@compiled_as(vector_code.copy_fields)
def copy_fields(to: Struct, source: Struct, first: str, count: int) -> None:
    """Copy `count` adjacent fields of one type, from `first` on, to floats of the same names."""
    names = source.dtype.names
    for name in names[names.index(first) :][:count]:
        to[name] = source[name]


@compiled_as(vector_code.mark)
def mark(to: Array, items: int, count: int) -> None:
    """Write a bit set out as ones and zeros."""
    to[:count] = [items >> index & 1 for index in range(count)]


@compiled_as(vector_code.add_scaled)
def add_scaled(to: Array, source: Array, scale: float, count: int) -> None:
    to[:count] += source[:count] * np.float32(scale)


@compiled_as(vector_code.lower_above)
def lower_above(numbers: Array, limit: int, count: int) -> None:
    """Subtract one from each number that is above `limit`."""
    numbers[:count] -= numbers[:count] > limit


@compiled_as(vector_code.above, result=vector_code.BIT_SET)
def above(numbers: Array, limit: float, count: int) -> int:
    """The bit set of the indices at which these floats are above `limit`."""
    return sum(1 << index for index in range(count) if numbers[index] > limit)


@compiled_as(vector_code.odds, result=vector_code.floats_for_each)
def odds(
    sets: tuple[int, ...], copies: tuple[int, ...], picks: int, wanted: tuple[int, ...]
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """For each `wanted` bit set: the chance that all the `picks` miss it, and how many should hit.

    Pick n is a member of `sets[n]`, or of the last set, that no later pick has. A member counts
    once for each bit set in `copies` that has it.
    """
    none, mean = np.ones(len(wanted)), np.zeros(len(wanted))
    for pick in range(picks):
        layers = [sets[min(pick, len(sets) - 1)] & each for each in copies]
        hits = np.array([sum(size(each & goal) for each in layers) for goal in wanted])
        total = sum(map(size, layers))
        none *= 1 - hits / np.maximum(max(total - (picks - 1 - pick), 1), hits)
        mean += hits / max(total, 1)
    return tuple(none.tolist()), tuple(mean.tolist())
