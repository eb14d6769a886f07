"""Measures of agreement. Each is NaN where it is undefined."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affect_sensing.evaluation.intervals import Bootstrap
from affect_sensing.model.confidence import TOLERANCE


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


def area_under_curve(high: ArrayLike, low: ArrayLike) -> float:
    """The chance that a value from ``high`` exceeds one from ``low``, with ties as halves."""
    above, below = np.asarray(high, float), np.sort(np.asarray(low, float))
    if not above.size or not below.size:
        return math.nan
    ranks = np.searchsorted(below, above, "left") + np.searchsorted(below, above, "right")
    return float(ranks.mean() / (2 * below.size))
