"""One seat at each of many tables, against agents: the core of every single-agent API."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cardnight.envs.compiled.arrays import Array, Flags, Floats, Ints, Masks
from cardnight.envs.compiled.compiling import kernel
from cardnight.envs.engine import api, episode
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.kernels import CALLER
from cardnight.envs.engine.options import Options
from cardnight.envs.engine.seating import Player, Seating
from cardnight.envs.engine.seeds import Purpose, derive_seed, generators
from cardnight.envs.engine.tables import Tables

# Given a generator and a number of tables: the agent for each table and each place to the left
# of the learner, as an array that broadcasts to tables × places.
ChooseOpponents = Callable[[np.random.Generator, int], Ints]


class Outcome(NamedTuple):
    rewards: Floats
    terminated: Flags
    truncated: Flags
    illegal: Flags


class LearnerSeats:
    """The seat is drawn anew for each episode.

    An episode can end before its seat has moved. Dealing again would bias the results, so the
    seat is offered the game's idle action, which pays what happened.
    """

    def __init__(
        self, game: Game, options: Sequence[Options], count: int, illegal: str, skip_forced: bool
    ) -> None:
        self.game = game
        self.tables = Tables(game, options, count)
        self.seating = Seating(self.tables, [], skip_forced)
        self.seats = np.zeros(count, np.int64)
        self.ended = np.zeros(count, bool)  # The seat has been told, and the table awaits a deal.
        self._referee = api.Referee(illegal)
        self._choose: ChooseOpponents | None = None
        self._own_generators: dict[int, np.random.Generator] = {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"ended": np.zeros(len(state["seats"]), bool), "_own_generators": {}})
        vars(self).update(state)
        # Some picklers hand arrays back read-only.
        self.seats, self.ended = self.seats.copy(), self.ended.copy()

    def reset(self, seed: int | None, opponents: Sequence[Player], choose: ChooseOpponents) -> None:
        """Deal at every table. With no seed, the generators go on from where they are."""
        self.prepare(seed, opponents, choose)
        self.deal(self.tables.all)

    def prepare(
        self, seed: int | None, opponents: Sequence[Player], choose: ChooseOpponents
    ) -> None:
        """`reset`, but for the dealing."""
        if seed is not None or self._choose is None:
            self.tables.seed(seed, Purpose.DEALS)
            self._generator = _seat_generator(seed)
            self._own_generators, self.seating.rngs = {}, None
        self.seating.agents = list(opponents)
        self._choose = choose

    def seed_each(self, seeds: Mapping[int, int]) -> None:
        """Give each of these tables the generators that a single table has with its seed."""
        seating, tables, alone = self.seating, self.tables, np.zeros(1)
        if seeds and seating.rngs is None:
            shared = [int(agent.rng[0]) for agent in seating.agents]
            rows = [generators(seed, Purpose.AGENTS, tables.all).ravel() for seed in shared]
            seating.rngs = np.array(rows)
        for index, seed in seeds.items():
            assert seating.rngs is not None
            tables.records["deal_rng"][index] = generators(seed, Purpose.DEALS, alone)
            self._own_generators[index] = _seat_generator(seed)
            for number, rngs in enumerate(seating.rngs):
                agents_seed = derive_seed(seed, Purpose.AGENTS, number)
                rngs[index] = generators(agents_seed, Purpose.AGENTS, alone).item()

    def deal(self, indices: Ints) -> None:
        assert self._choose is not None
        players = self.tables.records["players"][indices]
        seats = self._draw_seats(indices, players)
        chosen = self._choose(self._generator, len(indices))
        chosen = np.ascontiguousarray(chosen, np.int64).reshape(-1, chosen.shape[-1])
        _take_seats(indices, players, seats, chosen, self.seats, self.seating.lineups)
        self.ended[indices] = False
        self.seating.deal(indices)

    def _draw_seats(self, indices: Ints, players: Ints) -> Ints:
        if len(indices) == 1 and not self._own_generators:  # The same draw, in far less time.
            return np.array([self._generator.integers(players.item())])
        seats = self._generator.integers(players)
        for row, index in enumerate(indices.tolist() if self._own_generators else ()):
            if index in self._own_generators:
                seats[row] = self._own_generators[index].integers(players[row])
        return seats

    def observe(self, indices: Ints) -> tuple[Floats, Masks]:
        """The seats' views and masks. Where the game is over, the mask has the idle action."""
        views, masks = self.tables.observe(indices, self.seats[indices])
        masks[self.tables.records["status"][indices] != episode.PLAYING, self.game.idle_action] = 1
        return views, masks

    def show(self, indices: Ints) -> tuple[Any, Masks]:
        """`observe`, as an API hands it out. With a history, the observations are a dict."""
        tables, (views, masks) = self.tables, self.observe(indices)
        masks[self.ended[indices]] = 0
        views, masks = tables.shown(views, masks)
        if not tables.history_length:
            return views, masks
        histories = tables.histories(indices, self.seats[indices])
        return {"observation": views, "history": histories}, masks

    def step(self, actions: Any) -> Outcome:
        """Move at every table, and play on to the seat's next move. Nothing is dealt again.

        A table that has `ended` ignores its action, and does not end a second time.
        """
        tables, everywhere = self.tables, self.tables.all
        moves = tables.moves_for(actions)
        self.game.require_in_space(moves, menu=False)
        illegal = self._forfeit_illegal(moves)
        playing = everywhere[tables.records["status"] == episode.PLAYING]
        self.seating.play(playing, moves[playing])
        rewards = self.seating.earned[everywhere, self.seats].astype(np.float32)
        self.seating.earned[:] = 0
        status = np.where(self.ended, episode.PLAYING, tables.records["status"])
        self.ended |= status != episode.PLAYING
        return Outcome(rewards, status == episode.TERMINATED, status == episode.TRUNCATED, illegal)

    def _forfeit_illegal(self, moves: Ints) -> Flags:
        records, legal = self.tables.records, self.tables.legal_moves()
        illegal: Flags = ((legal >> moves) & 1 == 0) & ~self.ended
        for index in illegal.nonzero()[0]:
            where = f"for player_{self.seats[index]}" + f" at table {index}" * (len(records) > 1)
            self._referee.object_to(self.game.illegal_move(moves[index], legal[index], where))
            records[index].seat = self.seats[index]
            episode.forfeit(records[index])
            self.seating.earned[index] = records[index].rewards
        return illegal

    # At a single table, NumPy's calls would take ten times as long as the game does.

    def step_one(self, action: Any) -> tuple[float, bool, bool, bool]:
        tables, seating = self.tables, self.seating
        move = tables.move_for(action)
        if not tables.records["legal"].item() >> move & 1:
            return tuple(each.item() for each in self.step([action]))  # type: ignore[return-value]
        seating.play(tables.all, np.array([move]))
        if reward := seating.earned.item(self.seats.item()):
            reward = float(np.float32(reward))
            seating.earned.fill(0)
        if (status := tables.records["status"].item()) != episode.PLAYING:
            self.ended.fill(True)
        return reward, status == episode.TERMINATED, status == episode.TRUNCATED, False

    def show_one(self) -> tuple[Any, Array]:
        seen = self.tables.show_one(self.seats.item(), idle=not self.ended.item())
        mask = seen.pop("action_mask")
        return seen if len(seen) > 1 else seen["observation"], mask


def _seat_generator(seed: int | None) -> np.random.Generator:
    return np.random.default_rng(derive_seed(seed, Purpose.SEATS))


@kernel
def _take_seats(
    indices: Ints, players: Ints, drawn: Ints, chosen: Ints, seats: Ints, lineups: Ints
) -> None:
    for row, index in enumerate(indices):
        seats[index], agents = drawn[row], chosen[min(row, len(chosen) - 1)]
        for place in range(players[row]):
            agent = agents[min(place, len(agents)) - 1] if place else CALLER
            lineups[index, (drawn[row] + place) % players[row]] = agent
