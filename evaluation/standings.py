"""A tournament's result: a row for each agent."""

from dataclasses import dataclass, field

from cardnight.evaluation.findings import Row, Sheet, flat
from cardnight.evaluation.forfeits import Conduct
from cardnight.evaluation.results import Evaluation
from cardnight.evaluation.statistics import Estimate


@dataclass(frozen=True)
class Standings(Evaluation):
    """A tournament's `Evaluation`, whose `rows` are one for each agent.

    It has the `rules`, `seed`, `results`, `summary`, `comparisons`, `ratings`, `forfeits`, `games`
    and `conduct` of any other. `win_rates` has each agent's rate over all its games.

    >>> found = Contest(crazy_eights_v0.env(), games=200).tournament(["random", "expert"])
    """

    win_rates: dict[str, Estimate] = field(default_factory=dict)

    @property
    def _games_each(self) -> int:
        lineups = 1 if self.rules.options.players == 2 else 2
        return (len(self.ratings) - 1) * lineups * self.results[0].games

    def rows(self) -> list[Row]:
        """A flat dict for each agent, the best first.

        >>> [row["agent"] for row in found.rows()]
        ['expert', 'random']
        """
        trained = {each.agent: each.trained for each in self.results}
        return [
            {"rank": rank, "agent": name, **flat("rating", elo)}
            | flat("win_rate", self.win_rates[name], "win_rate_")
            | {"par": self.rules.options.par, "games": self._games_each}
            | {"forfeits": self.forfeits[name], **self.conduct[name].as_row()}
            | {"trained": trained[name], "rules": str(self.rules), "seed": self.seed}
            for rank, (name, elo) in enumerate(self.ratings, 1)
        ]

    _csv_rows = rows

    def _parts(self) -> Row:
        return {"standings": self.rows(), **super()._parts()}

    def _sheets(self, by_seat: bool) -> list[Sheet]:
        rows = [
            [
                *(str(rank), name, *elo.in_words("+z.0f"), self.win_rates[name].brief()),
                *self.conduct[name].in_words(),
            ]
            for rank, (name, elo) in enumerate(self.ratings, 1)
        ]
        title = f"Standings: {self._games_each:,} games each, par {self.rules.options.par:.1%}"
        columns = ["", "agent", "rating", "95% interval", "win rate", *Conduct.COLUMNS]
        seats = [self._by_seat()] if by_seat else []
        return [Sheet(title, columns, rows, 2), *self._causes(), *seats]
