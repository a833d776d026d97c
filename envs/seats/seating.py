"""Tables with agents in their seats, whose moves are asked for in batches."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.compiled.policies import NO_PARAMETERS
from cardnight.envs.compiled.rng import skipped
from cardnight.envs.compiled.threads import HEAVIEST, USUAL, in_order, spans, together
from cardnight.envs.engine.kernels import ASK, CALLER, NO_MOVE
from cardnight.envs.engine.seeds import Purpose, generators
from cardnight.envs.engine.tables import Tables
from cardnight.errors import AgentError, InputError, blamed_on

_NOBODY = 0, NO_PARAMETERS, np.zeros(0, np.uint64)


class Player(Protocol):
    """An agent for `Seating`. `Agent`'s `compiled_policy`, `history`, `remembers` are optional."""

    name: str

    def act_batch(self, observations: Floats, masks: Masks) -> Any: ...


class Seating:
    """`lineups[table, seat]` is an index into `agents`, or `CALLER` for an open (agentless) seat.

    No agent is asked about a step with one legal move. `earned` adds up each seat's rewards.
    """

    requires_legal_moves = True
    rngs: Array | None = None  # Agents × tables, if built-in agents have a generator per table.

    def __init__(self, tables: Tables, agents: Sequence[Player], skip_forced: bool = True) -> None:
        self.tables = tables
        self.agents: list[Any] = list(agents)
        self.skip_forced = skip_forced  # Whether the open seats' forced steps are played too.
        self.earned = np.zeros(tables.structs["rewards"].shape)
        self.lineups = np.full(self.earned.shape, CALLER, np.int64)
        self._players: dict[tuple[int, int], Any] = {}  # By table and seat, if agents remember.

    def give_each_table_generators(self) -> None:
        shared, tables = (int(agent.rng[0]) for agent in self.agents), self.tables.all
        self.rngs = np.array([generators(seed, Purpose.AGENTS, tables).ravel() for seed in shared])

    def deal(self, indices: Ints) -> None:
        self.start(indices)
        self.play_on(indices)

    def start(self, indices: Ints) -> None:
        for agent in self.agents:
            self.tables.remember(getattr(agent, "history", 0))
        self.tables.start(indices)
        self.earned[indices] = 0
        for number, agent in enumerate(self.agents):
            if getattr(agent, "remembers", False):
                self._seat_new_players(number, indices)

    def _seat_new_players(self, number: int, indices: Ints) -> None:
        agent, players = self.agents[number], self.tables.structs["players"]
        for index in indices.tolist():
            for seat in np.flatnonzero(self.lineups[index, : players[index]] == number).tolist():
                with blamed_on(agent.name):
                    self._players[index, seat] = agent.new_game()

    def play_on(self, indices: Ints) -> None:
        """Play until an open seat is to move or the episode is over."""
        self.play(indices, np.full(len(indices), NO_MOVE, np.int64))

    def inline(self) -> tuple[int, Floats, Array]:
        """The `_compiled` form of a sole agent, or `_NOBODY`."""
        return self._compiled(0) if len(self.agents) == 1 else _NOBODY

    def _compiled(self, number: int) -> tuple[int, Floats, Array]:
        """An agent's policy address, parameters and generators, or `_NOBODY` if it has none."""
        agent = self.agents[number]
        if policy := getattr(agent, "compiled_policy", None):
            return policy[0], policy[1], agent.rng if self.rngs is None else self.rngs[number]
        return _NOBODY

    def _spans(self, rows: int, parameters: Floats) -> list[slice]:
        return spans(rows, self.tables.threads, HEAVIEST if len(parameters) else USUAL)

    def play(self, indices: Ints, actions: Ints) -> None:
        """Make these legal moves, and then let the agents play as in `play_on`."""
        inline = self.inline()
        if self.rngs is None and inline[0] and (draws := self.agents[0].compiled_policy.draws):
            indices, actions = self._play_in_step(indices, actions, draws, *inline)
        while len(indices):
            # Threads can share one generator only if the tables move in step.
            in_step = self.rngs is None and len(self._spans(len(indices), inline[1])) > 1
            if inline is not _NOBODY and not in_step:
                return self._advance(indices.copy(), actions.copy(), *inline)
            indices, actions = self.play_once(indices, actions)

    def _play_in_step(
        self, indices: Ints, actions: Ints, draws: int, policy: int, parameters: Floats, rng: Array
    ) -> tuple[Ints, Ints]:
        """Quicker than `play_once`, for a bot that `draws` as many random numbers for any move."""

        def move(rows: slice) -> None:
            ahead = skipped(rng, each * rows.start)
            self._advance_some(indices[rows], actions[rows], policy, parameters, ahead, True)

        each = 0  # The first moves are given.
        while len(parts := self._spans(len(indices), parameters)) > 1:
            actions = actions.copy()
            together(move, parts)
            rng[:] = skipped(rng, each * len(indices))
            indices = indices[np.flatnonzero(actions != CALLER)]
            actions, each = np.full(len(indices), ASK), draws
        return indices, actions

    def play_once(self, indices: Ints, actions: Ints) -> tuple[Ints, Ints]:
        """Make the moves. Returns the tables where an agent moves next, and the agents' choices."""
        to_move = actions.copy()
        self._advance(indices, to_move, *_NOBODY)
        asked = to_move != CALLER
        indices, to_move = indices[asked], to_move[asked]
        actions = np.empty(len(indices), np.int64)
        for number in np.bincount(to_move).nonzero()[0].tolist():
            rows = to_move == number
            actions[rows] = self._ask(number, indices[rows])
        return indices, actions

    def _advance(self, queue: Ints, actions: Ints, *inline: Any) -> None:
        parts, once = self._spans(len(queue), inline[1]), not inline[0]
        together(lambda rows: self._advance_some(queue[rows], actions[rows], *inline, once), parts)

    def _advance_some(self, queue: Ints, actions: Ints, *inline: Any) -> None:
        tables, first, waiting = self.tables, 0, len(queue)
        while waiting:
            first, waiting = tables.game.kernels.advance(
                tables.structs,
                queue,
                actions,
                first,
                waiting,
                self.lineups,
                self.skip_forced,
                self.earned,
                *inline,
            )
            if waiting:
                tables.collect(queue[first : first + 1])

    def _choose(self, indices: Ints, policy: int, parameters: Floats, rngs: Array) -> Ints:
        tables, actions = self.tables, np.empty(len(indices), np.int64)

        def choose(rows: slice, rngs: Array = rngs) -> None:
            seen = tables.structs, indices[rows], actions[rows]
            tables.game.kernels.choose(*seen, policy, parameters, rngs)

        if self.rngs is None:
            in_order(choose, self._spans(len(indices), parameters), rngs)
        else:
            together(choose, self._spans(len(indices), parameters))
        return actions

    def _ask(self, number: int, indices: Ints) -> Ints:
        if (compiled := self._compiled(number)) is not _NOBODY:
            return self._choose(indices, *compiled)
        tables, agent = self.tables, self.agents[number]
        seats = tables.seats_to_act(indices)
        observations, masks = tables.observe(indices, seats)
        length = getattr(agent, "history", 0)
        seen = observations, masks, *([tables.recall(indices, seats, length)] if length else [])
        with blamed_on(agent.name):
            if getattr(agent, "remembers", False):
                players = [self._players[at] for at in zip(indices, seats, strict=True)]
                answer = agent.ask_players(players, *seen)
            else:
                answer = agent.act_batch(*seen)
        try:
            actions = tables.game.checked_actions(answer, len(indices))
            if self.requires_legal_moves:
                tables.require_legal(indices, actions)
        except InputError as error:
            raise AgentError(f"{agent.name} made a wrong move: {error}") from None
        return actions
