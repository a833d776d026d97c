"""Win rates, differences and ratings, with 95% intervals.

A deal is one sample, however many seats and line-ups it was replayed for. Its replays share
their cards, so they are not independent, and counting them as such would misstate the interval.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from cardnight.envs.compiled.arrays import Array, Ints

ELO_PER_LOG_ODDS = 400 / math.log(10)
# Nearer than this to 0% or 100%, a win rate's log-odds is mostly noise, and counts for less.
_LOPSIDED = 0.05
_GROUPS = 2048  # With so many, an interval's width is known to within 2%.


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def percent(self, sign: str = "") -> str:
        return f"{self.value:{sign}.2%} ({self.low:{sign}.2%} to {self.high:{sign}.2%})"

    def brief(self) -> str:
        return f"{self.value:.1%} ±{(self.high - self.low) * 50:.1f}"

    def in_words(self, form: str) -> tuple[str, str]:
        return f"{self.value:{form}}", f"{self.low:{form}} to {self.high:{form}}"


class Sample:
    """The wins of some columns on the same `deals`, each of which was played `replays` times.

    How columns vary together is kept in their sums over groups of deals, so the memory grows with
    neither the deals nor the pairs of columns. Integers sum in any order.
    """

    def __init__(self, replays: int, deals: int, columns: int) -> None:
        self.replays, self.deals, self.games = replays, deals, deals * replays
        self.wins, self._squares = np.zeros((2, columns), np.int64)
        self._groups = np.zeros((columns, min(deals, _GROUPS)), np.int32)

    def add(self, column: int, first_deal: int, wins: Ints) -> None:
        """`wins` has, for each deal from `first_deal` on, how many of its replays were won."""
        self.wins[column] += wins.sum()
        self._squares[column] += wins @ wins
        np.add.at(self._groups[column], (first_deal + np.arange(len(wins))) % _GROUPS, wins)

    def _variance(self, columns: Sequence[int], weights: Array) -> Array:
        """The variance of a weighted sum of the columns' win rates, for each row of `weights`."""
        groups = self._groups.shape[1]
        if len(columns) == 1:  # Here each deal is a group of its own.
            groups, wins = self.deals, int(self.wins[columns[0]])
            squares = (int(self._squares[columns[0]]) - wins**2 / self.deals) * weights[..., 0] ** 2
        else:
            sums = np.einsum("...c,cg->...g", weights, self._groups[list(columns)], dtype=float)
            sizes = (self.deals - 1 - np.arange(groups)) // groups + 1
            offsets = sums - sizes * sums.sum(axis=-1, keepdims=True) / self.deals
            squares = (offsets**2 / sizes).sum(axis=-1)
        return np.asarray(squares / max(groups - 1, 1) / self.deals / self.replays**2)

    def rate(self, seats: Mapping[int, int]) -> Estimate:
        """The mean win rate of some columns, each of which counts the wins of so many `seats`.

        The interval is Wilson's, at the effective sample size.
        """
        most, columns = max(seats.values()), [*seats]
        weights, scale = most // np.array([*seats.values()]), most * len(seats)
        rate = float(weights @ self.wins[columns]) / scale / self.games
        variance = float(self._variance(columns, weights)) / scale**2
        # Where every deal gave the same result, assume that the replays added nothing.
        size = rate * (1 - rate) / variance if variance > 0 else self.deals
        return wilson(rate, size, self.deals)

    def difference(self, first: int, second: int) -> Estimate:
        """The first column's win rate minus the second's, with an interval paired by deal."""
        # Adding one deal that differs stops the interval collapsing when few real deals differed.
        variance = self._variance([first, second], np.array([1, -1])) + 1 / self.deals**2
        value = float(self.wins[first] - self.wins[second]) / self.games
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
        design, columns = np.zeros((len(pairs), agents)), [*pairs]
        design[np.arange(len(pairs))[:, None], [*pairs.values()]] = 1, -1
        wins = self.wins[columns]
        rates = (wins + 0.5) / (self.games + 1)  # Finite log-odds even at 0% or 100%.
        spreads = rates * (1 - rates)
        roots = np.sqrt(np.minimum(spreads / (_LOPSIDED * (1 - _LOPSIDED)), 1))
        fit = np.linalg.pinv(design * roots[:, None], 1e-10) * roots * ELO_PER_LOG_ODDS
        fit -= fit[list(anchors or range(agents))].mean(axis=0)
        values, slopes = fit @ np.log(rates / (1 - rates)), fit / spreads
        # As in `rate`, a column in which every deal gave the same result is as sure as one replay.
        is_flat = self._squares[columns] / self.deals == (wins / self.deals) ** 2
        floors = slopes**2 @ (1 / self.games**2 + is_flat * spreads / self.deals)
        reaches = _critical_value(self.deals) * np.sqrt(self._variance(columns, slopes) + floors)
        spans = zip(values.tolist(), reaches.tolist(), strict=True)
        return [Estimate(value, value - reach, value + reach) for value, reach in spans]


def mean_of(samples: Array) -> Estimate:
    """The mean of independent samples, with Student's interval. One sample tells no spread."""
    mean, count = float(samples.mean()), len(samples)
    reach = _critical_value(count) * samples.std(ddof=1) / count**0.5 if count > 1 else 100
    return Estimate(mean, mean - float(reach), mean + float(reach))


def across_seeds(rates: Sequence[Estimate]) -> Estimate:
    """The mean win rate of runs that differ in their seed, and were scored on the same deals.

    Their spread cannot show the luck of those deals, so that is added.
    """
    if len(rates) == 1:
        return rates[0]
    values, lows, highs = np.array(rates).T
    mean, _, high = mean_of(values)
    reach = math.hypot(high - mean, (highs - lows).mean() / 2)
    return Estimate(mean, max(mean - reach, 0), min(mean + reach, 1))


def wilson(rate: float, size: float, deals: int) -> Estimate:
    """Wilson's interval for a rate that is as precise as `size` independent games."""
    pull = _critical_value(deals) ** 2 / size
    middle = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * (rate * (1 - rate) + pull / 4)) / (1 + pull)
    return Estimate(rate, max(min(middle - reach, rate), 0), min(max(middle + reach, rate), 1))


@cache
def _critical_value(samples: int) -> float:
    """Student's t for a 95% interval."""
    from scipy.special import stdtrit  # Slow to import, and playing needs no statistics.

    return float(stdtrit(max(samples - 1, 1), 0.975))
