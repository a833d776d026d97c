"""What an evaluation found, as data, as sheets of text and as plots."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import NamedTuple

from cardnight.envs.games import Rules
from cardnight.envs.records import GameRecord
from cardnight.evaluation.findings import Dots, Findings, HeatMap, Row, Sheet, flat, spread
from cardnight.evaluation.forfeits import Conduct
from cardnight.evaluation.statistics import Estimate, across_seeds

FORMAT_VERSION = 1
PURE_CHANCE = (
    "Plain Old Maid is pure chance: no agent can do better or worse than another. "
    "Add --tease for a game with something to learn."
)


class Result(NamedTuple):
    agent: str
    opponent: str
    games: int
    win_rate: Estimate
    points: float  # The mean score in a game.
    round_length: float  # Mean steps in a round, by all seats, forced moves included.
    truncations: int
    by_seat: list[Estimate]
    trained: bool | None = None  # Whether under these very rules. `None` if that is not known.
    seeds: int = 1  # How many runs of a sweep this sums up. `games` are those of each.


class Comparison(NamedTuple):
    agent: str
    other: str
    opponent: str
    games: int
    difference: Estimate

    @property
    def better(self) -> str | None:
        """The better agent's name, or `None` if the confidence interval includes zero."""
        if self.difference.low > 0:
            return self.agent
        return self.other if self.difference.high < 0 else None


class Rating(NamedTuple):
    agent: str
    elo: Estimate


def summed_over_seeds(results: list[Result], points: dict[str, str]) -> list[Result]:
    """`points` gives the label of each agent that is a sweep's run. The others stay as they are."""
    groups = defaultdict(list)
    for each in {(each.agent, each.opponent): each for each in results}.values():
        groups[points.get(each.agent, each.agent), each.opponent].append(each)
    return [
        runs[0]._replace(
            agent=label,
            win_rate=across_seeds([run.win_rate for run in runs]),
            points=fmean(run.points for run in runs),
            round_length=fmean(run.round_length for run in runs),
            truncations=sum(run.truncations for run in runs),
            by_seat=[*map(across_seeds, zip(*(run.by_seat for run in runs), strict=True))],
            seeds=len(runs),
        )
        for (label, _), runs in groups.items()
    ]


@dataclass(frozen=True)
class Evaluation(Findings):
    """The `results`, `comparisons` and `ratings` of a `Contest`, with its `rules` and `seed`.

    `summary` is `results` with a sweep's runs summed up across seeds. If the `Contest` was asked
    for them, `forfeits` has each agent's count, and `games` has records. With `errors="forfeit"` or
    a `move_time`, `conduct` has each agent's faults by kind, and times.

    >>> found = Contest(crazy_eights_v0.env(), games=200).versus("heuristic", ["random"])
    """

    rules: Rules
    seed: int
    results: list[Result]
    summary: list[Result] = field(repr=False)
    comparisons: list[Comparison] = field(default_factory=list)
    ratings: list[Rating] = field(default_factory=list)
    forfeits: dict[str, int] = field(default_factory=dict)
    games: list[GameRecord] = field(default_factory=list, repr=False)
    conduct: dict[str, Conduct] = field(default_factory=dict)

    @property
    def heading(self) -> str:
        return f"{self.rules}; seed {self.seed}; every deal replayed from every seat"

    def rows(self) -> list[Row]:
        """A flat dict for each row of the `summary`, with its rating and comparison if it has any.

        >>> row = found.rows()[0]
        >>> row["agent"], row["low"] < row["win_rate"] < row["high"], row["trained"]
        ('heuristic', True, None)
        """
        ratings = {name: flat("elo", elo, "elo_") for name, elo in self.ratings}
        compared = {
            (each.agent, each.opponent): {"compared_with": each.other}
            | flat("difference", each.difference, "difference_")
            for each in self.comparisons
        }
        return [
            flattened(self._data(each), self.rules)
            | ratings.get(each.agent, {})
            | compared.get((each.agent, each.opponent), {})
            for each in self.summary
        ]

    def _csv_rows(self) -> list[Row]:
        stored = {"low": "ci95_low", "high": "ci95_high"}  # As in a run's other CSV files.
        return [{stored.get(key, key): row[key] for key in row} for row in self.rows()]

    def _parts(self) -> Row:
        details = {name: asdict(each) for name, each in self.conduct.items()}
        parts = {
            "results": [*map(self._data, self.results)],
            "summary": [*map(self._data, self.summary)] if self.summary != self.results else [],
            "comparisons": [
                {**each._asdict(), **spread("difference", each.difference), "better": each.better}
                for each in self.comparisons
            ],
            "ratings": [{"agent": each.agent, **spread("elo", each.elo)} for each in self.ratings],
            "forfeits": [
                {"agent": name, "games": count, **details.get(name, {})}
                for name, count in self.forfeits.items()
            ],
        }
        return {name: rows for name, rows in parts.items() if rows}

    def _data(self, result: Result) -> Row:
        return {
            **result._asdict(),
            **spread("win_rate", result.win_rate),
            "par": self.rules.options.par,
            "by_seat": [spread("win_rate", seat) for seat in result.by_seat],
            "game": self.rules.game.name,
            "options": self.rules.options.as_dict(),
            "seed": self.seed,
            "format_version": FORMAT_VERSION,
        }

    def _sheets(self, by_seat: bool) -> list[Sheet]:
        sheets = [self._win_rates(), *([self._by_seat()] if by_seat else [])]
        if self.comparisons:
            sheets.append(self._comparisons())
        if self.ratings:
            sheets += [self._pairs().sheet, self._ratings()]
        return sheets + self._faults()

    def _plots(self) -> list[Dots | HeatMap]:
        if self.ratings:
            return [Dots("Elo", *zip(*self.ratings, strict=True)), self._pairs()]  # type: ignore[arg-type]
        rates, pairs = self.summary, self.comparisons
        plots = [
            Dots(
                "win rate; the dashed line is par",
                [f"{each.agent} against {each.opponent}" for each in rates],
                [each.win_rate for each in rates],
                self.rules.options.par,
                percent=True,
            ),
            Dots(
                "difference in win rate",
                [f"{each.agent} minus {each.other}, against {each.opponent}" for each in pairs],
                [each.difference for each in pairs],
                percent=True,
            ),
        ]
        return [plot for plot in plots if plot.labels]

    def _win_rates(self) -> Sheet:
        columns = ["agent", "opponent", "games", "win rate", "95% interval", "par"]
        rows = [
            [
                each.agent,
                each.opponent,
                f"{each.seeds} seeds × " * (each.seeds > 1) + f"{each.games:,}",
                f"{each.win_rate.value:.2%}",
                f"{each.win_rate.low:.2%} to {each.win_rate.high:.2%}",
                f"{self.rules.options.par:.1%}",
                f"{each.points:.1f}",
                f"{each.round_length:.1f}",
                f"{each.truncations:,}",
            ]
            for each in self.summary
        ]
        points = "penalty points" if self.rules.options.low_scores_win else "points"
        columns += [points, "round length", "truncated"]
        if len({each.agent for each in self.summary}) > 1:
            return Sheet("Win rates", columns, rows, 2)
        # A run's name is long, and would push the figures off a terminal.
        return Sheet(f"Win rates of {rows[0][0]}", columns[1:], [row[1:] for row in rows])

    def _faults(self) -> list[Sheet]:
        if not self.conduct:
            rows = [[name, f"{count:,}"] for name, count in self.forfeits.items()]
            return [Sheet("Forfeits", ["agent", "games lost by a wrong move"], rows)] * bool(rows)
        rows = [[name, *each.in_words()] for name, each in self.conduct.items()]
        return [Sheet("Forfeits, by cause", ["agent", *Conduct.COLUMNS], rows), *self._causes()]

    def _causes(self) -> list[Sheet]:
        causes = [[name, each.cause] for name, each in self.conduct.items() if each.cause]
        return [Sheet("One fault of each", ["agent", "what happened"], causes, 2)] * bool(causes)

    def _by_seat(self) -> Sheet:
        rows = [
            [each.agent, each.opponent, f"player_{seat}", rate.percent()]
            for each in self.summary
            for seat, rate in enumerate(each.by_seat)
        ]
        return Sheet("By seat", ["agent", "opponent", "seat", "win rate (95%)"], rows, 3)

    def _comparisons(self) -> Sheet:
        rows = [
            [
                each.agent,
                each.other,
                each.opponent,
                each.better or "cannot tell",
                each.difference.percent("+"),
            ]
            for each in self.comparisons
        ]
        columns = ["A", "B", "opponent", "better", "A minus B (95%)"]
        return Sheet("Is A better than B, on the same deals?", columns, rows, 4)

    def _pairs(self) -> HeatMap:
        names, par = [rating.agent for rating in self.ratings], self.rules.options.par
        rates = {(each.agent, each.opponent): each.win_rate for each in self.results}
        grid = [[rates.get((name, other)) for other in names] for name in names]
        cells = [
            [name, *(rate.brief() if rate else "" for rate in row)]
            for name, row in zip(names, grid, strict=True)
        ]
        sheet = Sheet("Win rate of each row, alone against each column", ["", *names], cells)
        return HeatMap(sheet, [[rate.value - par if rate else 0 for rate in row] for row in grid])

    def _ratings(self) -> Sheet:
        rows = [[name, *elo.in_words("+z.1f")] for name, elo in self.ratings]
        return Sheet("Ratings", ["agent", "Elo", "95% interval"], rows)


def flattened(data: Row, rules: Rules) -> Row:
    """A result of `Evaluation.as_dict`, with no list or dict in it."""
    first = {"agent": data["agent"], "rules": str(rules)}
    first |= {name: data[name] for name in ("opponent", "games", "win_rate")}
    first |= zip(("low", "high", "par"), (*data["ci95"], data["par"]), strict=True)
    seats = {f"seat_{seat}": each["win_rate"] for seat, each in enumerate(data["by_seat"])}
    return (
        first | {k: each for k, each in data.items() if not isinstance(each, list | dict)} | seats
    )
