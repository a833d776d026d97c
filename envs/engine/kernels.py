"""The compiled loops over tables, built once for each game from its three rule functions.

Nothing here checks a bound: callers check every array and index that comes from outside.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cardnight.envs.compiled import bitset, blocks, policies
from cardnight.envs.compiled.arrays import Array, Flags, Floats, Ints, Masks
from cardnight.envs.compiled.compiling import Struct, compiled, kernel
from cardnight.envs.compiled.rng import pick, roll
from cardnight.envs.engine.episode import PLAYING, TERMINATED, TRUNCATED
from cardnight.envs.engine.events import is_full
from cardnight.envs.engine.history import collect, write_history
from cardnight.errors import AgentError

NO_MOVE = -1  # In place of an action: only play the forced steps.
ASK = -2  # In place of an action: the policy is to choose it.
CALLER = -1  # In place of an agent's number: control goes back to whoever called the kernel.

# The results of `step_one`. After PAID, the caller must collect the rewards and the events.
ILLEGAL, PAID, UNPAID = range(3)
# Why `step_seat` stopped early, in place of the table's status. REFUSED: the move is illegal.
# WAITING: the caller must ask an agent, or collect the events.
REFUSED, WAITING = TRUNCATED + 1, TRUNCATED + 2

Step = Callable[[Struct, int], None]


class Kernels(NamedTuple):
    start: Callable[..., None]
    observe: Callable[..., None]
    observe_one: Callable[..., None]
    step_one: Callable[..., tuple[int, int]]
    step_seat: Callable[..., tuple[int, float]]
    step_all: Callable[..., None]
    advance: Callable[..., tuple[int, int]]
    choose: Callable[..., None]
    first_illegal: Callable[..., int | None]
    pick_moves: Callable[..., None]
    histories: Callable[..., None]


@compiled
def moves_of(table: Struct, seat: int) -> int:
    return int(table.legal) if seat == table.seat else bitset.EMPTY


@compiled
def round_ended(table: Struct, rounds_before: int) -> bool:
    """Whether the last step ended a round. No other step may give a reward."""
    return bool(table.status != PLAYING or table.rounds != rounds_before)


@compiled
def is_paid(table: Struct, rounds_before: int) -> bool:
    """`round_ended`, and a check that no other step gave a reward. For speed, a batch skips it."""
    if round_ended(table, rounds_before):
        return True
    if table.rewards.any():
        raise RuntimeError("the rules paid a reward before the round's end")
    return False


@compiled
def is_legal(table: Struct, action: int) -> bool:
    return 0 <= action < bitset.CAPACITY and bitset.has(table.legal, action)


@compiled
def _play(
    step: Step, table: Struct, action: int, lineup: Ints, skip_forced: bool, earned: Array
) -> int:
    """Make the move and the forced steps after it. Returns the agent that is to choose next.

    Returns `CALLER` at a seat with no agent, at the episode's end, or if the event buffer is full.
    """
    while True:
        if action != NO_MOVE:
            rounds = table.rounds
            step(table, action)
            if is_paid(table, rounds):
                for seat in range(table.players):
                    earned[seat] += table.rewards[seat]
        if is_full(table) or table.status != PLAYING:
            return CALLER
        agent: int = lineup[table.seat]
        if bitset.size(table.legal) != 1 or (agent == CALLER and not skip_forced):
            return agent
        action = bitset.lowest(table.legal)


@compiled
def _choice(table: Struct, view: Floats, policy: int, parameters: Floats, rng: Array) -> int:
    action: int = policies.ask(policy, view, table.legal, rng, parameters)
    if not is_legal(table, action):
        raise AgentError("a compiled agent made a wrong move")
    return action


@compiled
def _wrapped(position: int, length: int) -> int:
    return position - length * (position >= length)


def build_kernels(
    name: str,
    action_count: int,
    start_game: Callable[[Struct], None],
    step: Step,
    write_view: Callable[[Struct, int, Floats], None],
    view_size: int,
    short_view_size: int,
) -> Kernels:
    """`view_size` is the length of a view with the house rules, and `short_view_size` without."""

    def start(tables: Array, indices: Ints) -> None:
        for index in indices:
            start_game(tables[index])

    def observe(tables: Array, indices: Ints, seats: Ints, views: Floats, masks: Masks) -> None:
        for row in range(len(indices)):
            table, seat = tables[indices[row]], seats[row]
            write_view(table, seat, views[row])
            blocks.mark(masks[row], moves_of(table, seat), action_count)

    def observe_one(tables: Array, seat: int, view: Floats, mask: Masks) -> None:
        write_view(tables[0], seat, view)
        blocks.mark(mask, moves_of(tables[0], seat), action_count)

    def step_one(tables: Array, action: int, view: Floats, mask: Masks) -> tuple[int, int]:
        """Step table 0 and observe for the seat to act. Returns that seat and the step's result."""
        table = tables[0]
        if not is_legal(table, action):
            return table.seat, ILLEGAL
        rounds = table.rounds
        step(table, action)
        result = PAID if is_paid(table, rounds) or is_full(table) else UNPAID
        write_view(table, table.seat, view)
        blocks.mark(mask, table.legal, action_count)
        return table.seat, result

    def step_seat(
        tables: Array,
        action: int,
        seat: int,
        lineups: Ints,
        skip_forced: bool,
        earned: Array,
        policy: int,
        parameters: Floats,
        rngs: Array,
        view: Floats,
        mask: Masks,
    ) -> tuple[int, float]:
        """`advance` table 0 and observe for `seat`. Returns the status and the seat's reward."""
        table = tables[0]
        if action != NO_MOVE and not is_legal(table, action):
            return REFUSED, 0.0
        while True:
            agent = _play(step, table, action, lineups[0], skip_forced, earned[0])
            if is_full(table) or (agent != CALLER and not policy):
                return WAITING, 0.0
            write_view(table, seat if agent == CALLER else table.seat, view)
            if agent == CALLER:
                blocks.mark(mask, table.legal, action_count)
                return table.status, np.float32(earned[0, seat])  # type: ignore[return-value]
            action = _choice(table, view, policy, parameters, rngs)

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
        """Step every table, dealing again where an episode ends. Pass zeroed rewards and flags."""
        for index in range(len(tables)):
            table = tables[index]
            rounds = table.rounds
            step(table, actions[index])
            if round_ended(table, rounds):
                for seat in range(table.players):
                    rewards[index, seat] = table.rewards[seat]
            if table.status != PLAYING:
                terminated[index] = table.status == TERMINATED
                truncated[index] = table.status == TRUNCATED
                finals[index] = table
                start_game(table)
            seats[index] = table.seat
            write_view(table, seats[index], views[index])
            blocks.mark(masks[index], table.legal, action_count)

    def advance(
        tables: Array,
        queue: Ints,
        actions: Ints,
        first: int,
        waiting: int,
        lineups: Ints,
        skip_forced: bool,
        earned: Array,
        policy: int,
        parameters: Floats,
        rngs: Array,
        once: bool,
    ) -> tuple[int, int]:
        """Make the move of each table in `queue`, a ring buffer, and the forced steps after it.

        Each action is overwritten with the agent to move next. But unless `once` is set, the table
        is queued again to `ASK` the `policy` (`rngs` is one generator, or one per table). Returns
        `first` and `waiting`: if any wait, collect the events of `queue[first]` and call again.
        """
        view = blocks.scratch(view_size)[: view_size if tables[0].shows_rules else short_view_size]
        while waiting:
            index, action = queue[first], actions[first]
            table = tables[index]
            if action == ASK:
                write_view(table, table.seat, view)
                action = _choice(table, view, policy, parameters, rngs[min(index, len(rngs) - 1) :])
            agent = _play(step, table, action, lineups[index], skip_forced, earned[index])
            if is_full(table):
                actions[first] = NO_MOVE
                break
            if agent == CALLER or once:
                actions[first], waiting = agent, waiting - 1
            else:
                last = _wrapped(first + waiting, len(queue))
                queue[last], actions[last] = index, ASK
            first = _wrapped(first + 1, len(queue))
        return first, waiting

    def choose(
        tables: Array, indices: Ints, actions: Ints, policy: int, parameters: Floats, rngs: Array
    ) -> None:
        """Ask a policy for the move at each of these tables, but do not make it."""
        view = blocks.scratch(view_size)[: view_size if tables[0].shows_rules else short_view_size]
        for row, index in enumerate(indices):
            table, rng = tables[index], rngs[min(index, len(rngs) - 1) :]
            write_view(table, table.seat, view)
            actions[row] = _choice(table, view, policy, parameters, rng)

    def first_illegal(tables: Array, indices: Ints, actions: Ints) -> int | None:
        for row in range(len(indices)):
            if not is_legal(tables[indices[row]], actions[row]):
                return row
        return None

    def pick_moves(tables: Array, rng: Array, actions: Ints, on_menu: bool) -> None:
        for index in range(len(tables)):
            legal = tables[index].legal
            actions[index] = roll(rng, bitset.size(legal)) if on_menu else pick(rng, legal)

    def histories(tables: Array, logs: Array, indices: Ints, seats: Ints, rows: Array) -> None:
        """Move the tables' events to the logs, and fill `rows` with each seat's latest events."""
        for row, index in enumerate(indices):
            collect(tables[index], logs[index])
            write_history(tables[index], logs[index], seats[row], rows[row])

    return Kernels(
        start=kernel(start, name),
        observe=kernel(observe, name),
        observe_one=kernel(observe_one, name),
        step_one=kernel(step_one, name),
        step_seat=kernel(step_seat, name),
        step_all=kernel(step_all, name),
        advance=kernel(advance, name),
        choose=kernel(choose, name),
        first_illegal=kernel(first_illegal, name),
        pick_moves=kernel(pick_moves, name),
        histories=kernel(histories, name),
    )
