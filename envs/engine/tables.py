"""An array of tables of one game. It validates input before the compiled rules get it."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from gymnasium import spaces

from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.compiled.threads import HEAVY, MAX_THREADS, by_rows
from cardnight.envs.engine import events, history
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.kernels import ILLEGAL
from cardnight.envs.engine.options import Options
from cardnight.envs.engine.seeds import Purpose, generators
from cardnight.envs.layouts.layout import Layout
from cardnight.envs.layouts.menu import move_at, moves_at
from cardnight.errors import IllegalMoveError
from cardnight.validation import whole_number

Empty = Callable[[tuple[int, int], Any], Array]  # Like `np.empty`.

MAX_TABLES = 10_000_000
MAX_EVENTS = 10**9  # Tables × history.

_VIEWS_AT_ONCE = 16
# Each table's event buffer starts this many entries later than the previous table's. If all began
# at the same entry, they would compete for the same few lines of the processor's cache.
_RING_STAGGER = 37


class Tables:
    """`count` tables. Table i uses `options[i % len(options)]`. All show their rules, or none."""

    reports = False
    logs: Array | None = None  # The event logs, once `keep_events` is called.
    history_length = 0
    _keeps_all = _grown = False
    _remembered = 0  # How many events are kept for the agents.

    def __init__(
        self,
        game: Game,
        options: Sequence[Options],
        count: int,
        menu: bool = False,
        threads: int = 1,
    ) -> None:
        self.game, self.threads = game, whole_number("threads", threads, 1, MAX_THREADS)
        self.on_menu = menu  # If set, the API's observations are menus, and its actions indices.
        self.all = np.arange(whole_number("the number of tables", count, 1, MAX_TABLES))
        self.rule_sets, self.shows_rules = options, options[0].shows_rules
        self.structs = game.converted(game.new_tables(options, count), options, reports=False)
        self._spare: list[tuple[Floats, Masks]] = []

    def __len__(self) -> int:
        return len(self.all)

    @property
    def stored(self) -> tuple[Array, Array | None]:
        """All that play changes, for a pickle."""
        return self.structs, self.logs

    @stored.setter
    def stored(self, stored: tuple[Array, Array | None]) -> None:
        structs, logs = stored
        if logs is not None:
            self.reports, self.logs = True, logs.copy()
        self.structs = self.game.converted(structs, self.rule_sets, self.reports)

    def options_at(self, index: int) -> Options:
        return self.rule_sets[index % len(self.rule_sets)]

    def space(self, layout: Layout) -> "spaces.Box[Any]":
        """The space of a view or a state, in the form that these tables give it."""
        wide = any(each.needs_wide_bounds for each in self.rule_sets)
        return layout.form(self.shows_rules).space(wide)

    @cached_property
    def view_size(self) -> int:
        return self.game.view.form(self.shows_rules).size

    def seed(self, seed: int | None, purpose: Purpose, deals: Ints | None = None) -> None:
        """Fix every deal to come. Tables given the same number in `deals` get the same cards."""
        self.structs["deal_rng"] = generators(seed, purpose, self.all if deals is None else deals)

    def stack(self, deck: object, indices: Ints | None = None) -> None:
        """Have the next deal at these tables, or at all, use this order of cards."""
        indices = self.all if indices is None else indices
        stacked = self.structs[:1].copy()
        for kind in np.unique(indices % len(self.rule_sets)):  # The deck must suit every table.
            self.game.stack_deck(stacked[0], self.rule_sets[kind], deck)
        self.structs["stock"][indices] = stacked["stock"]
        self.structs["stacked"][indices] = True

    def start(self, indices: Ints) -> None:
        if self._grown:  # Free the extra log space that a long episode needed.
            self.logs, self._grown = history.new_log(1, self._kept), False
        by_rows(self.threads, partial(self.game.kernels.start, self.structs), indices, least=HEAVY)

    def seats_to_act(self, indices: Ints) -> Ints:
        return self.structs["seat"][indices].astype(np.int64)

    def observe(self, indices: Ints, seats: Ints, empty: Empty = np.empty) -> tuple[Floats, Masks]:
        return observe(self.game, self.structs, indices, seats, empty, self.threads)

    def in_api_form(self, views: Floats, masks: Masks) -> tuple[Floats, Masks]:
        """Turn the results of `observe` into menus, if the API uses menus."""
        if not self.on_menu:
            return views, masks
        return self.game.menu.offer(views, masks, threads=self.threads)

    def new_view(self) -> tuple[Floats, Masks]:
        """Uninitialised arrays for one observation and its mask."""
        if not self._spare:  # Slicing takes half the time of allocating.
            self._spare = [*zip(*_new_views(self.game, self.structs, _VIEWS_AT_ONCE), strict=True)]
        return self._spare.pop()

    def observation_of(self, seat: int) -> dict[str, Array]:
        """The observation dict that an API hands to a seat at the first table."""
        view, mask = self.new_view()
        self.game.kernels.observe_one(self.structs, seat, view, mask)
        return self.as_observation(seat, view, mask)

    def as_observation(self, seat: int, view: Floats, mask: Masks) -> dict[str, Array]:
        """`observation_of`, from a view and a mask that a kernel has just written."""
        if self.on_menu:
            menus, masks = self.game.menu.offer(view[None], mask[None])
            view, mask = menus[0], masks[0]
        seen: dict[str, Array] = {"observation": view, "action_mask": mask}
        if self.history_length:
            seen["history"] = self.histories(self.all, np.array([seat]))[0]
        return seen

    def legal_moves(self) -> Ints:
        """Each table's legal moves as a bit set. A finished game allows only the idle action."""
        legal = self.structs["legal"]
        return np.where(legal == 0, 1 << self.game.idle_action, legal)

    def menu_actions(self) -> Ints:
        """Tables × menu length: the action at each place, and −1 after the last."""
        return self.game.menu.actions_among(self.structs["legal"])

    def move_for(self, action: Any) -> int:
        """The move that an API's action stands for at the first table. It may be illegal."""
        checked = self.game.checked_action(action, self.on_menu)
        if not self.on_menu:
            return checked
        legal = self.structs["legal"].item(0)
        return move_at(legal, checked) if legal else self.game.idle_action

    def moves_for(self, actions: Any) -> Ints:
        """`move_for` at every table. Only menu actions have their range checked here."""
        checked = self.game.checked_actions(actions, len(self))
        if not self.on_menu:
            return checked
        self.game.require_in_space(checked, menu=True)
        return moves_at(self.legal_moves(), checked)

    def first_illegal(self, indices: Ints, actions: Ints) -> int | None:
        """The first row of `actions` that its table does not allow."""
        return self.game.kernels.first_illegal(self.structs, indices, actions)

    def require_legal(self, indices: Ints, actions: Ints) -> None:
        if (row := self.first_illegal(indices, actions)) is not None:
            table = self.structs[indices[row]]
            where = f"for player_{table.seat} at table {indices[row]}"
            raise self.game.illegal_move(int(actions[row]), table.legal, where)

    def make_move(self, action: int) -> None:
        """Step the only table and log its events. An illegal move raises an error that says why."""
        game, table = self.game, self.structs[0]
        if game.step_one(self.structs, action, *self.new_view())[1] == ILLEGAL:
            why = "the rules do not allow it" if table.legal else "the game was over"
            number = table.episode_steps + 1
            raise IllegalMoveError(f"move {number} is {game.action_names[action]!r}, but {why}")
        self.collect(self.all)

    def listen(self) -> None:
        """Have the rules report events. `structs` is then a new array."""
        self.reports = True
        self.structs = self.game.converted(self.structs, self.rule_sets, self.reports)

    def keep_events(self, length: int = 0, whole_episode: bool = False) -> None:
        """Log the last step's events and `length` more, or a single table's `whole_episode`."""
        whole_number("tables × history", len(self) * length, 0, MAX_EVENTS)
        self.history_length, self._keeps_all = length, whole_episode
        self.logs = history.new_log(len(self), self._kept)
        self.listen()
        self.structs["reported"] = self.all * _RING_STAGGER

    def remember(self, length: int) -> None:
        """Keep at least `length` events for the agents, in the episodes that start from now on."""
        if length <= self._kept:
            return
        self._remembered = length
        if self.logs is None:
            return self.keep_events()
        # Tiling a ring buffer leaves event n at index n % size for the new size too.
        times = history.new_log(1, length).size // self.logs.shape[1]
        self.logs = np.tile(self.logs, max(times, 1))

    @property
    def _kept(self) -> int:
        return max(self.history_length, self._remembered)

    def recall(self, indices: Ints, seats: Ints, length: int) -> Array:
        """Like `histories`, but for a `length` that was passed to `remember`."""
        return self._histories(self.structs, indices, seats, length)

    def collect(self, indices: Ints) -> None:
        """Move these tables' events from their structs to the logs."""
        self._histories(self.structs, indices, indices, 0)

    def histories(self, indices: Ints, seats: Ints, structs: Array | None = None) -> Array:
        """Each seat's latest events as integers. `structs` may be copies saved in the last step."""
        structs = self.structs if structs is None else structs
        return self._histories(structs, indices, seats, self.history_length)

    def _histories(self, structs: Array, indices: Ints, seats: Ints, length: int) -> Array:
        assert self.logs is not None
        if (
            self._keeps_all
            and structs["reported"][0] - structs["episode_began"][0] > self.logs.size
        ):
            self.logs, self._grown = np.tile(self.logs, 2), True
        rows = np.empty((len(indices), length * history.COLUMNS), np.int32)
        threads = self.threads if indices is self.all else 1  # Others may name a table twice.
        write = partial(self.game.kernels.histories, structs, self.logs)
        by_rows(threads, write, indices, seats, rows)
        return rows.reshape(len(indices), length, history.COLUMNS)

    def whole_history(self, seat: int) -> list[events.Event]:
        """Every event of the episode as `seat` saw it. Needs `keep_events(whole_episode=True)`."""
        assert self._keeps_all
        assert self.logs is not None
        self.collect(self.all)
        table, cards = self.structs[0], self.game.card_names(self.options_at(0))
        span = range(table.episode_began, table.reported)
        return events.read(self.logs[0], span, seat, self.game.events, cards)

    def last_step(self, index: int) -> list[events.Event]:
        return (
            self.game.last_step(self.structs[index], self.options_at(index)) if self.reports else []
        )

    def describe(self, index: int) -> dict[str, Any]:
        return self.game.describe(self.structs[whole_number("table", index, 0, len(self) - 1)])

    def state(self, index: int) -> Floats:
        index = whole_number("table", index, 0, len(self) - 1)
        layout = self.game.state.form(self.shows_rules)
        flat = np.zeros(layout.size, np.float32)
        state = layout.read(flat)
        views, _ = self.observe(self.all[[index]], np.zeros(1, np.int64))
        seen = self.game.view.read(views[0])
        for name in set(layout.dtype.names or ()) & set(seen.dtype.names):
            state[name] = seen[name]
        self.game.write_state(self.structs[index], state)
        return flat


def _new_views(
    game: Game, structs: Array, count: int, empty: Empty = np.empty
) -> tuple[Floats, Masks]:
    size, actions = game.sizes(False, structs["shows_rules"].item(0))
    return empty((count, size), np.float32), np.empty((count, actions), np.int8)


def observe(
    game: Game,
    structs: Array,
    indices: Ints,
    seats: Ints,
    empty: Empty = np.empty,
    threads: int = 1,
) -> tuple[Floats, Masks]:
    """What each of `seats` sees of its table, and its legal moves, in new arrays."""
    views, masks = _new_views(game, structs, len(indices), empty)
    by_rows(threads, partial(game.kernels.observe, structs), indices, seats, views, masks)
    return views, masks
