"""An array of tables of one game: the checked way into the compiled rules."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.engine import events, history
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.kernels import ALL_LEGAL, Kernels
from cardnight.envs.engine.menu import move_at, moves_at
from cardnight.envs.engine.options import Options, flag, whole_number
from cardnight.envs.engine.seeds import Purpose, generators
from cardnight.errors import InputError

Empty = Callable[[tuple[int, int], Any], Array]  # Like `np.empty`.

MAX_TABLES = 10_000_000
MAX_EVENTS = 10**9  # Tables × history.

_VIEWS_AT_ONCE = 16


class Tables:
    """`count` tables, which take the given sets of options in turn."""

    reports = False
    logs: Array | None = None  # Of events, once `keep_events` is called.
    history_length = 0
    on_menu = False  # How the API that holds these tables shows them and takes actions.
    _keeps_all = _grown = False
    _remembered = 0  # Events kept for the agents.

    def __init__(self, game: Game, options: Sequence[Options], count: int) -> None:
        self.game = game
        self.all = np.arange(whole_number("the number of tables", count, 1, MAX_TABLES))
        kinds = np.concatenate([game.new_table(each) for each in options], dtype=game.table)
        self.records = self._in_game_dtype(kinds[self.all % len(options)])
        self._first_options = options[0]
        self._spare: list[tuple[Floats, Masks]] = []

    def __len__(self) -> int:
        return len(self.all)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_spare": []}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _spare=[])
        self.records = self._in_game_dtype(self.records)
        self.all = self.all.copy()  # Some picklers hand arrays back read-only.
        self.logs = None if self.logs is None else self.logs.copy()

    def _in_game_dtype(self, records: Array) -> Array:
        dtype = self.game.reporting_table if self.reports else self.game.table
        if records.dtype != dtype:  # Until now it had fewer fields, here or in an earlier release.
            old, records = records, np.zeros(len(records), dtype)
            for name in old.dtype.names or ():
                records[name] = old[name]
        # Numba finds its code far sooner for the very dtype object that it has seen before.
        return np.require(records, requirements=["C", "A", "W"]).view(dtype)

    @property
    def kernels(self) -> Kernels:
        return self.game.reporting_kernels if self.reports else self.game.kernels

    def seed(self, seed: int | None, purpose: Purpose, deals: Ints | None = None) -> None:
        """Fix every deal to come. Tables given the same number in `deals` get the same cards."""
        self.records["deal_rng"] = generators(seed, purpose, self.all if deals is None else deals)

    def stack(self, deck: object, indices: Ints | None = None) -> None:
        """Have the next deal at these tables, or at all, use this order of cards."""
        indices = self.all if indices is None else indices
        self.game.stack_deck(self.records[indices[0]], self._first_options, deck)
        self.records["stock"][indices] = self.records["stock"][indices[0]]
        self.records["stacked"][indices] = True

    def start(self, indices: Ints) -> None:
        if self._grown:  # A long episode's room is given back.
            self.logs, self._grown = history.new_log(1, self._kept), False
        self.kernels.start(self.records, indices)

    def seats_to_act(self, indices: Ints) -> Ints:
        return self.records["seat"][indices].astype(np.int64)

    def observe(self, indices: Ints, seats: Ints, empty: Empty = np.empty) -> tuple[Floats, Masks]:
        return observe(self.game, self.records, indices, seats, empty)

    def use_menu(self, menu: object) -> None:
        self.on_menu = flag("menu", menu)
        if menu and self.game.menu is None:
            raise InputError(f"{self.game.title} has no menu")

    def shown(self, views: Floats, masks: Masks) -> tuple[Floats, Masks]:
        """What `observe` gave, in the form that the API hands out."""
        return self.game.menu.offer(views, masks) if self.on_menu else (views, masks)

    def new_view(self) -> tuple[Floats, Masks]:
        """Room for one observation and its mask."""
        if not self._spare:  # Slicing takes half the time of allocating.
            self._spare = [*zip(*_new_views(self.game, _VIEWS_AT_ONCE), strict=True)]
        return self._spare.pop()

    def show_one(self, seat: int) -> dict[str, Array]:
        """All that an API hands a seat at the first table."""
        view, mask = self.new_view()
        self.kernels.observe_one(self.records, seat, view, mask)
        return self.shown_one(seat, view, mask)

    def shown_one(self, seat: int, view: Floats, mask: Masks) -> dict[str, Array]:
        if self.on_menu:
            menus, masks = self.game.menu.offer(view[None], mask[None])
            view, mask = menus[0], masks[0]
        seen: dict[str, Array] = {"observation": view, "action_mask": mask}
        if self.history_length:
            seen["history"] = self.histories(self.all, np.array([seat]))[0]
        return seen

    def legal_moves(self) -> Ints:
        """As bit sets. Where the game is over, that is the idle action."""
        legal = self.records["legal"]
        return np.where(legal == 0, 1 << self.game.idle_action, legal)

    def move_for(self, action: Any) -> int:
        """The move that an API's action stands for at the first table. It may be illegal."""
        checked = self.game.checked_action(action, self.on_menu)
        if not self.on_menu:
            return checked
        legal = self.records["legal"].item(0)
        return move_at(legal, checked) if legal else self.game.idle_action

    def moves_for(self, actions: Any) -> Ints:
        """`move_for` at every table. A move outside the space is only refused on the menu."""
        checked = self.game.checked_actions(actions, len(self))
        if not self.on_menu:
            return checked
        self.game.require_in_space(checked, menu=True)
        return moves_at(self.legal_moves(), checked)

    def first_illegal(self, indices: Ints, actions: Ints) -> int | None:
        """The first row of `actions` that its table does not allow."""
        row = self.kernels.first_illegal(self.records, indices, actions)
        return None if row == ALL_LEGAL else row

    def require_legal(self, indices: Ints, actions: Ints) -> None:
        if (row := self.first_illegal(indices, actions)) is not None:
            table = self.records[indices[row]]
            where = f"for player_{table.seat} at table {indices[row]}"
            raise self.game.illegal_move(int(actions[row]), table.legal, where)

    def listen(self) -> None:
        """Have the rules report events. `records` is then a new array."""
        self.reports = True
        self.records = self._in_game_dtype(self.records)

    def keep_events(self, length: int = 0, whole_episode: bool = False) -> None:
        """Keep the last step's events and `length` more or, at a single table, all of them."""
        whole_number("tables × history", len(self) * length, 0, MAX_EVENTS)
        self.history_length, self._keeps_all = length, whole_episode
        self.logs = history.new_log(len(self), self._kept)
        self.listen()
        # Rings that began at one place would all compete for the same few lines of the cache.
        self.records["reported"] = self.all * 37

    def remember(self, length: int) -> None:
        """Keep so many events for an agent, of the episodes that start from now on."""
        if length <= self._kept:
            return
        self._remembered = length
        if self.logs is None:
            return self.keep_events()
        # Repeated, a ring has each event in its new place too.
        times = history.new_log(1, length).size // self.logs.shape[1]
        self.logs = np.tile(self.logs, max(times, 1))

    @property
    def _kept(self) -> int:
        return max(self.history_length, self._remembered)

    def recall(self, indices: Ints, seats: Ints, length: int) -> Array:
        """`histories` of another length, which the tables were told to `remember`."""
        return self._histories(self.records, indices, seats, length)

    def collect(self, indices: Ints) -> None:
        """Move these tables' events from their records to the logs."""
        self._histories(self.records, indices, indices, 0)

    def histories(self, indices: Ints, seats: Ints, records: Array | None = None) -> Array:
        """Each seat's last events as integers. `records` may be copies from the last step."""
        records = self.records if records is None else records
        return self._histories(records, indices, seats, self.history_length)

    def _histories(self, records: Array, indices: Ints, seats: Ints, length: int) -> Array:
        assert self.logs is not None
        if (
            self._keeps_all
            and records["reported"][0] - records["episode_began"][0] > self.logs.size
        ):
            self.logs, self._grown = np.tile(self.logs, 2), True
        rows = np.empty((len(indices), length * history.COLUMNS), np.int32)
        self.kernels.histories(records, self.logs, indices, seats, rows)
        return rows.reshape(len(indices), length, history.COLUMNS)

    def whole_history(self, seat: int) -> list[events.Event]:
        """All that a seat has seen of the episode, at a single table that keeps it."""
        assert self._keeps_all
        assert self.logs is not None
        self.collect(self.all)
        table, cards = self.records[0], self.game.card_names(self._first_options)
        span = range(table.episode_began, table.reported)
        return events.read(self.logs[0], span, seat, self.game.events, cards)

    def last_step(self, index: int) -> list[events.Event]:
        return self.game.last_step(self.records[index], self._first_options) if self.reports else []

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


def _new_views(game: Game, count: int, empty: Empty = np.empty) -> tuple[Floats, Masks]:
    return empty((count, game.view.size), np.float32), np.empty((count, game.actions), np.int8)


def observe(
    game: Game, records: Array, indices: Ints, seats: Ints, empty: Empty = np.empty
) -> tuple[Floats, Masks]:
    """What each of `seats` sees of its table, and its legal moves, in new arrays."""
    views, masks = _new_views(game, len(indices), empty)
    kernels = game.reporting_kernels if records.dtype is game.reporting_table else game.kernels
    kernels.observe(records, indices, seats, views, masks)
    return views, masks
