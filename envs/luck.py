"""Random numbers whose whole state is one integer, so that a table can carry its own.

The generator is SplitMix64. A `luck` is an array that holds one uint64.
"""

import secrets
from enum import IntEnum

import numpy as np

from cardnight.envs import bitset
from cardnight.envs.arrays import Array
from cardnight.envs.compiling import compiled
from cardnight.envs.options import whole_number

LUCK = (np.uint64, (1,))

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_MIX_A = np.uint64(0xBF58476D1CE4E5B9)
_MIX_B = np.uint64(0x94D049BB133111EB)


class Purpose(IntEnum):
    """One seed gives unrelated numbers for each purpose: no evaluation deal is trained on."""

    DEALS = 0
    SEATS = 1
    AGENTS = 2
    TRAINING = 3
    PROGRESS = 4
    EVALUATION = 5
    MOVES = 6


def derive_seed(seed: int | None, *path: int) -> int:
    """A 64-bit seed for one use of `seed`, named by `path`. `None` draws a fresh one."""
    entropy = secrets.randbits(64) if seed is None else whole_number("seed", seed, low=0)
    return int(np.random.SeedSequence(entropy, spawn_key=path).generate_state(1, np.uint64)[0])


def lucks(seed: int | None, purpose: Purpose, numbers: Array) -> Array:
    """A generator for each of `numbers`, which depends on that number and the seed alone."""
    start = np.uint64(derive_seed(seed, purpose))
    return scramble(start + numbers.astype(np.uint64) * _STRIDE).reshape(-1, 1)


@compiled
def scramble(bits: Array) -> Array:
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_A
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_B
    scrambled: Array = bits ^ (bits >> np.uint64(31))
    return scrambled


@compiled
def next_bits(luck: Array) -> Array:
    luck[0] += _STRIDE
    return scramble(luck[0])


@compiled
def uniform(luck: Array) -> float:
    """A number from 0 up to, but never, 1."""
    return float(np.int64(next_bits(luck) >> np.uint64(11)) * 2.0**-53)


@compiled
def roll(luck: Array, sides: int) -> int:
    """One of 0 … sides − 1."""
    return int(uniform(luck) * sides)


@compiled
def pick(luck: Array, items: int) -> int:
    """One member of a bit set."""
    return bitset.at_position(items, roll(luck, bitset.size(items)))


@compiled
def shuffle(luck: Array, cards: Array, count: int) -> None:
    """Shuffle the first `count` cards in place."""
    for last in range(count - 1, 0, -1):
        other = roll(luck, last + 1)
        cards[last], cards[other] = cards[other], cards[last]
