"""One seat at each of many tables, against agents: the core of every single-agent API."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from cardnight.envs.compiled.arrays import Flags, Floats, Ints, Masks
from cardnight.envs.engine import api, episode
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.kernels import CALLER
from cardnight.envs.engine.options import Options
from cardnight.envs.engine.seating import Player, Seating
from cardnight.envs.engine.seeds import Purpose, derive_seed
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
        self._referee = api.Referee(illegal)
        self._choose: ChooseOpponents | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.seats = self.seats.copy()  # Some picklers hand arrays back read-only.

    def reset(self, seed: int | None, opponents: Sequence[Player], choose: ChooseOpponents) -> None:
        """Deal at every table. With no seed, the generators go on from where they are."""
        if seed is not None or self._choose is None:
            self.tables.seed(seed, Purpose.DEALS)
            self._generator = np.random.default_rng(derive_seed(seed, Purpose.SEATS))
        self.seating.agents = list(opponents)
        self._choose = choose
        self.deal(self.tables.all)

    def deal(self, indices: Ints) -> None:
        assert self._choose is not None
        players = self.tables.records["players"][indices].astype(np.int64)
        seats = self.seats[indices] = self._generator.integers(players)
        width = np.size(self.seating.lineups, axis=1)
        by_place = np.full((len(indices), width), CALLER, np.int64)
        chosen = self._choose(self._generator, len(indices))
        by_place[:, 1 : width if chosen.shape[-1] == 1 else 1 + chosen.shape[-1]] = chosen
        places = (np.arange(width) - seats[:, None]) % players[:, None]
        self.seating.lineups[indices] = np.take_along_axis(by_place, places, axis=1)
        self.seating.deal(indices)

    def observe(self, indices: Ints) -> tuple[Floats, Masks]:
        """The seats' views and masks. Where the game is over, the mask has the idle action."""
        views, masks = self.tables.observe(indices, self.seats[indices])
        masks[self.tables.records["status"][indices] != episode.PLAYING, self.game.idle_action] = 1
        return views, masks

    def step(self, actions: Any) -> Outcome:
        """Move at every table, and play on to the seat's next move. Nothing is dealt again."""
        tables, everywhere = self.tables, self.tables.all
        moves = self.game.checked_actions(actions, len(tables))
        outside = (moves < 0) | (moves >= self.game.actions)
        if outside.any():
            self.game.checked_action(moves[outside][0])
        illegal = self._forfeit_illegal(moves)
        playing = everywhere[tables.records["status"] == episode.PLAYING]
        self.seating.play(playing, moves[playing])
        rewards = self.seating.earned[everywhere, self.seats].astype(np.float32)
        self.seating.earned[:] = 0
        status = tables.records["status"]
        return Outcome(rewards, status == episode.TERMINATED, status == episode.TRUNCATED, illegal)

    def _forfeit_illegal(self, moves: Ints) -> Flags:
        records = self.tables.records
        legal = np.where(records["legal"] == 0, 1 << self.game.idle_action, records["legal"])
        illegal: Flags = (legal >> moves) & 1 == 0
        for index in illegal.nonzero()[0]:
            where = f"for player_{self.seats[index]}" + f" at table {index}" * (len(records) > 1)
            self._referee.object_to(self.game.illegal_move(moves[index], legal[index], where))
            records[index].seat = self.seats[index]
            episode.forfeit(records[index])
            self.seating.earned[index] = records[index].rewards
        return illegal
