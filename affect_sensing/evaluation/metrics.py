"""Measures of agreement, and their intervals. Each is NaN where it is undefined."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affect_sensing.model.confidence import TOLERANCE

LEVEL = 0.95
RESAMPLES = 2000
FEWEST_UNITS = 5
"""Fewer allow so few different draws that an interval would mislead."""
# A variance that is found from sums is not exactly zero for equal values.
NO_VARIANCE = 1e-12

Draws = NDArray[np.float64]
"""A measure on the rows as they are, and then on each resample. NaN where it is undefined."""


class Bootstrap:
    """Resamples rows in whole units, such as speakers, at a cost independent of their rows.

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
        return np.asarray(self._means([values])[0])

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


def over_speakers(speakers: ArrayLike, *, known: bool) -> Bootstrap:
    """It resamples speakers, whose clips are not independent, if enough of them are ``known``."""
    enough = known and len(np.unique(speakers)) >= FEWEST_UNITS
    return Bootstrap(speakers, RESAMPLES if enough else 0)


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


def pearson(first: ArrayLike, second: ArrayLike) -> float:
    """The correlation r of two series, over the pairs that have no NaN."""
    return float(Bootstrap(np.zeros_like(first), 0).correlation(first, second)[0])


def concordance(first: ArrayLike, second: ArrayLike) -> float:
    """Lin's concordance correlation coefficient, which also counts bias and scale."""
    return float(Bootstrap(np.zeros_like(first), 0).concordance(first, second)[0])


def mean(values: ArrayLike) -> float:
    array = np.asarray(values, float)
    return float(array.mean()) if array.size else math.nan


def is_hit(values: ArrayLike, labels: ArrayLike) -> NDArray[np.bool_]:
    """For each estimate, whether it lies within ``TOLERANCE`` of its label."""
    return np.asarray(np.abs(np.subtract(values, labels)) <= TOLERANCE)


def agreement(values: ArrayLike, labels: ArrayLike) -> dict[str, float]:
    """The ``r``, ``ccc``, ``mse`` and ``hit_rate`` of estimates against their labels."""
    x, y = np.asarray(values, float), np.asarray(labels, float)
    mse = mean((x - y) ** 2)
    hit_rate = mean(is_hit(x, y)) if math.isfinite(mse) else math.nan
    return {"r": pearson(x, y), "ccc": concordance(x, y), "mse": mse, "hit_rate": hit_rate}


def scale(values: ArrayLike, labels: ArrayLike) -> float:
    """The estimates' standard deviation over their labels'. Under 1, the estimates have shrunk."""
    if not np.size(labels) or np.var(y := np.asarray(labels, float)) <= NO_VARIANCE:
        return math.nan
    return float(np.std(np.asarray(values, float)) / np.std(y))


def confidence_auc(values: ArrayLike, labels: ArrayLike, confidences: ArrayLike) -> float:
    """The chance that a hit has a higher confidence than a miss."""
    hits, claimed = is_hit(values, labels), np.asarray(confidences, float)
    return area_under_curve(claimed[hits], claimed[~hits])


def area_under_curve(high: ArrayLike, low: ArrayLike) -> float:
    """The chance that a value from ``high`` exceeds one from ``low``, with ties as halves."""
    above, below = np.asarray(high, float), np.sort(np.asarray(low, float))
    if not above.size or not below.size:
        return math.nan
    ranks = np.searchsorted(below, above, "left") + np.searchsorted(below, above, "right")
    return float(ranks.mean() / (2 * below.size))
