"""Win rates, differences and ratings, with 95% intervals.

A deal is one sample, however many seats and line-ups it was replayed for. Its replays share
their cards, so they are not independent, and counting them as such would misstate the interval.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from cardnight.envs.compiled.arrays import Array, Ints

ELO_PER_LOG_ODDS = 400 / math.log(10)
# Nearer than this to 0% or 100%, a win rate's log-odds is mostly noise, and counts for less.
_LOPSIDED = 0.05


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def percent(self, sign: str = "") -> str:
        return f"{self.value:{sign}.2%} ({self.low:{sign}.2%} to {self.high:{sign}.2%})"


@dataclass(frozen=True)
class Sample:
    """Sums over deals of each column's wins, and of their products. Integers sum in any order."""

    replays: int
    deals: int
    wins: Ints
    products: Ints

    @classmethod
    def of(cls, wins: Ints, replays: int) -> Self:
        """`wins` is deals × columns: how many of a deal's `replays` each column's player won."""
        return cls(replays, len(wins), wins.sum(axis=0), wins.T @ wins)

    def __add__(self, other: Self) -> Self:
        sums = self.wins + other.wins, self.products + other.products
        return type(self)(self.replays, self.deals + other.deals, *sums)

    @property
    def games(self) -> int:
        return self.deals * self.replays

    @property
    def rates(self) -> Array:
        return self.wins / self.games

    def variance(self, weights: Array) -> float:
        """The variance of a weighted sum of the columns' win rates."""
        if self.deals < 2:
            return 0.0
        squares = weights @ self.products @ weights - (weights @ self.wins) ** 2 / self.deals
        return max(float(squares), 0.0) / (self.deals - 1) / self.deals / self.replays**2

    def rate(self, columns: Sequence[int]) -> Estimate:
        """The columns' mean win rate, with Wilson's interval at the effective sample size."""
        weights = np.zeros(len(self.wins))
        weights[list(columns)] = 1
        rate = float(weights @ self.wins) / len(columns) / self.games
        variance = self.variance(weights) / len(columns) ** 2
        # Where every deal gave the same result, assume that the replays added nothing.
        size = rate * (1 - rate) / variance if variance > 0 else self.deals
        return wilson(rate, size, self.deals)

    def difference(self, first: int, second: int) -> Estimate:
        """The first column's win rate minus the second's, with an interval paired by deal."""
        weights = np.zeros(len(self.wins))
        weights[first] += 1
        weights[second] -= 1
        # Adding one deal that differs stops the interval collapsing when few real deals differed.
        variance = self.variance(weights) + 1 / self.deals**2
        value = float(weights @ self.rates)
        reach = _critical_value(self.deals) * math.sqrt(variance)
        return Estimate(value, max(value - reach, -1), min(value + reach, 1))

    def ratings(
        self, pairs: dict[int, tuple[int, int]], agents: int, anchors: Sequence[int] = ()
    ) -> list[Estimate]:
        """Elo-scale ratings. `pairs` gives each column's agent and opponent.

        A gap of 400 multiplies the odds of a win by ten. The ratings are the least-squares fit
        to the columns' log-odds, in which par cancels out, and the intervals follow from the
        columns' covariance by the delta method. The `anchors`, or else all agents, average zero.
        """
        design = np.zeros((len(self.wins), agents))
        for column, (agent, opponent) in pairs.items():
            design[column, [agent, opponent]] = 1, -1
        rates = (self.wins + 0.5) / (self.games + 1)  # Finite log-odds even at 0% or 100%.
        spreads = rates * (1 - rates)
        roots = np.sqrt(np.minimum(spreads / (_LOPSIDED * (1 - _LOPSIDED)), 1))
        fit = np.linalg.pinv(design * roots[:, None], 1e-10) * roots * ELO_PER_LOG_ODDS
        fit -= fit[list(anchors or range(agents))].mean(axis=0)
        values, slopes = fit @ np.log(rates / (1 - rates)), fit / spreads
        # As in `rate`, a column in which every deal gave the same result is as sure as one replay.
        is_flat = self.products.diagonal() / self.deals == (self.wins / self.deals) ** 2
        floors = slopes**2 @ (1 / self.games**2 + is_flat * spreads / self.deals)
        variances = np.array([self.variance(slope) for slope in slopes]) + floors
        reaches = _critical_value(self.deals) * np.sqrt(variances)
        spans = zip(values.tolist(), reaches.tolist(), strict=True)
        return [Estimate(value, value - reach, value + reach) for value, reach in spans]


def wilson(rate: float, size: float, deals: int) -> Estimate:
    """Wilson's interval for a rate that is as precise as `size` independent games."""
    pull = _critical_value(deals) ** 2 / size
    middle = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * (rate * (1 - rate) + pull / 4)) / (1 + pull)
    return Estimate(rate, max(min(middle - reach, rate), 0), min(max(middle + reach, rate), 1))


def _critical_value(samples: int) -> float:
    """Student's t for a 95% interval."""
    from scipy.special import stdtrit  # Slow to import, and playing needs no statistics.

    return float(stdtrit(max(samples - 1, 1), 0.975))
