"""From the totals of the games that were played to an `Evaluation`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cardnight.evaluation.entrants import Entrant, has_trained
from cardnight.evaluation.forfeits import Conduct
from cardnight.evaluation.matches import Block, Side, Tally
from cardnight.evaluation.results import Evaluation, Rating, Result
from cardnight.evaluation.standings import Standings
from cardnight.evaluation.statistics import Sample, wilson


@dataclass(frozen=True)
class Scores:
    """`sample` has a column for each of `sides`. `timed` says that agents were kept to limits."""

    block: Block
    sides: Sequence[Side]
    timed: bool
    sample: Sample
    tallies: dict[int, Tally]

    @cached_property
    def _trained(self) -> dict[Entrant, bool | None]:
        entrants = dict.fromkeys(each for lineup in self.block.lineups.values() for each in lineup)
        return {each: has_trained(each.agent, self.block.rules) for each in entrants}

    def evaluation(self, columns: Iterable[int] | None = None) -> Evaluation:
        """With a result for each of `columns`, or for all."""
        block, results = self.block, [*map(self._result, columns or range(len(self.sides)))]
        conduct = {each.name: Conduct() for each in self._trained}
        for number, lineup in block.lineups.items():
            for each, more in zip(dict.fromkeys(lineup), self.tallies[number].conduct, strict=True):
                conduct[each.name] += more
        counts = {name: each.forfeits for name, each in conduct.items()}
        return Evaluation(
            block.rules,
            block.seed,
            results,
            summary=results,
            forfeits=counts if self.timed or block.forfeited else {},
            games=[game for number in block.lineups for game in self.tallies[number].games],
            conduct=conduct if self.timed else {},  # Without times, a seed gives the same report.
        )

    def rated(self, names: list[str], pairs: list[tuple[int, int]]) -> Evaluation:
        """`pairs` has each column's agent and opponent. Those of a lone agent are rated."""
        alone = {n: pair for n, pair in enumerate(pairs) if len(self.sides[n].positions) == 1}
        found = self.evaluation(sorted(alone, key=alone.__getitem__))
        # The rating of an agent that mostly forfeits is too vague to measure the others from.
        games = len(pairs) / len(names) * self.sample.games
        anchors = [n for n, name in enumerate(names) if found.forfeits.get(name, 0) < games / 2]
        estimates = self.sample.ratings(alone, len(names), anchors if anchors[1:] else ())
        ratings = sorted(map(Rating, names, estimates), key=lambda rating: -rating.elo.value)
        return replace(found, ratings=ratings)

    def standings(self, names: list[str], pairs: list[tuple[int, int]]) -> Standings:
        seats = {name: dict[int, int]() for name in names}
        for column, (agent, _) in enumerate(pairs):
            seats[names[agent]][column] = len(self.sides[column].positions)
        win_rates = {name: self.sample.rate(columns) for name, columns in seats.items()}
        return Standings(**vars(self.rated(names, pairs)), win_rates=win_rates)

    def _result(self, column: int) -> Result:
        (number, positions), sample = self.sides[column], self.sample
        lineup, tally = self.block.lineups[number], self.tallies[number]
        entrant = lineup[positions[0]]
        others = [each.name for position, each in enumerate(lineup) if position not in positions]
        by_seat = tally.wins_by_seat[list(positions)].mean(axis=0) / sample.deals
        return Result(
            agent=entrant.name,
            opponent=", ".join(dict.fromkeys(others)) or entrant.name,
            games=sample.games,
            win_rate=sample.rate({column: len(positions)}),
            points=float(tally.points[list(positions)].mean() / sample.games),
            round_length=tally.steps / tally.rounds,
            truncations=tally.truncations,
            # One sample per deal keeps the interval conservative if an agent has several seats.
            by_seat=[wilson(rate, sample.deals, sample.deals) for rate in by_seat.tolist()],
            trained=self._trained[entrant],
        )
