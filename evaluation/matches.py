"""Playing line-ups on the same deals, with every deal replayed from every seat."""

import math
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple, Self

import numpy as np

from cardnight.agents.isolated import Fault, Isolated
from cardnight.agents.labels import label_of
from cardnight.agents.program import Program
from cardnight.envs.compiled.arrays import Array, Ints
from cardnight.envs.engine.episode import TRUNCATED
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import Rules
from cardnight.envs.records import GameRecord, Seat
from cardnight.errors import AgentError, InputError
from cardnight.evaluation.entrants import Entrant
from cardnight.evaluation.forfeits import Umpire
from cardnight.evaluation.saved_games import Keep, Noting
from cardnight.evaluation.statistics import Sample
from cardnight.evaluation.workers import Workers
from cardnight.validation import whole_number

# The entrant at each position, going left. Each deal is replayed with position 0 in each seat.
Lineup = Sequence[Entrant]
Progress = Callable[[int, int], None]  # Called with the games played, and the total.

# The agents are reseeded for each block of games. So a seed's results depend on these sizes,
# which must be the same on every machine.
GAMES_PER_BLOCK = 4096
GAMES_PER_SLOW_BLOCK = 24
MAX_GAMES = 10**10  # Most of a day for two bots on one core.
_AT_ONCE = 8  # The agents that meet in one job. Each may need a process of its own.


class Side(NamedTuple):
    """The positions of one line-up whose wins are counted together."""

    lineup: int
    positions: tuple[int, ...] = (0,)


@dataclass(frozen=True)
class Tally:
    """One line-up's totals."""

    wins_by_seat: Ints  # Positions × seats.
    points: Ints  # By position.
    steps: int
    rounds: int
    truncations: int
    conduct: Array  # By entrant, in the order of their first positions.
    games: list[GameRecord]

    def __add__(self, other: Self) -> Self:
        return type(self)(*(mine + vars(other)[name] for name, mine in vars(self).items()))


class Played(NamedTuple):
    """What one line-up did with one block's deals."""

    lineup: int
    first_deal: int
    wins: Array  # Deals × positions.
    tally: Tally
    broken: list[Fault | None]  # By position: why an agent is not to be asked again.


@dataclass(frozen=True)
class Block:
    """A job that plays one range of deals with some line-ups."""

    rules: Rules
    lineups: Mapping[int, Lineup]
    seed: int
    purpose: Purpose
    forfeited: frozenset[str]  # The kinds of fault that only lose a game.
    keep: Keep | None
    # If not, the agents' own luck is the same in every line-up, and favours one position in all.
    fresh_luck: bool
    deals: range = range(0)

    def __call__(self) -> list[Played]:
        return [self._counted(number, lineup) for number, lineup in self.lineups.items()]

    def _counted(self, number: int, lineup: Lineup) -> Played:
        seating, players = self._play(lineup), len(lineup)
        turns = np.arange(players)
        # In replay r, position p has seat (p + r) mod players.
        seat_of = (turns[:, None] + turns) % players
        structs = seating.tables.structs.reshape(len(self.deals), players)
        won = structs["won"][:, turns[:, None], seat_of].astype(np.int64)
        tally = Tally(
            won.sum(axis=0)[(turns - turns[:, None]) % players, turns[:, None]],
            structs["scores"][:, turns[:, None], seat_of].sum((0, 1), np.int64),
            int(structs["episode_steps"].sum()),
            int(structs["rounds"].sum()),
            int((structs["status"] == TRUNCATED).sum()),
            np.array(seating.conduct[:-1], object),
            [*self._kept(seating, lineup)],
        )
        broken = [each.broken if isinstance(each, Isolated) else None for each, *_ in lineup]
        return Played(number, self.deals.start, won.sum(axis=1), tally, broken)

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
        players, entrants = len(lineup), list(dict.fromkeys(lineup))
        tables = Tables(self.rules.game, [self.rules.options], len(self.deals) * players)
        tables.seed(self.seed, self.purpose, np.repeat(self.deals, players))
        seating = (Noting if self.keep else Umpire)(
            tables, [each.agent for each in entrants], self.forfeited, self.deals.start
        )
        numbers = np.array([entrants.index(each) for each in lineup])
        replays = tables.all[:, None] % players
        seating.lineups[:, :players] = numbers[(np.arange(players) - replays) % players]
        names = ascii([each.name for each in entrants]).encode()
        path = self.purpose, self.deals.start, *[zlib.crc32(names)] * self.fresh_luck
        try:
            for number, agent in enumerate(seating.agents[: len(entrants)]):
                agent.reseed(derive_seed(self.seed, *path, number))
            seating.deal(tables.all)
            seating.settle()
        except (AgentError, InputError) as error:
            raise AgentError(
                f"{error}\nIt happened in deals {self.deals.start} to {self.deals.stop - 1} of "
                f"seed {self.seed}. The same command with --seed {self.seed} repeats it."
            ) from error.__cause__
        return seating


def checked_games(games: object) -> int:
    return whole_number("games", games, 1, MAX_GAMES)


def _in_pools(lineups: Mapping[int, Lineup]) -> list[dict[int, Lineup]]:
    """The line-ups, in groups among which few agents play many times."""
    entrants = dict.fromkeys(each for lineup in lineups.values() for each in lineup)
    size = _AT_ONCE if len(entrants) <= _AT_ONCE else _AT_ONCE // 2
    teams = {each: number // size for number, each in enumerate(entrants)}
    pools: dict[frozenset[int], dict[int, Lineup]] = defaultdict(dict)
    for number, lineup in lineups.items():
        pools[frozenset(teams[each] for each in lineup)][number] = lineup
    return [*pools.values()]


def _rest(lineups: Mapping[int, Lineup]) -> None:
    for agent in {each.agent for lineup in lineups.values() for each in lineup}:
        if isinstance(agent, Isolated | Program):
            agent.rest()


def play(
    whole: Block, sides: Sequence[Side], games: int, workers: Workers, progress: Progress | None
) -> tuple[Sample, dict[int, Tally]]:
    """Give each line-up `games`, in whole deals. The sample has a column for each of `sides`."""
    players, lineups, keep = whole.rules.options.players, whole.lineups, whole.keep
    deals = math.ceil(checked_games(games) / players)
    whole_number("seed", whole.seed, low=0)
    for lineup in lineups.values():
        if len(lineup) != players:
            raise InputError(f"a table of {players} needs {players} agents, not {len(lineup)}")
    slow = any(each.agent.slow for lineup in lineups.values() for each in lineup)
    size = (GAMES_PER_SLOW_BLOCK if slow else GAMES_PER_BLOCK) // players
    sample, totals = Sample(players, deals, len(sides)), dict[int, Tally]()
    columns = defaultdict(list)  # By line-up.
    for column, side in enumerate(sides):
        columns[side.lineup].append(column)
    pools, done = _in_pools(lineups), 0

    def blocks() -> Iterator[Block]:
        for pool in pools:
            for start in range(0, deals, size):
                # Finished blocks all have earlier deals, so once enough are kept, keep no more.
                full = keep and all(n in totals and totals[n].games[keep.count - 1 :] for n in pool)
                span = range(start, min(start + size, deals))
                yield replace(whole, lineups=pool, deals=span, keep=None if full else keep)
            _rest(pool)

    try:
        for block in workers.run(blocks(), len(pools) * math.ceil(deals / size)):
            for number, first_deal, wins, tally, broken in block:
                for column in columns[number]:
                    sample.add(column, first_deal, wins[:, sides[column].positions].sum(axis=1))
                total = totals[number] = totals[number] + tally if number in totals else tally
                total.games.sort(key=attrgetter("evaluation_deal"))
                del total.games[keep.count if keep else 0 :]
                for (agent, *_), fault in zip(lineups[number], broken, strict=True):
                    if fault and isinstance(agent, Isolated):  # A worker had only a copy of it.
                        agent.broken = fault
                done += len(wins) * players
            if progress:
                progress(done, deals * players * len(lineups))
    finally:
        _rest(lineups)
    return sample, totals
