"""The fields that every game's table has, and how an episode starts and ends."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from cardnight.envs.compiled import bitset, blocks
from cardnight.envs.compiled.compiling import Struct, compiled
from cardnight.envs.compiled.rng import RNG, next_bits
from cardnight.envs.engine import events

PLAYING, TERMINATED, TRUNCATED = range(3)


def table_dtype(seats: int, deck_size: int, fields: list[Any]) -> np.dtype[Any]:
    """The struct for one game's table: the common fields, then the game's own."""
    common: list[Any] = [
        ("deal_rng", *RNG),  # Apart from `rng`, so that play never changes a later deal.
        ("rng", *RNG),
        ("legal", np.int64),  # The moves open to `seat`, as a bit set.
        ("rewards", np.float64, (seats,)),  # Of the last step.
        ("episode_steps", np.int64),
        ("round_steps", np.int32),
        ("max_steps", np.int32),
        ("rounds", np.int32),
        ("scores", np.int32, (seats,)),
        ("won", np.int8, (seats,)),
        ("players", np.int64),
        ("seat", np.int64),  # The seat to act.
        ("status", np.int64),
        ("deck_size", np.int64),
        ("stacked", np.bool_),  # The next deal takes `stock` as it lies, with no shuffle.
        ("shows_rules", np.bool_),  # Its observations have the house rules.
        ("stock", np.int8, (deck_size,)),  # The next card is the last one.
    ]
    return np.dtype((np.record, np.dtype(common + fields, align=True)))


def read_whole(table: Struct) -> Struct:
    """A struct's fields as Python values. One read of all is faster than a few single reads."""
    return SimpleNamespace(**dict(zip(table.dtype.names, table.item(), strict=True)))


@compiled
def begin_episode(table: Struct) -> None:
    table.status = PLAYING
    table.episode_steps = 0
    table.rounds = 0
    events.begin_episode(table)
    blocks.clear(table.scores)
    blocks.clear(table.won)
    blocks.clear(table.rewards)


@compiled
def begin_round(table: Struct) -> None:
    table.rng[0] = next_bits(table.deal_rng)
    table.round_steps = 0
    table.rounds += 1


@compiled
def begin_step(table: Struct) -> None:
    blocks.clear(table.rewards)
    events.begin_step(table)
    table.round_steps += 1
    table.episode_steps += 1


@compiled
def end_episode(table: Struct, status: int) -> None:
    table.status = status
    table.legal = bitset.EMPTY


@compiled
def truncate_if_endless(table: Struct) -> None:
    if table.status == PLAYING and table.round_steps >= table.max_steps:
        events.report(table, events.CUT_OFF)
        end_episode(table, TRUNCATED)


@compiled
def pay(table: Struct, seat: int, amount: float) -> None:
    """Reward `seat` with `amount`. The other seats share the cost equally, so the sum is zero."""
    for other in range(table.players):
        table.rewards[other] = -amount / (table.players - 1)
    table.rewards[seat] = amount


@compiled
def forfeit(table: Struct) -> None:
    """End the episode with a loss for the seat to act, which made an illegal move."""
    events.begin_step(table)
    events.report(table, events.FORFEIT, int(table.seat))
    pay(table, table.seat, -1.0)
    end_episode(table, TERMINATED)


@compiled
def seat_at(table: Struct, seat: int, places_left: int) -> int:
    """The seat `places_left` to the left of `seat` (right if negative), within one lap."""
    seat += places_left
    if seat >= table.players:
        seat -= table.players
    elif seat < 0:
        seat += table.players
    return seat


@compiled
def places_left(table: Struct, observer: int, seat: int) -> int:
    """How far `seat` sits to the left of `observer`."""
    return seat_at(table, seat, -observer)
