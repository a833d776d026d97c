"""Every seat of many tables, stepped in one compiled call."""

from typing import Any

import numpy as np

from cardnight.envs.arrays import Floats, Ints
from cardnight.envs.game import Game
from cardnight.envs.luck import Purpose, lucks
from cardnight.envs.recycling import Recycler
from cardnight.envs.tables import Tables


class Batch:
    """Tables that deal again by themselves when an episode ends.

    `observations`, `masks` and `seats` belong to the seat to act at each table. `rewards`
    (tables × seats), `terminated` and `truncated` tell of the last step. Every step makes
    new arrays, so it is safe to keep them.
    """

    def __init__(self, game: Game, tables: int, seed: int | None = None, **options: Any) -> None:
        self.game = game
        self.options = game.options_from(options)
        self._tables = Tables(game, [self.options], tables)
        self._finals = Tables(game, [self.options], tables)
        self._views = Recycler(len(self), game.view.size)
        self._seed(seed)
        self.reset()

    def __len__(self) -> int:
        return len(self._tables.all)

    def reset(self, seed: int | None = None) -> None:
        """Deal afresh at every table. Table 0 gets the cards of an AEC env with that seed.

        With no seed, the generators go on from where they are.
        """
        if seed is not None:
            self._seed(seed)
        tables = self._tables
        tables.start(tables.all)
        self.seats = tables.seats_to_act(tables.all)
        self.observations, self.masks = tables.observe(tables.all, self.seats)
        self._clear_results(len(self))

    def _clear_results(self, count: int) -> None:
        self.rewards = np.zeros((count, self.options.players), np.float32)
        self.terminated = np.zeros(count, bool)
        self.truncated = np.zeros(count, bool)

    def _seed(self, seed: int | None) -> None:
        self._tables.seed(seed, Purpose.DEALS)
        self._luck = int(lucks(seed, Purpose.MOVES, np.zeros(1))[0, 0])

    def random_actions(self) -> Ints:
        """A legal move for each table, all equally likely. The batch's seed fixes these too."""
        actions, luck = np.empty(len(self), np.int64), np.array([self._luck], np.uint64)
        self.game.kernels.pick_moves(self._tables.records, luck, actions)
        self._luck = luck.item()
        return actions

    def step(self, actions: Any) -> None:
        """Make one move at each table. An illegal one raises before any table moves."""
        tables, count = self._tables, len(self)
        moves = self.game.checked_actions(actions, count)
        tables.require_legal(tables.all, moves)
        # Letting go first brings the same memory back, still in the CPU's cache.
        del self.observations
        self.observations = self._views.empty()
        self.masks = np.empty((count, self.game.actions), np.int8)
        self.seats = np.empty(count, np.int64)
        self._clear_results(count)
        self.game.kernels.step_all(
            tables.records,
            moves,
            self._finals.records,
            self.observations,
            self.masks,
            self.seats,
            self.rewards,
            self.terminated,
            self.truncated,
        )

    @property
    def finished(self) -> Ints:
        """The tables whose episode ended in the last step."""
        return self._tables.all[self.terminated | self.truncated]

    @property
    def final_observations(self) -> Floats:
        """Each seat's last view of the episodes that just ended: `finished` × seats × values."""
        players, finished = self.options.players, self.finished
        seats = np.tile(np.arange(players), len(finished))
        views, _ = self._finals.observe(np.repeat(finished, players), seats)
        return views.reshape(len(finished), players, self.game.view.size)

    def describe(self, table: int) -> dict[str, Any]:
        """One whole table as JSON-ready data, hidden cards included."""
        return self._tables.describe(table)

    def state(self, table: int) -> Floats:
        """One whole table as a flat array in the env's `state_space`."""
        return self._tables.state(table)
