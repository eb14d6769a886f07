"""The bootstrap. Rows that are alike, such as one speaker's, form a unit and are drawn together."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

LEVEL = 0.95
FEWEST_UNITS = 5
"""Fewer allow so few different draws that an interval would mislead."""
# A variance that is found from sums is not exactly zero for equal values.
NO_VARIANCE = 1e-12

Draws = NDArray[np.float64]
"""A measure on the rows as they are, and then on each resample. NaN where it is undefined."""


class Bootstrap:
    """Draws units with replacement. Sums by unit make the cost independent of their rows.

    ``units`` names each row's unit. Every measure sees the same draws, and skips rows with a NaN.
    """

    def __init__(
        self, units: ArrayLike, resamples: int, random: np.random.Generator | None = None
    ) -> None:
        names, self._units = np.unique(units, return_inverse=True)
        self.size = count = len(names)
        random, chances = random or np.random.default_rng(0), np.ones(count) / count
        # A unit is drawn about once, so a byte holds its count.
        self._times = np.ones((1 + resamples, count), np.uint8)
        for times in self._times[1:]:
            times[:] = random.multinomial(count, chances)

    def mean(self, values: ArrayLike) -> Draws:
        means: Draws = self._means([values])[0]
        return means

    def correlation(self, first: ArrayLike, second: ArrayLike) -> Draws:
        variances, covariance, _ = self._moments(first, second)
        return np.asarray(covariance / np.sqrt(_positive(variances).prod(axis=0)))

    def concordance(self, first: ArrayLike, second: ArrayLike) -> Draws:
        variances, covariance, bias = self._moments(first, second)
        covariance += 0 if len(self._units) > 1 else math.nan  # One pair shows no agreement.
        return np.asarray(2 * covariance / _positive(variances.sum(axis=0) + bias**2))

    def _moments(self, first: ArrayLike, second: ArrayLike) -> tuple[Draws, Draws, Draws]:
        """Both variances, the covariance, and the difference between the means."""
        x, y = np.asarray(first, float), np.asarray(second, float)
        mean_x, mean_y, xx, yy, xy = self._means([x, y, x * x, y * y, x * y])
        variances = np.array([xx - mean_x**2, yy - mean_y**2])
        varies = (variances > NO_VARIANCE).all(axis=0)
        return variances, varies * (xy - mean_x * mean_y), mean_x - mean_y

    def _means(self, series: Sequence[ArrayLike]) -> Draws:
        known = np.isfinite(table := np.array(series, float)).all(axis=0)
        sums = [
            np.bincount(self._units, row, self.size) for row in (known, *np.where(known, table, 0))
        ]
        # Unlike a matrix product, this makes no copy of the draws at eight times their size.
        totals = np.einsum("su,du->sd", sums, self._times)
        return np.asarray(totals[1:] / np.where(totals[0] > 0, totals[0], np.nan))


class Interval(NamedTuple):
    """A measure, and the middle ``LEVEL`` of its resamples. Each is NaN where it is undefined."""

    value: float
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def of(cls, draws: Draws) -> "Interval":
        tail = (1 - LEVEL) / 2
        # More undefined draws than a tail holds could put the interval's end anywhere.
        if len(draws) == 1 or np.isnan(draws[0]) or np.isnan(draws[1:]).mean() > tail:
            return cls(float(draws[0]))
        return cls(float(draws[0]), *np.nanquantile(draws[1:], [tail, 1 - tail]).tolist())


def _positive(variances: Draws) -> Draws:
    return np.where(variances > NO_VARIANCE, variances, np.nan)
