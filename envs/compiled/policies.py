"""Policies that a kernel can call without returning to Python.

A kernel calls a policy by its address, so each is compiled once and not once for every pairing.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.compiled.compiling import callback, kernel

# Takes an observation, its legal moves as a bit set, a generator and parameters. Gives a move.
Decide = Callable[[Floats, int, Array, Floats], int]

NO_PARAMETERS = np.zeros((0, 0), np.float32)


class CompiledPolicy(NamedTuple):
    """A policy's code and parameters. `address` is valid only in this process: never store it."""

    address: int
    parameters: Floats = NO_PARAMETERS
    draws: int | None = None  # The random numbers that a choice takes, if all take as many.

    def choose(self, views: Floats, masks: Masks, rng: Array) -> Ints:
        """A move for each validated row."""
        actions = np.empty(len(masks), np.int64)
        _choose(self.address, self.parameters, views, masks, rng, actions)
        return actions


_SIGNATURE = types.int64(types.float32[::1], types.int64, types.uint64[::1], types.float32[:, ::1])
_kept: list[Any] = []  # Numba frees a callback's code when its object is collected.


def address_of(decide: Decide, variant: str) -> int:
    _kept.append(callback(decide, _SIGNATURE, variant))
    return int(_kept[-1].address)


@intrinsic  # type: ignore[untyped-decorator]
def ask(_context: Any, address: Any, view: Any, legal: Any, rng: Any, parameters: Any) -> Any:
    """In compiled code, call the policy at `address`."""

    def generate(_context: Any, builder: Any, _call: Any, values: Any) -> Any:
        function = ir.FunctionType(ir.IntType(64), [each.type for each in values[1:]])
        return builder.call(builder.inttoptr(values[0], function.as_pointer()), values[1:])

    return types.int64(types.int64, *_SIGNATURE.args), generate


@kernel
def _choose(
    address: int, parameters: Floats, views: Floats, masks: Masks, rng: Array, actions: Ints
) -> None:
    for row in range(len(actions)):
        actions[row] = ask(address, views[row], bitset.marked(masks[row]), rng, parameters)
