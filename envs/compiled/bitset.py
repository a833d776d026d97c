"""Sets of small numbers (cards, moves) held as the bits of one integer."""

from collections.abc import Iterable
from typing import Any

from numba.extending import intrinsic, overload

from cardnight.envs.compiled.arrays import Array, Ints
from cardnight.envs.compiled.compiling import compiled

EMPTY = 0
CAPACITY = 63
_USUAL_POSITIONS = 4


def set_of(members: Iterable[int]) -> int:
    return sum(1 << member for member in set(members))


def members_of(items: int) -> list[int]:
    bits = f"{int(items) % (1 << CAPACITY):b}"
    return [member for member, bit in enumerate(reversed(bits)) if bit == "1"]


def size(items: int) -> int:
    return int(items).bit_count()


@intrinsic  # type: ignore[untyped-decorator]
def _population_count(_context: Any, items: Any) -> Any:
    return items(items), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@overload(size, strict=False)  # type: ignore[untyped-decorator]
def _compiled_size(items: Any) -> Any:
    return lambda items: _population_count(items)


@compiled
def only(member: int) -> int:
    return 1 << int(member)


@compiled
def below(limit: int) -> int:
    """The set of 0 … limit − 1."""
    return only(limit) - 1


@compiled
def has(items: int, member: int) -> bool:
    return (items >> member) & 1 == 1


@compiled
def without_lowest(items: int) -> int:
    return items & (items - 1)


@compiled
def lowest(items: int) -> int:
    return size((items & -items) - 1)


@compiled
def marked(flags: Array) -> int:
    """The bit set of the indices at which `flags` is not zero."""
    items = EMPTY
    for member in range(len(flags)):
        items |= int(flags[member] != 0) << member
    return items


@compiled
def list_members(to: Ints, items: int) -> None:
    for position in range(size(items)):
        to[position], items = lowest(items), without_lowest(items)


@compiled
def position_of(items: int, member: int) -> int:
    return size(items & below(member))


@compiled
def at_position(items: int, position: int) -> int:
    # Skip the first few members without branching: the CPU would mispredict a random position.
    for skipped in range(_USUAL_POSITIONS):
        items &= items - (skipped < position)
    for _ in range(_USUAL_POSITIONS, position):
        items = without_lowest(items)
    return lowest(items)
