"""The compiled loops over tables, built once for each game from its three rule functions.

Nothing here checks a bound: callers check every array and index that comes from outside.
"""

from collections.abc import Callable
from typing import NamedTuple

from cardnight.envs import bitset
from cardnight.envs.arrays import Array, Flags, Floats, Ints, Masks
from cardnight.envs.compiling import Record, compiled, kernel
from cardnight.envs.episode import PLAYING, TERMINATED, TRUNCATED

ALL_LEGAL = -1  # From `first_illegal`.
ILLEGAL, PAID, UNPAID = range(3)  # From `step_one`.
NO_MOVE = -1  # For `advance`: only play on through the forced steps.
CALLER, FINISHED = -1, -2  # In place of an agent's number.


class Kernels(NamedTuple):
    start: Callable[..., None]
    observe: Callable[..., None]
    observe_one: Callable[..., None]
    step_one: Callable[..., tuple[int, int]]
    step_all: Callable[..., None]
    advance: Callable[..., None]
    first_illegal: Callable[..., int]


@compiled
def write_mask(table: Record, seat: int, mask: Masks) -> None:
    mask[:] = 0
    moves = table.legal if seat == table.seat else bitset.EMPTY
    while moves:
        mask[bitset.lowest(moves)] = 1
        moves = bitset.without_lowest(moves)


@compiled
def is_legal(table: Record, action: int) -> bool:
    return 0 <= action < bitset.CAPACITY and bitset.has(table.legal, action)


def build_kernels(
    name: str,
    start_game: Callable[[Record], None],
    step: Callable[[Record, int], None],
    write_view: Callable[[Record, int, Floats], None],
) -> Kernels:
    def start(tables: Array, indices: Ints) -> None:
        for index in indices:
            start_game(tables[index])

    def observe(tables: Array, indices: Ints, seats: Ints, views: Floats, masks: Masks) -> None:
        for row in range(len(indices)):
            write_view(tables[indices[row]], seats[row], views[row])
            write_mask(tables[indices[row]], seats[row], masks[row])

    def observe_one(tables: Array, seat: int, view: Floats, mask: Masks) -> None:
        write_view(tables[0], seat, view)
        write_mask(tables[0], seat, mask)

    def step_one(tables: Array, action: int) -> tuple[int, int]:
        """Step the first table. Returns the seat to act and, if nothing ended, `UNPAID`."""
        table = tables[0]
        if not is_legal(table, action):
            return table.seat, ILLEGAL
        rounds = table.rounds
        step(table, action)
        return table.seat, UNPAID if table.status == PLAYING and table.rounds == rounds else PAID

    def step_all(
        tables: Array,
        actions: Ints,
        finals: Array,
        views: Floats,
        masks: Masks,
        seats: Ints,
        rewards: Floats,
        terminated: Flags,
        truncated: Flags,
    ) -> None:
        """Step every table, dealing again where an episode ends."""
        for index in range(len(tables)):
            table = tables[index]
            step(table, actions[index])
            for seat in range(table.players):
                rewards[index, seat] = table.rewards[seat]
            terminated[index] = table.status == TERMINATED
            truncated[index] = table.status == TRUNCATED
            if table.status != PLAYING:
                finals[index] = table
                start_game(table)
            seats[index] = table.seat
            write_view(table, seats[index], views[index])
            write_mask(table, seats[index], masks[index])

    def advance(
        tables: Array,
        indices: Ints,
        actions: Ints,
        lineups: Ints,
        skip_forced: bool,
        earned: Array,
        next_agents: Ints,
    ) -> None:
        """Make each move and the forced steps after it, and say which agent is to choose next."""
        for row in range(len(indices)):
            index = indices[row]
            table, action = tables[index], actions[row]
            while True:
                if action != NO_MOVE:
                    step(table, action)
                    for seat in range(table.players):
                        earned[index, seat] += table.rewards[seat]
                agent = lineups[index, table.seat] if table.status == PLAYING else FINISHED
                if bitset.size(table.legal) != 1 or (agent == CALLER and not skip_forced):
                    break
                action = bitset.lowest(table.legal)
            next_agents[row] = agent

    def first_illegal(tables: Array, indices: Ints, actions: Ints) -> int:
        for row in range(len(indices)):
            if not is_legal(tables[indices[row]], actions[row]):
                return row
        return ALL_LEGAL

    loops = (start, observe, observe_one, step_one, step_all, advance, first_illegal)
    return Kernels(*(kernel(loop, name) for loop in loops))  # type: ignore[arg-type]
