"""Every seat of many tables, stepped in one compiled call."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from cardnight.envs.bases import ManyTables, Restorable
from cardnight.envs.compiled.arrays import Array, Flags, Floats, Ints
from cardnight.envs.compiled.threads import LIGHT, by_rows, in_order, spans
from cardnight.envs.engine.episode import PLAYING, TERMINATED, TRUNCATED
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.seeds import Purpose, generators
from cardnight.envs.engine.tables import Tables
from cardnight.envs.mix import Mix, checked_mix, rule_sets
from cardnight.envs.seats.seating import Seating


class Batch(Restorable, ManyTables):
    """Many tables, stepped together. A table is dealt again as soon as its episode ends.

    `game` is the `Game`. For `tables`, `seed`, `history`, `menu`, `mix`, `skip_forced`, `threads`
    and `options`, see `batch()`. `observations`, `masks`, `histories`, `menu_actions` and `seats`
    belong to the seat to act at each table. `rewards` (tables × seats), `terminated` and
    `truncated` are the last step's results. Every step makes new arrays, which you may keep.

    >>> envs = batch = crazy_eights_v0.batch(8, seed=0)
    """

    histories: Array | None = None
    mix: Mix = ()
    _final_histories: Array | None = None
    _inner = "_tables", "_finals", "_skipper", "_players"
    _state_paths: ClassVar = {"tables": "_tables.stored", "finals": "_finals.stored"}

    def __init__(
        self,
        game: Game,
        tables: int,
        seed: int | None = None,
        history: int = 0,
        menu: bool = False,
        *,
        mix: Sequence[Mapping[str, Any]] = (),
        skip_forced: bool = False,
        threads: int = 1,
        **options: Any,
    ) -> None:
        self.game, self.mix = game, checked_mix(mix)
        self.options = game.options_from(options)
        self._start_with(tables, "raise", skip_forced, history, menu, threads)
        self._seed(seed)
        self.reset()

    def _build(
        self, tables: int, illegal: Any, skip_forced: bool, history: int, menu: bool, threads: int
    ) -> None:
        in_force = rule_sets(self.game, self.options, self.mix, tables)
        self.options, self._players = in_force[0], max(each.players for each in in_force)
        self._tables = Tables(self.game, in_force, tables, menu, threads)
        self._finals = Tables(self.game, in_force, tables, menu)
        if history:
            self._tables.keep_events(history)
            self._finals.listen()
        self._skipper = Seating(self._tables, []) if skip_forced else None

    def __len__(self) -> int:
        return len(self._tables.all)

    def reset(self, seed: int | None = None) -> None:
        """Start new episodes. Table 0 gets the same cards as an AEC env reset with this `seed`.

        With no seed, the generators go on from where they are.

        >>> batch.reset(seed=1)
        """
        if seed is not None:
            self._seed(seed)
        self._deal(self._tables.all)
        self._clear_results(len(self))
        self._look()

    def _deal(self, indices: Ints) -> None:
        tables, skipper = self._tables, self._skipper
        tables.start(indices)
        if skipper:
            dealt = tables.structs[indices]
            skipper.play_on(indices)
            # A round that is forced from its first step is left for `step`, which can report it.
            now = tables.structs
            over = (now["status"][indices] != PLAYING) | (now["rounds"][indices] != dealt["rounds"])
            now[indices[over]] = dealt[over]

    def _go_on_from(self, structs: Array) -> None:
        self._tables.structs[:] = structs
        self._clear_results(len(self))
        self._look()

    def _look(self) -> None:
        tables = self._tables
        self.seats = tables.seats_to_act(tables.all)
        self.observations, self.masks = tables.observe(tables.all, self.seats)
        self._show()

    def _dealt_tables(self) -> Tables:
        return self._tables

    def _show(self) -> None:
        self.observations, self.masks = self._tables.in_api_form(self.observations, self.masks)
        if self._tables.history_length:
            self.histories = self._tables.histories(self._tables.all, self.seats)

    def _clear_results(self, count: int) -> None:
        self.rewards = np.zeros((count, self._players), np.float32)
        self.terminated = np.zeros(count, bool)
        self.truncated = np.zeros(count, bool)
        self._final_histories = None

    def _seed(self, seed: int | None) -> None:
        self._tables.seed(seed, Purpose.DEALS)
        self._rng = int(generators(seed, Purpose.MOVES, np.zeros(1))[0, 0])

    def random_actions(self) -> Ints:
        """A legal move for each table, all equally likely. The batch's seed fixes these too.

        >>> batch.random_actions().shape
        (8,)
        """
        actions, rng = np.empty(len(self), np.int64), np.array([self._rng], np.uint64)
        structs, on_menu = self._tables.structs, self._tables.on_menu
        pick, parts = self.game.kernels.pick_moves, spans(len(self), self._tables.threads, LIGHT)
        in_order(lambda rows, rng: pick(structs[rows], rng, actions[rows], on_menu), parts, rng)
        self._rng = rng.item()
        return actions

    def step(self, actions: Any) -> None:
        """Take `actions`, one for each table. An illegal action raises before any table moves.

        >>> batch.step(batch.masks.argmax(axis=1))
        """
        tables, count = self._tables, len(self)
        moves = tables.moves_for(actions)
        tables.require_legal(tables.all, moves)
        # Freeing the old array first lets NumPy reuse its memory, which is still in the CPU cache.
        del self.observations
        if self._skipper:
            return self._step_to_choices(self._skipper, moves)
        self.observations = np.empty((count, tables.view_size), np.float32)
        self.masks = np.empty((count, self.game.actions), np.int8)
        self.seats = np.empty(count, np.int64)
        self._clear_results(count)
        by_rows(
            tables.threads,
            self.game.kernels.step_all,
            tables.structs,
            moves,
            self._finals.structs,
            self.observations,
            self.masks,
            self.seats,
            self.rewards,
            self.terminated,
            self.truncated,
        )
        self._show()

    def _step_to_choices(self, skipper: Seating, moves: Ints) -> None:
        tables = self._tables
        skipper.earned.fill(0)
        skipper.play(tables.all, moves)
        status = tables.structs["status"]
        self.rewards = skipper.earned[:, : self._players].astype(np.float32)
        self.terminated, self.truncated = status == TERMINATED, status == TRUNCATED
        finished, self._final_histories = self.finished, None
        self._finals.structs[finished] = tables.structs[finished]
        # Read now, since the next deal's forced steps may fill the log.
        self._final_histories = self.final_histories
        self._deal(finished)
        self._look()

    @property
    def finished(self) -> Ints:
        """The tables whose episode ended in the last step."""
        return self._tables.all[self.terminated | self.truncated]

    @property
    def final_observations(self) -> Floats:
        """Every seat's last observation of the episodes just ended: `finished` × seats × values."""
        views, _ = self._tables.in_api_form(*self._finals.observe(*self._finished_seats()))
        return self._by_seat(views)

    @property
    def final_histories(self) -> Array | None:
        """The histories that go with `final_observations`."""
        if self.histories is None or self._final_histories is not None:
            return self._final_histories
        return self._by_seat(self._tables.histories(*self._finished_seats(), self._finals.structs))

    def _seated(self) -> Flags:
        """`finished` × seats: whether the table has that seat."""
        players = self._finals.structs["players"][self.finished]
        return np.asarray(np.arange(self._players) < players[:, None])

    def _finished_seats(self) -> tuple[Ints, Ints]:
        rows, seats = self._seated().nonzero()
        return self.finished[rows], seats.copy()

    def _by_seat(self, rows: Array) -> Array:
        seated = self._seated()
        whole = np.zeros((*seated.shape, *rows.shape[1:]), rows.dtype)
        whole[seated] = rows
        return whole
