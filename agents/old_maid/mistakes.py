"""The kinds of mistake in Old Maid. A mistake is of the first kind that fits it."""

from collections.abc import Callable

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.old_maid.memory import holds_old_maid, old_maids
from cardnight.envs.old_maid.table import RAISE_NONE, TAKING, raisable

# Each takes the table, the move that was made, and the better move.
MISTAKES: dict[str, Callable[[Struct, int, int], bool]] = {
    "takes the raised card": lambda table, made, _: made == table.raised_position,
    "passes over the raised card": lambda table, made, _: table.phase == TAKING,
    "raises no card": lambda table, made, _: made == RAISE_NONE,
    "raises the Old Maid": lambda table, made, _: (
        holds_old_maid(table, table.seat)
        and bitset.has(
            old_maids(table), bitset.at_position(raisable(table.hands[table.seat]), made)
        )
    ),
    "raises a decoy": lambda table, made, _: True,
}
