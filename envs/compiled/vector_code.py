"""The compiled versions ("twins") of the functions in blocks.py, in LLVM's portable vectors."""

import inspect
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import make_callable_template
from numba.extending import lower_builtin

from cardnight.envs.compiled.compiling import F

_INDEX = ir.IntType(32)
_CACHE_LINE = 64
FLOATS = types.Array(types.float32, 1, "C")
BIT_SET = types.int64


class Argument(NamedTuple):
    """An argument of a twin: its Numba type, and the LLVM value that will hold it."""

    context: Any
    builder: Any
    kind: Any
    value: Any

    @property
    def constant(self) -> int:
        return int(self.kind.literal_value)

    @property
    def array(self) -> Any:
        return self.context.make_array(self.kind)(self.context, self.builder, self.value)

    def vector(self, count: int) -> Any:
        return ir.VectorType(self.context.get_data_type(self.kind.dtype), count)

    def number(self, kind: Any) -> Any:
        return self.context.cast(self.builder, self.value, self.kind, kind)

    def load(self, vector: Any) -> Any:
        start = self.builder.bitcast(self.array.data, vector.as_pointer())
        return self.builder.load(start, align=1)

    def store(self, values: Any) -> None:
        start = self.builder.bitcast(self.array.data, values.type.as_pointer())
        self.builder.store(values, start, align=1)


def compiled_as(twin: Callable[..., Any], result: Any = types.none) -> Callable[[F], F]:
    """In compiled code, replace calls of the decorated function with the IR that `twin` builds.

    `result` is the type that it returns, or a function from its arguments' types to that.
    """

    def decorate(function: F) -> F:
        signature = inspect.signature(function)

        def result_type(*kinds: Any) -> Any:
            count = signature.bind(*kinds).arguments.get("count", types.literal(0))
            contiguous = all(getattr(kind, "layout", "C") == "C" for kind in kinds)
            if not (contiguous and isinstance(count, types.Literal)):
                return None
            return result if isinstance(result, types.Type) else result(*kinds)

        def generate(context: Any, builder: Any, call: Any, values: Any) -> Any:
            arguments = zip(call.args, values, strict=True)
            value = twin(builder, *(Argument(context, builder, *each) for each in arguments))
            return context.get_dummy_value() if value is None else value

        result_type.pysig = signature  # type: ignore[attr-defined]
        template = make_callable_template(function, result_type)
        vars(function)["_numba_type_"] = types.Function(template)
        lower_builtin(function, types.VarArg(types.Any))(generate)
        return function

    return decorate


def _repeated(builder: Any, value: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, count)(None))


def scratch(builder: Any, count: Argument) -> Any:
    # Numba's `alloca_once` would add a store of zeros, which LLVM takes seconds to optimise.
    with builder.goto_entry_block():
        room = builder.alloca(ir.ArrayType(ir.FloatType(), count.constant))
    room.align = _CACHE_LINE
    array, step = count.context.make_array(FLOATS)(count.context, builder), cgutils.intp_t(4)
    data, length = builder.bitcast(room, array.data.type), cgutils.intp_t(count.constant)
    count.context.populate_array(
        array, data=data, shape=[length], strides=[step], itemsize=step, meminfo=None
    )
    return array._getvalue()


def clear(builder: Any, array: Argument) -> None:
    parts = array.array
    cgutils.memset(builder, parts.data, builder.mul(parts.nitems, parts.itemsize), 0)


def copy(builder: Any, to: Argument, source: Argument, count: Argument) -> None:
    numbers = source.load(source.vector(count.constant))
    to.store(builder.sitofp(numbers, to.vector(count.constant)))


def copy_fields(
    builder: Any, to: Argument, source: Argument, first: Argument, count: Argument
) -> None:
    def run(struct: Argument, element: Any) -> Any:
        vector = ir.VectorType(element, count.constant)
        offset = struct.kind.offset(first.kind.literal_value)
        return cgutils.get_record_member(builder, struct.value, offset, vector)

    element = source.context.get_data_type(source.kind.typeof(first.kind.literal_value))
    floats = builder.load(run(source, element), align=1)
    if element != ir.FloatType():
        floats = builder.sitofp(floats, ir.VectorType(ir.FloatType(), count.constant))
    builder.store(floats, run(to, ir.FloatType()), align=1)


def mark(builder: Any, to: Argument, items: Argument, count: Argument) -> None:
    # Each lane picks its byte and tests its bit. A cast straight to a vector of bits would be
    # shorter, but LLVM gets that wrong for some lengths and CPUs.
    byte, lanes = ir.IntType(8), range(count.constant)
    octets = builder.bitcast(items.number(types.int64), ir.VectorType(byte, 8))
    which = ir.VectorType(_INDEX, len(lanes))([lane // 8 for lane in lanes])
    spread = builder.shuffle_vector(octets, octets, which)
    bits = builder.and_(spread, spread.type([1 << lane % 8 for lane in lanes]))
    flags, vector = builder.icmp_unsigned("!=", bits, bits.type(None)), to.vector(len(lanes))
    to.store(builder.select(flags, vector([1] * len(lanes)), vector(None)))


def add_scaled(
    builder: Any, to: Argument, source: Argument, scale: Argument, count: Argument
) -> None:
    vector = to.vector(count.constant)
    scales = _repeated(builder, scale.number(types.float32), count.constant)
    to.store(builder.fadd(to.load(vector), builder.fmul(source.load(vector), scales)))


def lower_above(builder: Any, numbers: Argument, limit: Argument, count: Argument) -> None:
    old = numbers.load(numbers.vector(count.constant))
    limits = _repeated(builder, limit.number(numbers.kind.dtype), count.constant)
    numbers.store(builder.sub(old, builder.zext(builder.icmp_signed(">", old, limits), old.type)))


def above(builder: Any, numbers: Argument, limit: Argument, count: Argument) -> Any:
    values = numbers.load(numbers.vector(count.constant))
    limits = _repeated(builder, limit.number(types.float32), count.constant)
    # Padded to a power of two: see `mark`.
    width = max(1 << (count.constant - 1).bit_length(), 8)
    padded = ir.VectorType(_INDEX, width)([min(lane, count.constant) for lane in range(width)])
    flags = builder.fcmp_ordered(">", values, limits)
    flags = builder.shuffle_vector(flags, flags.type(None), padded)
    return builder.zext(builder.bitcast(flags, ir.IntType(width)), ir.IntType(64))


def floats_for_each(*kinds: Any) -> Any:
    return types.UniTuple(types.UniTuple(types.float64, len(kinds[-1])), 2)


def odds(builder: Any, sets: Argument, copies: Argument, picks: Argument, wanted: Argument) -> Any:
    lanes = range(len(wanted.kind))
    counts, floats = (ir.VectorType(kind, len(lanes)) for kind in (_INDEX, ir.DoubleType()))
    goals = wanted.vector(len(lanes))(None)
    for lane in lanes:
        goals = builder.insert_element(
            goals, builder.extract_value(wanted.value, lane), _INDEX(lane)
        )
    kind = ir.FunctionType(goals.type, [goals.type])
    sizes = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{len(lanes)}i64")
    none, mean, by_pick = (
        cgutils.alloca_once_value(builder, start)
        for start in (floats([1.0] * len(lanes)), floats(None), sets.value)
    )

    def most(one: Any, other: Any) -> Any:
        return builder.select(builder.icmp_signed(">", one, other), one, other)

    def spread(number: Any) -> Any:
        return _repeated(builder, builder.trunc(most(number, number.type(1)), _INDEX), len(lanes))

    last, count = cgutils.intp_t(len(sets.kind) - 1), picks.number(types.intp)
    with cgutils.for_range(builder, count) as loop:
        at = builder.select(builder.icmp_signed("<", loop.index, last), loop.index, last)
        members = builder.load(builder.gep(by_pick, [_INDEX(0), at]))
        layers = [
            builder.and_(members, each) for each in cgutils.unpack_tuple(builder, copies.value)
        ]
        hit = (builder.and_(goals, _repeated(builder, each, len(lanes))) for each in layers)
        hits = builder.trunc(
            reduce(builder.add, (builder.call(sizes, [each]) for each in hit)), counts
        )
        total = reduce(builder.add, map(builder.ctpop, layers))
        left = builder.sub(total, builder.sub(count, cgutils.increment_index(builder, loop.index)))
        of_left, of_all = (
            builder.fdiv(builder.sitofp(hits, floats), builder.sitofp(each, floats))
            for each in (most(spread(left), hits), spread(total))
        )
        miss = builder.fsub(floats([1.0] * len(lanes)), of_left)
        builder.store(builder.fmul(builder.load(none), miss), none)
        builder.store(builder.fadd(builder.load(mean), of_all), mean)
    rows = (
        [builder.extract_element(builder.load(each), _INDEX(at)) for at in lanes]
        for each in (none, mean)
    )
    return cgutils.pack_array(builder, [cgutils.pack_array(builder, row) for row in rows])
