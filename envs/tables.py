"""An array of tables of one game: the checked way into the compiled rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cardnight.envs.arrays import Array, Floats, Ints, Masks
from cardnight.envs.game import Game
from cardnight.envs.kernels import ALL_LEGAL
from cardnight.envs.luck import Purpose, lucks
from cardnight.envs.options import Options, whole_number


class Tables:
    """`count` tables, which take the given sets of options in turn."""

    def __init__(self, game: Game, options: Sequence[Options], count: int) -> None:
        self.game = game
        self.all = np.arange(whole_number("the number of tables", count, low=1))
        kinds = np.concatenate([game.new_table(each) for each in options], dtype=game.table)
        self.records = self._in_game_dtype(kinds[self.all % len(options)])
        self._first_options = options[0]

    def __len__(self) -> int:
        return len(self.all)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.records = self._in_game_dtype(self.records)
        self.all = self.all.copy()  # Some picklers hand arrays back read-only.

    def _in_game_dtype(self, records: Array) -> Array:
        # Numba finds its code far sooner for the very dtype object that it has seen before.
        return np.require(records, requirements=["C", "A", "W"]).view(self.game.table)

    def seed(self, seed: int | None, purpose: Purpose, deals: Ints | None = None) -> None:
        """Fix every deal to come. Tables given the same number in `deals` get the same cards."""
        self.records["deal_luck"] = lucks(seed, purpose, self.all if deals is None else deals)

    def stack(self, deck: object) -> None:
        """Have every table's next deal use this order of cards."""
        self.game.stack_deck(self.records[0], self._first_options, deck)
        self.records["stock"] = self.records["stock"][0]
        self.records["stacked"] = True

    def start(self, indices: Ints) -> None:
        self.game.kernels.start(self.records, indices)

    def seats_to_act(self, indices: Ints) -> Ints:
        return self.records["seat"][indices].astype(np.int64)

    def observe(self, indices: Ints, seats: Ints) -> tuple[Floats, Masks]:
        return observe(self.game, self.records, indices, seats)

    def first_illegal(self, indices: Ints, actions: Ints) -> int | None:
        """The first row of `actions` that its table does not allow."""
        row = self.game.kernels.first_illegal(self.records, indices, actions)
        return None if row == ALL_LEGAL else row

    def require_legal(self, indices: Ints, actions: Ints) -> None:
        if (row := self.first_illegal(indices, actions)) is not None:
            table = self.records[indices[row]]
            where = f"for player_{table.seat} at table {indices[row]}"
            raise self.game.illegal_move(int(actions[row]), table.legal, where)

    def describe(self, index: int) -> dict[str, Any]:
        return self.game.describe(self.records[whole_number("table", index, 0, len(self) - 1)])

    def state(self, index: int) -> Floats:
        index = whole_number("table", index, 0, len(self) - 1)
        layout = self.game.state
        flat = np.zeros(layout.size, np.float32)
        state = layout.read(flat)
        views, _ = self.observe(self.all[[index]], np.zeros(1, np.int64))
        seen = self.game.view.read(views[0])
        for name in set(layout.dtype.names or ()) & set(seen.dtype.names):
            state[name] = seen[name]
        self.game.write_state(self.records[index], state)
        return flat


def observe(game: Game, records: Array, indices: Ints, seats: Ints) -> tuple[Floats, Masks]:
    """What each of `seats` sees of its table, and its legal moves, in new arrays."""
    views = np.empty((len(indices), game.view.size), np.float32)
    masks = np.empty((len(indices), game.actions), np.int8)
    game.kernels.observe(records, indices, seats, views, masks)
    return views, masks
