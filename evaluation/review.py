"""What an agent does wrong: the win rate that it loses to each kind of mistake, over many games."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from heapq import nlargest
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from cardnight.agents import Agent, load_agent
from cardnight.agents.costs import CLEAR, Playouts, chances_of, gaps_to
from cardnight.agents.loading import CHAMPION
from cardnight.agents.roster import ROSTERS
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.engine.known import Known
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.envs.records import GameRecord, deal_table
from cardnight.evaluation.findings import Dots, Findings, HeatMap, Row, Sheet, flat
from cardnight.evaluation.matches import Progress
from cardnight.evaluation.results import Evaluation
from cardnight.evaluation.statistics import Estimate, mean_of
from cardnight.evaluation.workers import Workers

# The work for one game, however long: to pick the best moves, and to measure the gaps to them.
_WORK_TO_PICK, _WORK_TO_MEASURE = 10_000, 40_000
_MOST_DECISIONS = 24  # In a longer game, so many are drawn at random, and stand for the rest.
_GAMES_PER_JOB = 10
_SUSPECTS, _WORST = 8, 5


class Mistake(NamedTuple):
    kind: str
    times: int
    cost: Estimate  # Points of win rate lost in a game.


class Position(NamedTuple):
    """A decision in a `game`, as `play.py --replay` numbers its rounds and their moves."""

    game: GameRecord
    round: int
    move: int
    seat: int
    seen: dict[str, Array]
    made: int
    better: int = 0
    kind: str = ""
    cost: float = 0.0  # In points.

    def in_words(self) -> Row:
        wording = Known(self.game.rules.game, self.seen).wording
        moves = {name: wording.choice(getattr(self, name))["label"] for name in ("made", "better")}
        where = {"round": self.round, "move": self.move, "seat": f"player_{self.seat}"}
        return {"kind": self.kind, **moves, **where, "cost": self.cost}


@dataclass(frozen=True)
class Review(Findings):
    """An agent's `mistakes` by kind, its `worst` positions, and the `evaluation` of those games.

    >>> found = Contest(crazy_eights_v0.env(hand_size=3), games=2).review("random")
    """

    evaluation: Evaluation
    mistakes: list[Mistake]
    worst: list[Position]

    @property
    def games(self) -> list[GameRecord]:  # type: ignore[override]
        return [position.game for position in self.worst]

    @property
    def heading(self) -> str:
        return self.evaluation.heading

    def rows(self) -> list[Row]:
        """A flat dict for each kind of mistake, the costliest first. Costs are points a game.

        >>> [*found.rows()[0]][:5]
        ['kind', 'times', 'cost', 'low', 'high']
        """
        played = self.evaluation.rows()[0]
        about = {key: played[key] for key in ("agent", "rules", "opponent", "games", "trained")}
        return [
            {"kind": kind, "times": times, **flat("cost", cost), **about}
            for kind, times, cost in self.mistakes
        ]

    def _parts(self) -> Row:
        worst = [position.in_words() for position in self.worst]
        return {"mistakes": self.rows(), "worst": worst, **self.evaluation.as_dict()}

    def _sheets(self, by_seat: bool) -> list[Sheet]:
        rows = [[kind, f"{n:,}", *cost.in_words("z.1f")] for kind, n, cost in self.mistakes if n]
        title = "Points of win rate lost in a game, by kind of mistake"
        kinds = Sheet(
            title,
            ["the agent", "times", "cost", "95% interval"],
            rows or [["makes no mistake that was found", "", "", ""]],
        )
        rows = [
            [f"game-{number}", *map(str, position.in_words().values())]
            for number, position in enumerate(self.worst, 1)
        ]
        columns = ["game", "the agent", "its move", "a better one", "round", "move", "seat", "cost"]
        worst = Sheet("The worst positions, in points of the round's chance", columns, rows, 4)
        first, *others = self.evaluation.tables(by_seat)
        return [first, kinds, *[worst] * bool(rows), *others]

    def _plots(self) -> list[Dots | HeatMap]:
        made = [each for each in self.mistakes if each.times]
        kinds, costs = [each.kind for each in made], [each.cost for each in made]
        return [Dots("points of win rate lost in a game", kinds, costs)] if made else []


def reviewed(
    evaluation: Evaluation, opponent: Agent | None, workers: Workers, progress: Progress | None
) -> Review:
    """Judge the first agent of an evaluation that has kept all its games."""
    games, players = evaluation.games, evaluation.rules.options.players
    kinds = [*ROSTERS[evaluation.rules.game].mistakes]
    times, costs = np.zeros((2, len(games), len(kinds)))
    suspects: list[tuple[float, int, int, int, Position]] = []
    starts = range(0, len(games), _GAMES_PER_JOB)
    jobs = (
        partial(_judge, games[start : start + _GAMES_PER_JOB], start, opponent) for start in starts
    )
    for done, judged in enumerate(workers.run(jobs, len(starts)), 1):
        for number, weight, each in judged:
            times[number, kinds.index(each.kind)] += weight
            costs[number, kinds.index(each.kind)] += weight * each.cost
            suspects.append((each.cost, number, each.round, each.move, each))
        suspects = nlargest(_SUSPECTS, suspects)
        if progress:
            progress(min(done * _GAMES_PER_JOB, len(games)), len(games))
    by_deal = costs.reshape(-1, players, len(kinds)).mean(axis=1).T
    mistakes = map(Mistake, kinds, map(round, times.sum(axis=0).tolist()), map(mean_of, by_deal))
    # These stood out partly by luck, so they are measured again, as the coach would.
    worst = [_coached(each, opponent) for *_, each in suspects]
    worst = nlargest(_WORST, [each for each in worst if each.cost], attrgetter("cost"))
    return Review(evaluation, sorted(mistakes, key=lambda each: -each.cost.value), worst)


def _coached(position: Position, opponent: Agent | None) -> Position:
    moves = [position.made, position.better]
    made, better = chances_of(position.game.rules, position.seen, moves, opponent).costs
    return position._replace(cost=made * (made > better))


def _decisions(game: GameRecord, seat: int) -> Iterator[tuple[Position, Array]]:
    """Each choice that the seat had, with a copy of the table."""
    tables = deal_table(game.rules, game.seed, game.deck, game.evaluation_deal)
    table, plain = tables.structs[0], game.rules.game.table
    for move in game.moves:
        if table.seat == seat and int(table.legal).bit_count() > 1:
            where = int(table.rounds), int(table.round_steps) + 1, seat
            truth = tables.structs[[*(plain.names or ())]].astype(plain)  # Without its events.
            yield Position(game, *where, tables.observation_of(seat), move), truth
        tables.make_move(move)


def _judge(
    games: Sequence[GameRecord], first: int, opponent: Agent | None
) -> list[tuple[int, float, Position]]:
    """Each move that was not the best, with its game's number and how many moves it stands for."""
    rules, found = games[0].rules, []
    champion, kinds = load_agent(CHAMPION, rules, 0), ROSTERS[rules.game].mistakes
    for number, game in enumerate(games, first):
        rng = np.random.default_rng(derive_seed(game.seed, Purpose.MOVES, number))
        decisions = [*_decisions(game, number % rules.options.players)]
        drawn, others = rng.permutation(len(decisions))[:_MOST_DECISIONS], []
        for at, truth in map(decisions.__getitem__, drawn):
            playouts = Playouts(champion, at.seen, int(rng.integers(2**63)), opponent, at.seat)
            best = _best(playouts, made := playouts.same_as[at.made], _WORK_TO_PICK / len(drawn))
            if best != made:
                others.append((at, truth, playouts, best))
        for at, truth, playouts, best in others:
            wins = playouts.wins([best, at.made], _WORK_TO_MEASURE / len(others), truth=truth)
            kind = next(kind for kind, fits in kinds.items() if fits(truth[0], at.made, best))
            judged = at._replace(better=best, kind=kind, cost=float(gaps_to(0, wins)[0][1]))
            found.append((number, len(decisions) / len(drawn), judged))
    return found


def _best(playouts: Playouts, made: int, work: float) -> int:
    """The champion's first choice, unless its second or the move `made` is clearly better."""
    moves = [*dict.fromkeys([*playouts.moves[:2], made])]
    if len(moves) == 1:
        return made
    gaps, errors = gaps_to(0, playouts.wins(moves, work))
    return moves[int(np.where(gaps < -CLEAR * errors, gaps, 0).argmin())]
