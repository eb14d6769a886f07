"""Measures of agreement. Each is NaN where it is undefined."""

import math

import numpy as np
from numpy.typing import ArrayLike


def pearson(first: ArrayLike, second: ArrayLike) -> float:
    x, y = np.asarray(first, float), np.asarray(second, float)
    if len(x) < 2 or not np.ptp(x) or not np.ptp(y):
        return math.nan
    return float(np.corrcoef(x, y)[0, 1])


def concordance(first: ArrayLike, second: ArrayLike) -> float:
    """Lin's concordance correlation coefficient, which also counts bias and scale."""
    x, y = np.asarray(first, float), np.asarray(second, float)
    if len(x) < 2 or not (scale := x.var() + y.var() + (x.mean() - y.mean()) ** 2):
        return math.nan
    return float(2 * np.mean((x - x.mean()) * (y - y.mean())) / scale)


def mean(values: ArrayLike) -> float:
    array = np.asarray(values, float)
    return float(array.mean()) if array.size else math.nan


def area_under_curve(high: ArrayLike, low: ArrayLike) -> float:
    """The chance that a value from ``high`` exceeds one from ``low``, with ties as halves."""
    above, below = np.asarray(high, float), np.sort(np.asarray(low, float))
    if not above.size or not below.size:
        return math.nan
    ranks = np.searchsorted(below, above, "left") + np.searchsorted(below, above, "right")
    return float(ranks.mean() / (2 * below.size))
