"""Work on a short run of an array in a few vector instructions.

Numba's own slices and loops take longer to get ready than a run this short takes to do. Each
function here says in NumPy what it does, and has a compiled twin. For those, `count` must be a
constant and the arrays contiguous.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from cardnight.envs.arrays import Array


def clear(array: Array) -> None:
    array[:] = 0


def copy(to: Array, source: Array, count: int) -> None:
    """Copy whole numbers into an array of floats."""
    to[:count] = source[:count]


def mark(to: Array, items: int, count: int) -> None:
    """Write a bit set out as ones and zeros."""
    to[:count] = [items >> index & 1 for index in range(count)]


def lower_above(numbers: Array, limit: int, count: int) -> None:
    """Take one from each int8 that is above the limit."""
    numbers[:count] -= numbers[:count] > limit


def _intrinsic(function: Callable[..., Any]) -> Any:
    return intrinsic(prefer_literal=True)(function)


def _fits(count: Any, *arrays: Any) -> bool:
    return isinstance(count, types.IntegerLiteral) and all(each.layout == "C" for each in arrays)


def _as_vector(context: Any, builder: Any, kind: Any, array: Any, count: Any) -> Any:
    """A pointer to the start of an array as one vector, and that vector's type."""
    vector = ir.VectorType(context.get_data_type(kind.dtype), count.literal_value)
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(data, vector.as_pointer()), vector


@_intrinsic
def _clear(_context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        parts = context.make_array(array)(context, builder, values[0])
        cgutils.memset(builder, parts.data, builder.mul(parts.nitems, parts.itemsize), 0)

    return (types.none(array), generate) if array.layout == "C" else None


@_intrinsic
def _copy(_context: Any, to: Any, source: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        target, floats = _as_vector(context, builder, to, values[0], count)
        origin, _ = _as_vector(context, builder, source, values[1], count)
        builder.store(builder.sitofp(builder.load(origin, align=1), floats), target, align=1)

    return (types.none(to, source, count), generate) if _fits(count, to, source) else None


@_intrinsic
def _mark(_context: Any, to: Any, items: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        target, vector = _as_vector(context, builder, to, values[0], count)
        bits = builder.trunc(values[1], ir.IntType(vector.count))
        flags = builder.bitcast(bits, ir.VectorType(ir.IntType(1), vector.count))
        widen = builder.uitofp if isinstance(to.dtype, types.Float) else builder.zext
        builder.store(widen(flags, vector), target, align=1)

    return (types.none(to, types.int64, count), generate) if _fits(count, to) else None


@_intrinsic
def _lower_above(_context: Any, numbers: Any, limit: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        target, vector = _as_vector(context, builder, numbers, values[0], count)
        limits = vector(None)
        for index in range(vector.count):
            limits = builder.insert_element(limits, values[1], ir.IntType(32)(index))
        old = builder.load(target, align=1)
        above = builder.zext(builder.icmp_signed(">", old, limits), vector)
        builder.store(builder.sub(old, above), target, align=1)

    return (types.none(numbers, types.int8, count), generate) if _fits(count, numbers) else None


def _twin_of(function: Callable[..., None]) -> Any:
    return overload(function, strict=False, prefer_literal=True, jit_options={"forceinline": True})


_twin_of(clear)(lambda array: lambda array: _clear(array))
_twin_of(copy)(lambda to, source, count: lambda to, source, count: _copy(to, source, count))
_twin_of(mark)(lambda to, items, count: lambda to, items, count: _mark(to, items, count))
_twin_of(lower_above)(lambda of, most, count: lambda of, most, count: _lower_above(of, most, count))
