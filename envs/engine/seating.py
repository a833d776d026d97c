"""Tables with agents in their seats, whose moves are asked for in batches."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from cardnight.envs.compiled.arrays import Floats, Ints, Masks
from cardnight.envs.engine.kernels import CALLER, FULL, NO_MOVE
from cardnight.envs.engine.tables import Tables
from cardnight.errors import AgentError, InputError


class Player(Protocol):
    name: str

    def act_batch(self, observations: Floats, masks: Masks) -> Any: ...


class Seating:
    """`lineups[table, seat]` is an index into `agents`, or `CALLER` for a seat left open.

    No agent is asked about a step with one legal move. `earned` adds up each seat's rewards.
    """

    def __init__(self, tables: Tables, agents: Sequence[Player], skip_forced: bool = True) -> None:
        self.tables = tables
        self.agents = list(agents)
        self.skip_forced = skip_forced  # For the open seats too.
        self.earned = np.zeros(tables.records["rewards"].shape)
        self.lineups = np.full(self.earned.shape, CALLER, np.int64)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # Some picklers hand arrays back read-only.
        self.earned, self.lineups = self.earned.copy(), self.lineups.copy()

    def deal(self, indices: Ints) -> None:
        """Start episodes, and play on."""
        self.tables.start(indices)
        self.earned[indices] = 0
        self.play_on(indices)

    def play_on(self, indices: Ints) -> None:
        """Play until an open seat is to move or the episode is over."""
        self.play(indices, np.full(len(indices), NO_MOVE, np.int64))

    def play(self, indices: Ints, actions: Ints) -> None:
        """Make these legal moves, and play on."""
        while len(indices):
            indices, actions = self.play_once(indices, actions)

    def play_once(self, indices: Ints, actions: Ints) -> tuple[Ints, Ints]:
        """Make the moves. Returns the tables where an agent is next, and what it chose."""
        to_move = self._advance(indices, actions)
        while self.tables.reports and FULL in to_move:
            self.tables.collect(indices)
            to_move = self._advance(indices, np.full(len(indices), NO_MOVE, np.int64))
        asked = to_move >= 0
        indices, to_move = indices[asked], to_move[asked]
        actions = np.empty(len(indices), np.int64)
        for number in np.bincount(to_move).nonzero()[0]:
            rows = to_move == number
            actions[rows] = self._ask(self.agents[number], indices[rows])
        return indices, actions

    def _advance(self, indices: Ints, actions: Ints) -> Ints:
        tables, to_move = self.tables, np.empty(len(indices), np.int64)
        tables.kernels.advance(
            tables.records, indices, actions, self.lineups, self.skip_forced, self.earned, to_move
        )
        return to_move

    def _ask(self, agent: Player, indices: Ints) -> Ints:
        tables = self.tables
        observations, masks = tables.observe(indices, tables.seats_to_act(indices))
        try:
            answer = agent.act_batch(observations, masks)
        except Exception as error:
            raise AgentError(f"{agent.name} raised {type(error).__name__}: {error}") from error
        try:
            actions = tables.game.checked_actions(answer, len(indices))
            tables.require_legal(indices, actions)
        except InputError as error:
            raise AgentError(f"{agent.name} made a wrong move: {error}") from None
        return actions
