"""One seat at each of many tables, against agents: the core of every single-agent API."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cardnight.envs import api
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Flags, Floats, Ints, Masks
from cardnight.envs.compiled.compiling import kernel
from cardnight.envs.compiled.threads import LIGHT, by_rows
from cardnight.envs.engine import episode
from cardnight.envs.engine.kernels import CALLER, NO_MOVE, REFUSED, WAITING
from cardnight.envs.engine.seeds import Purpose, derive_seed, generators
from cardnight.envs.engine.tables import Tables
from cardnight.envs.seats.array_pool import ArrayPool
from cardnight.envs.seats.seating import Seating

# Takes a generator and a number of tables. Returns the index of the agent at each table and each
# place to the learner's left, as an array that broadcasts to tables × places.
ChooseOpponents = Callable[[np.random.Generator, int], Ints]


class Outcome(NamedTuple):
    rewards: Floats
    terminated: Flags
    truncated: Flags
    illegal: Flags


class LearnerSeats:
    """The learner's seat at each table, which is drawn at random for each episode.

    An episode can end before the learner has moved. Dealing again would bias the results, so the
    learner is offered the game's idle action, and that step returns the episode's reward.
    """

    def __init__(self, tables: Tables, illegal: str | None, skip_forced: bool) -> None:
        self.game, self.tables = tables.game, tables
        self.seating = seating = Seating(tables, [], skip_forced)
        self.seats = np.zeros(len(tables), np.int64)
        self.ended = np.zeros(len(tables), bool)  # The learner has seen the end; a deal is due.
        self.choose: ChooseOpponents = lambda *_: np.arange(len(seating.agents))
        self._referee = api.Referee(illegal, len(tables))
        self._generator: Any = None
        self._own_generators: dict[int, np.random.Generator] = {}
        self._pool = ArrayPool()

    @property
    def is_seeded(self) -> bool:
        return self._generator is not None

    def seed(self, seed: int | None) -> None:
        """Fix the deals and the seats. With no seed, the generators go on from where they are."""
        if seed is not None or not self.is_seeded:
            self.tables.seed(seed, Purpose.DEALS)
            self._generator = _seat_generator(seed)
            self._own_generators, self.seating.rngs = {}, None

    def seed_each(self, seeds: Mapping[int, int]) -> None:
        """Seed each table in `seeds` so that it plays as a single env would with the same seed."""
        seating, tables, alone = self.seating, self.tables, np.zeros(1)
        if seeds and seating.rngs is None:
            seating.give_each_table_generators()
        for index, seed in seeds.items():
            assert seating.rngs is not None
            tables.structs["deal_rng"][index] = generators(seed, Purpose.DEALS, alone)
            self._own_generators[index] = _seat_generator(seed)
            for number, rngs in enumerate(seating.rngs):
                agents_seed = derive_seed(seed, Purpose.AGENTS, number)
                rngs[index] = generators(agents_seed, Purpose.AGENTS, alone).item()

    def deal(self, indices: Ints) -> None:
        self._start(indices)
        self.seating.play_on(indices)

    def _start(self, indices: Ints) -> None:
        players = self.tables.structs["players"][indices]
        seats = self._draw_seats(indices, players)
        chosen = self.choose(self._generator, len(indices))
        chosen = np.ascontiguousarray(chosen, np.int64).reshape(-1, chosen.shape[-1])
        _take_seats(indices, players, seats, chosen, self.seats, self.seating.lineups, self.ended)
        self.seating.start(indices)

    def _draw_seats(self, indices: Ints, players: Ints) -> Ints:
        if len(indices) == 1 and not self._own_generators:  # The same draw, in far less time.
            return np.array([self._generator.integers(players.item())])
        seats: Ints = self._generator.integers(players)
        for row, index in enumerate(indices.tolist() if self._own_generators else ()):
            if index in self._own_generators:
                seats[row] = self._own_generators[index].integers(players[row])
        return seats

    def _observe(self, indices: Ints, told: Flags) -> tuple[Floats, Masks]:
        """Where a game is over and its seat has not been `told`, the mask has the idle action."""
        empty = self._pool.empty if indices is self.tables.all else np.empty
        views, masks = self.tables.observe(indices, self.seats[indices], empty)
        offer = partial(_offer_idle, self.tables.structs["status"], told, self.game.idle_action)
        self._by_rows(offer, indices, masks)
        return views, masks

    def _by_rows(self, light_kernel: Callable[..., None], *arrays: Array) -> None:
        by_rows(self.tables.threads, light_kernel, *arrays, least=LIGHT)

    def show(self, indices: Ints) -> tuple[Any, Masks]:
        """The seats' observations and masks, in the API's form: with a history, a dict."""
        tables = self.tables
        views, masks = tables.in_api_form(*self._observe(indices, self.ended))
        if not tables.history_length:
            return views, masks
        histories = tables.histories(indices, self.seats[indices])
        return {"observation": views, "history": histories}, masks

    def step(self, actions: Any) -> Outcome:
        """Move at every table, and play on to the learner's next turn. No table is dealt again.

        A table that has `ended` ignores its action, and does not end a second time.
        """
        tables, seating, count = self.tables, self.seating, len(self.seats)
        moves, legal = tables.moves_for(actions), tables.structs["legal"]
        self.game.require_in_space(moves, menu=False)
        outcome = Outcome(np.empty(count, np.float32), *np.empty((3, count), bool))
        mark = partial(_mark_illegal, self.game.idle_action)
        self._by_rows(mark, legal, self.ended, moves, outcome.illegal)
        if outcome.illegal.any():
            self._forfeit(outcome.illegal.nonzero()[0], tables.moves_for(actions))
        seating.play(tables.all, moves)
        status = tables.structs["status"]
        self._by_rows(_settle, status, self.seats, seating.earned, self.ended, *outcome[:3])
        if self._referee.in_a_row:
            ended_fairly = (outcome.terminated | outcome.truncated) & ~outcome.illegal
            if ended_fairly.any():
                self._referee.in_a_row = 0
        return outcome

    def _forfeit(self, indices: Ints, moves: Ints) -> None:
        structs, first = self.tables.structs, indices[0]
        where = f"for player_{self.seats[first]}" + f" at table {first}" * (len(structs) > 1)
        error = self.game.illegal_move(moves[first], self.tables.legal_moves()[first], where)
        self._referee.object_to(error, len(indices))
        for index in indices:
            structs[index].seat = self.seats[index]
            episode.forfeit(structs[index])
            self.seating.earned[index] = structs[index].rewards

    # The fast path for one table, where NumPy's overhead would be ten times the game's own time.

    def deal_one(self) -> tuple[Any, Masks]:
        """Deal, and play on to the learner's turn. Returns the observation and the mask."""
        self._start(self.tables.all)
        return self.step_one(NO_MOVE)[:2]

    def step_one(self, move: int) -> tuple[Any, Masks, float, int, bool]:
        """Returns the observation, mask, reward and table status, and whether `move` forfeited."""
        tables, seating, seat = self.tables, self.seating, self.seats.item()
        (view, mask), (policy, parameters, rngs) = tables.new_view(), seating.inline()
        action, illegal = move, False
        while True:
            status, reward = tables.game.kernels.step_seat(
                tables.structs,
                action,
                seat,
                seating.lineups,
                seating.skip_forced,
                seating.earned,
                policy,
                parameters,
                rngs,
                view,
                mask,
            )
            if status != REFUSED and status != WAITING:
                break
            if status == WAITING:
                seating.play_on(tables.all)
            elif illegal := not tables.legal_moves().item() >> move & 1:
                self._forfeit(tables.all, np.array([move]))
            action = NO_MOVE
        if reward and move != NO_MOVE:
            seating.earned.fill(0)
        if status != episode.PLAYING:
            self.ended[0], mask[self.game.idle_action] = move != NO_MOVE, move == NO_MOVE
            if move != NO_MOVE and not illegal:
                self._referee.in_a_row = 0
        if not (tables.on_menu or tables.history_length):
            return view, mask, reward, status, illegal
        seen = tables.as_observation(seat, view, mask)
        mask = seen.pop("action_mask")
        return seen if len(seen) > 1 else seen["observation"], mask, reward, status, illegal


def _seat_generator(seed: int | None) -> np.random.Generator:
    return np.random.default_rng(derive_seed(seed, Purpose.SEATS))


@kernel
def _take_seats(
    indices: Ints,
    players: Ints,
    drawn: Ints,
    chosen: Ints,
    seats: Ints,
    lineups: Ints,
    ended: Flags,
) -> None:
    for row, index in enumerate(indices):
        seats[index], ended[index] = drawn[row], False
        agents = chosen[min(row, len(chosen) - 1)]
        for place in range(players[row]):
            agent = agents[min(place, len(agents)) - 1] if place else CALLER
            lineups[index, (drawn[row] + place) % players[row]] = agent


@kernel
def _offer_idle(status: Ints, told: Flags, idle: int, indices: Ints, masks: Masks) -> None:
    for row, index in enumerate(indices):
        if status[index] != episode.PLAYING and not told[index]:
            masks[row, idle] = 1


@kernel
def _mark_illegal(idle: int, legal: Ints, ended: Flags, moves: Ints, illegal: Flags) -> None:
    """Flag the illegal moves. Unplayable moves become NO_MOVE."""
    for index, move in enumerate(moves):
        playable = bitset.has(legal[index], move)
        illegal[index] = not (playable or ended[index] or (not legal[index] and move == idle))
        moves[index] = move if playable else NO_MOVE


@kernel
def _settle(
    status: Ints,
    seats: Ints,
    earned: Array,
    ended: Flags,
    rewards: Floats,
    terminated: Flags,
    truncated: Flags,
) -> None:
    for index, seat in enumerate(seats):
        rewards[index], earned[index, seat] = earned[index, seat], 0
        terminated[index] = status[index] == episode.TERMINATED and not ended[index]
        truncated[index] = status[index] == episode.TRUNCATED and not ended[index]
        ended[index] = status[index] != episode.PLAYING
