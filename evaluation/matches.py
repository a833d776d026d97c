"""Playing line-ups on the same deals, with every deal replayed from every seat."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from operator import itemgetter
from typing import Self

import numpy as np

from cardnight.agents import Agent
from cardnight.agents.labels import label_of
from cardnight.envs.compiled.arrays import Array, Ints
from cardnight.envs.engine.episode import TRUNCATED
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import Rules
from cardnight.envs.records import GameRecord, Seat
from cardnight.errors import AgentError, InputError
from cardnight.evaluation.forfeits import Umpire
from cardnight.evaluation.saved_games import Keep, Noting
from cardnight.evaluation.statistics import Sample
from cardnight.evaluation.workers import Workers
from cardnight.validation import whole_number

# The agent at each position, going left. Each deal is replayed with position 0 in each seat.
Lineup = Sequence[Agent]
Progress = Callable[[int, int], None]  # Called with the games played, and the total.

# A block is one job's games, and the agents are reseeded for each block. So a seed's results
# depend on these sizes, which must be the same on every machine.
GAMES_PER_BLOCK = 4096
GAMES_PER_SLOW_BLOCK = 24
MAX_GAMES = 10**10  # Most of a day for two bots on one core.


@dataclass(frozen=True)
class Tally:
    """Totals by line-up. `sample` has a column for each position of each line-up."""

    sample: Sample
    wins_by_seat: Ints  # Line-ups × positions × seats.
    points: Ints  # Line-ups × positions.
    steps: Ints
    rounds: Ints
    truncations: Ints
    games: list[tuple[int, GameRecord]]  # Each with its line-up's index.
    conduct: Array  # Shaped as `points`.

    def __add__(self, other: Self) -> Self:
        return type(self)(*(mine + vars(other)[name] for name, mine in vars(self).items()))

    def column(self, lineup: int, position: int = 0) -> int:
        return lineup * self.sample.replays + position


@dataclass(frozen=True)
class Block:
    """A job that plays one range of deals with every line-up."""

    rules: Rules
    lineups: Sequence[Lineup]
    seed: int
    purpose: Purpose
    forfeited: frozenset[str]  # The kinds of fault that only lose a game.
    keep: Keep | None
    deals: range = range(0)

    def __call__(self) -> Tally:
        players = self.rules.options.players
        turns = np.arange(players)
        # In replay r, position p has seat (p + r) mod players.
        seat_of = (turns[:, None] + turns) % players
        wins, by_seat, points, totals, conduct, games = [], [], [], [], [], []
        for number, lineup in enumerate(self.lineups):
            seating = self._play(lineup)
            conduct.append(seating.conduct_of(lineup))
            games += [(number, game) for game in self._kept(seating, lineup)]
            structs = seating.tables.structs.reshape(len(self.deals), players)
            won = structs["won"][:, turns[:, None], seat_of].astype(np.int64)
            wins.append(won.sum(axis=1))
            by_seat.append(won.sum(axis=0)[(turns - turns[:, None]) % players, turns[:, None]])
            points.append(structs["scores"][:, turns[:, None], seat_of].sum((0, 1), np.int64))
            ends = structs["episode_steps"], structs["rounds"], structs["status"] == TRUNCATED
            totals.append([each.sum(dtype=np.int64) for each in ends])
        sample = Sample.of(np.hstack(wins), players)
        steps, rounds, cut = np.array(totals).T
        counts = np.array(by_seat), np.array(points), steps, rounds, cut
        return Tally(sample, *counts, games, np.array(conduct, object))

    def _kept(self, seating: Umpire, lineup: Lineup) -> Iterator[GameRecord]:
        if not (self.keep and isinstance(seating, Noting)):
            return
        tables, players = seating.tables, self.rules.options.players
        lost = tables.structs["won"][tables.all, tables.all % players] == 0
        for index in tables.all[lost | (not self.keep.only_lost)][: self.keep.count].tolist():
            names = [lineup[(seat - index) % players].name for seat in range(players)]
            seats = (Seat(f"player_{seat}", label_of(name)) for seat, name in enumerate(names))
            deal = self.deals[index // players]
            start = GameRecord(self.rules, self.seed, tuple(seats), evaluation_deal=deal)
            yield seating.game_at(index, start)

    def _play(self, lineup: Lineup) -> Umpire:
        players, agents = len(lineup), list(dict.fromkeys(lineup))
        tables = Tables(self.rules.game, [self.rules.options], len(self.deals) * players)
        tables.seed(self.seed, self.purpose, np.repeat(self.deals, players))
        seating = (Noting if self.keep else Umpire)(
            tables, agents, self.forfeited, self.deals.start
        )
        numbers = np.array([agents.index(agent) for agent in lineup])
        replays = tables.all[:, None] % players
        seating.lineups[:, :players] = numbers[(np.arange(players) - replays) % players]
        try:
            for number, agent in enumerate(seating.agents[: len(agents)]):
                agent.reseed(derive_seed(self.seed, self.purpose, self.deals.start, number))
            seating.deal(tables.all)
            seating.settle()
        except (AgentError, InputError) as error:
            raise AgentError(
                f"{error}\nIt happened in deals {self.deals.start} to {self.deals.stop - 1} of "
                f"seed {self.seed}. The same command with --seed {self.seed} repeats it."
            ) from error.__cause__
        return seating


def _earliest(games: list[tuple[int, GameRecord]], count: int) -> list[tuple[int, GameRecord]]:
    """The `count` earliest games of each line-up, whatever order the blocks finished in."""
    games = sorted(games, key=lambda each: (each[0], each[1].evaluation_deal))
    return [each for _, alike in groupby(games, itemgetter(0)) for each in islice(alike, count)]


def checked_games(games: object) -> int:
    return whole_number("games", games, 1, MAX_GAMES)


def play(first: Block, games: int, workers: Workers, progress: Progress | None) -> Tally:
    """Play blocks like the `first`, until each line-up has had `games`, in whole deals."""
    players, lineups, keep = first.rules.options.players, first.lineups, first.keep
    deals = math.ceil(checked_games(games) / players)
    whole_number("seed", first.seed, low=0)
    for lineup in lineups:
        if len(lineup) != players:
            raise InputError(f"a table of {players} needs {players} agents, not {len(lineup)}")
    slow = any(agent.slow for lineup in lineups for agent in lineup)
    size = (GAMES_PER_SLOW_BLOCK if slow else GAMES_PER_BLOCK) // players

    total: Tally | None = None

    def blocks() -> Iterator[Block]:
        for start in range(0, deals, size):
            # Finished blocks all have earlier deals, so once enough games are kept, keep no more.
            full = keep and total and len(total.games) == keep.count * len(lineups)
            span = range(start, min(start + size, deals))
            yield replace(first, deals=span, keep=None if full else keep)

    for tally in workers.run(blocks(), math.ceil(deals / size)):
        total = tally if total is None else total + tally
        if keep:
            total = replace(total, games=_earliest(total.games, keep.count))
        if progress:
            progress(total.sample.games * len(lineups), deals * players * len(lineups))
    assert total is not None
    return total
