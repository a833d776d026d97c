"""Random numbers whose whole state is one integer, so that a table can carry its own.

The generator is SplitMix64. An `rng` is an array that holds one uint64.
"""

import numpy as np

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.compiled.compiling import compiled

RNG = (np.uint64, (1,))

STRIDE = np.uint64(0x9E3779B97F4A7C15)
_MIX_A = np.uint64(0xBF58476D1CE4E5B9)
_MIX_B = np.uint64(0x94D049BB133111EB)


@compiled
def scramble(bits: Array) -> Array:
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_A
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_B
    scrambled: Array = bits ^ (bits >> np.uint64(31))
    return scrambled


def skipped(rng: Array, draws: int) -> Array:
    """The generator as it will be after this many draws."""
    return np.asarray(rng + np.full(1, draws, np.uint64) * STRIDE)


@compiled
def next_bits(rng: Array) -> Array:
    rng[0] += STRIDE
    return scramble(rng[0])


@compiled
def uniform(rng: Array) -> float:
    """A uniform random number in [0, 1)."""
    return float(np.int64(next_bits(rng) >> np.uint64(11)) * 2.0**-53)


@compiled
def roll(rng: Array, sides: int) -> int:
    """A random integer from 0 to `sides` − 1."""
    return int(uniform(rng) * sides)


@compiled
def pick(rng: Array, items: int) -> int:
    """A random member of a bit set."""
    return bitset.at_position(items, roll(rng, bitset.size(items)))


@compiled
def shuffle(rng: Array, cards: Array, count: int) -> None:
    for last in range(count - 1, 0, -1):
        other = roll(rng, last + 1)
        cards[last], cards[other] = cards[other], cards[last]
