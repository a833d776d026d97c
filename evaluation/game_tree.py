"""The whole tree of a small game for two, in sequence form.

A position is a deal and the choices made since. It is never stored: the rules play it again.
Forced steps are played at once, so every position is a choice or the end of the game.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, pairwise, permutations, starmap
from math import factorial
from typing import Any

import numpy as np

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Ints
from cardnight.envs.compiled.compiling import Struct, compiled, kernel
from cardnight.envs.compiled.rng import scramble
from cardnight.envs.engine.events import RING, as_seen
from cardnight.envs.engine.kernels import NO_MOVE
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import Rules
from cardnight.envs.layouts.menu import moves_at
from cardnight.envs.seats.seating import Seating
from cardnight.errors import InputError

MOST_POSITIONS = 15_000_000  # A tree of this size takes about 2 GB.
AT_ONCE = 2048
SEATS = (0, 1)

_ROOM_FOR_MOVES = 32  # More than the cards of any game within the limit.
_POSITION = np.dtype(
    [
        ("legal", np.int64),
        ("key", np.uint64),  # Of the information state.
        ("rewards", np.float64, (len(SEATS),)),
        ("wins", np.int8, (len(SEATS),)),
        ("moves", np.int8),
        ("seat", np.int8),
    ],
    align=True,
)
_WOULD_DO = "The rule set tiny or small would do: try --rules small, with no other option"

Progress = Callable[[float, str], None]


def silent(_share: float, _note: str) -> None:
    """Report no progress."""


class GameTree:
    """Every information state with a choice, and every end of the game.

    A sequence is one move in one state, and stands for all of that seat's choices up to that move.
    It is a flat index into an array of states × moves. Sequence 0 is "no choice yet".
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._tables = Tables(rules.game, [rules.options], AT_ONCE)
        self._seating = Seating(self._tables, [])
        self._tables.remember(1)
        self._deck = np.array(rules.game.deck(rules.options), np.int8)
        self._hand_size = rules.options.hand_size
        self.size = self._estimated_size()
        self.levels: list[slice] = []  # Of states. A state's parent is in an earlier level.

    def walk(self, progress: Progress = silent) -> None:
        """Visit every position, unless that has been done."""
        if self.levels:
            return
        self._deals = self._deck[np.fromiter(self._orders(), (np.int8, len(self._deck)))]
        self.chance = 1 / len(self._deals)
        deals = np.arange(len(self._deals), dtype=np.int32)
        paths = np.zeros((len(deals), 0), np.int8)
        last = np.zeros((len(deals), len(SEATS)), np.int32)  # Each seat's latest sequence.
        # By level: each new state's deal, path, parent and number of moves. State 0 is a dummy.
        states = [(deals[:1], paths[:1], last[:1, 0], np.ones(1, np.int8))]
        numbers, firsts, ends, visited = {0: 0}, [1], [], 0
        while len(deals):
            parts = []
            for rows in in_parts(len(deals)):
                parts.append(self._survey(self._deals[deals[rows]], paths[rows]))
                visited += len(deals[rows])
                progress(min(visited / self.size, 1), f"{visited:,} positions")
            found = np.concatenate(parts)
            over = found["legal"] == 0
            ends.append((last[over], found["rewards"][over], found["wins"][over]))
            deals, paths, last, found = deals[~over], paths[~over], last[~over], found[~over]
            keys = found["key"].tolist()
            state = np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)
            distinct, first = np.unique(state, return_index=True)
            new, seats, moves = first[distinct >= firsts[-1]], found["seat"], found["moves"]
            states.append((deals[new], paths[new], last[new, seats[new]], moves[new]))
            firsts.append(len(numbers))
            rows, places = (np.arange(_ROOM_FOR_MOVES) < moves[:, None]).nonzero()
            made = moves_at(found["legal"][rows], places.copy()).astype(np.int8)
            deals, paths, last = deals[rows], np.column_stack([paths[rows], made]), last[rows]
            last[np.arange(len(rows)), seats[rows]] = state[rows] * _ROOM_FOR_MOVES + places
        self._keep(states, ends)
        self.size, self.levels = visited, [*starmap(slice, pairwise(firsts))]

    def _keep(self, states: Sequence[Sequence[Array]], ends: Sequence[Sequence[Array]]) -> None:
        deals, paths, parents, moves = zip(*states, strict=True)
        self._deal_of, counts = np.concatenate(deals), np.concatenate(moves)
        self._paths = np.concatenate(
            [
                np.pad(each, [(0, 0), (0, len(paths) - each.shape[1])], constant_values=NO_MOVE)
                for each in paths
            ]
        )
        self.is_move = np.arange(counts.max()) < counts[:, None]
        last, self.rewards, self.wins = (  # Each by seat and end.
            np.concatenate(each).T.copy() for each in zip(*ends, strict=True)
        )
        # The latest sequence of a state's seat, and of each seat at an end.
        self.parents, self.ends = (
            np.ravel_multi_index(divmod(each, _ROOM_FOR_MOVES), self.is_move.shape)
            for each in (np.concatenate(parents), last)
        )

    def seen_in(self, states: Ints, order: Sequence[int], history: int) -> tuple[Array, ...]:
        """What an agent is shown in up to `AT_ONCE` states, if its hand was dealt in `order`."""
        deals, tables = self._deals[self._deal_of[states]], self._tables
        deals[:, : 2 * len(order)] = deals[:, [2 * card + seat for card in order for seat in SEATS]]
        tables.remember(history)
        rows = self._play(deals, self._paths[states])
        seats = tables.seats_to_act(rows)
        return *tables.observe(rows, seats), *(
            [tables.recall(rows, seats, history)] if history else []
        )

    def _orders(self) -> Iterator[tuple[int, ...]]:
        """Every order of the deck in which each hand is dealt from its lowest card up."""
        cards = range(len(self._deck))
        for first in combinations(cards, self._hand_size):
            others = [card for card in cards if card not in first]
            for second in combinations(others, self._hand_size):
                dealt = (*chain(*zip(first, second, strict=True)),)
                yield from (dealt + rest for rest in permutations({*others} - {*second}))

    def _play(self, deals: Array, paths: Array) -> Ints:
        """Lay these positions out on the first tables, and return those tables' indices."""
        structs, rows = self._tables.structs, np.arange(len(deals))
        structs["stock"][: len(deals), : deals.shape[1]] = deals[:, ::-1]
        structs["stacked"][: len(deals)] = True
        self._seating.deal(rows)
        for moves in paths.T:
            made = rows[moves != NO_MOVE]
            self._seating.play(made, moves[made].astype(np.int64))
        return rows

    def _survey(self, deals: Array, paths: Array) -> Array:
        found = np.empty(len(self._play(deals, paths)), _POSITION)
        _survey(self._tables.structs, found)
        return found

    def _estimated_size(self) -> float:
        """Knuth's estimate: a random line of play stands for all those that it passed over."""
        deals, generator = _count_deals(self.rules), np.random.default_rng(0)
        decks = generator.permuted(np.tile(self._deck, (AT_ONCE, 1)), axis=1)
        lines, size = np.full(AT_ONCE, deals / AT_ONCE), float(deals)
        found = self._survey(decks, np.zeros((AT_ONCE, 0), np.int8))
        while len(rows := found["moves"].nonzero()[0]):
            lines *= found["moves"]
            size += lines.sum()
            places = generator.integers(found["moves"][rows])
            self._seating.play(rows, moves_at(found["legal"][rows], places))
            _survey(self._tables.structs, found)
        return size


def in_parts(count: int) -> Iterator[slice]:
    return (slice(start, start + AT_ONCE) for start in range(0, count, AT_ONCE))


@kernel
def _survey(tables: Array, positions: Array) -> None:
    for row in range(len(positions)):
        table, position = tables[row], positions[row]
        position.legal, position.moves = table.legal, bitset.size(table.legal)
        position.seat, position.key = table.seat, _hash_of_what_is_seen(table)
        for seat in SEATS:
            position.rewards[seat], position.wins[seat] = table.rewards[seat], table.won[seat]


@compiled
def _hash_of_what_is_seen(table: Struct) -> Any:
    """Of every event, as the seat to act saw it. A small game's events all fit in the ring."""
    key: Any = np.uint64(table.seat + 1)
    for event in range(table.episode_began, table.reported):
        kind, seat, card, other, number = as_seen(table.events[event & (RING - 1)], table.seat)
        key = scramble(key ^ np.uint64(kind | seat << 8 | card << 16 | other << 24 | number << 32))
    return key


def _count_deals(rules: Rules) -> int:
    cards = len(rules.game.deck(rules.options))
    orders_of_a_hand = factorial(rules.options.hand_size)
    return factorial(cards) // (orders_of_a_hand * orders_of_a_hand)


@lru_cache(1)  # A training run asks about the same tree many times.
def tree_of(rules: Rules) -> GameTree:
    """The tree, not yet walked. Raises an `InputError` that says why, if it cannot be."""
    if not rules.options.can_be_solved:
        raise InputError(
            "exact answers need one round of Crazy Eights for two players, with no reshuffle, "
            f"and this is {rules}. {_WOULD_DO}"
        )
    if (deals := _count_deals(rules)) > MOST_POSITIONS:
        size = f"{deals:.1e} deals, each with many positions"
    elif (tree := GameTree(rules)).size > MOST_POSITIONS:
        size = f"{tree.size:.1e} positions"
    else:
        return tree
    raise InputError(
        f"this game is too large for an exact answer: it has about {size}, "
        f"and the limit is {MOST_POSITIONS:,} positions. {_WOULD_DO}"
    )


def is_small(rules: Rules) -> bool:
    """Whether the game's tree can be walked."""
    try:
        tree_of(rules)
    except InputError:
        return False
    return True
