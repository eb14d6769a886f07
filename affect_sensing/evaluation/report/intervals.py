"""Confidence intervals from resampling speakers, as one speaker's clips are not independent."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from affect_sensing.evaluation.intervals import FEWEST_UNITS, LEVEL, Draws, Resampler, interval
from affect_sensing.evaluation.metrics import concordance, mean, pearson

RESAMPLES = 2000
ENOUGH_SPEAKERS = 20
"""With fewer, intervals are clearly too narrow."""

Values = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Figure:
    """A measure and its interval. Each is NaN where it is undefined."""

    value: float
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True)
class Measures:
    r: Figure
    ccc: Figure
    mse: Figure


def measure(first: Values, second: Values, speakers: Indices | None) -> Measures:
    """Compare two series. ``speakers`` has each pair's speaker, and is needed for intervals."""
    errors = (first - second) ** 2
    r, ccc, mse = pearson(first, second), concordance(first, second), mean(errors)
    if not (resampler := _resampler(speakers)):
        return Measures(Figure(r), Figure(ccc), Figure(mse))
    return Measures(
        _figure(r, resampler.correlation(first, second)),
        _figure(ccc, resampler.concordance(first, second)),
        _figure(mse, resampler.mean(errors)),
    )


def average(values: Values, speakers: Indices | None) -> Figure:
    resampler = _resampler(speakers)
    return _figure(mean(values), resampler.mean(values)) if resampler else Figure(mean(values))


def _resampler(speakers: Indices | None) -> Resampler | None:
    if speakers is None or len(np.unique(speakers)) < FEWEST_UNITS:
        return None
    return Resampler(speakers, RESAMPLES)


def _figure(value: float, draws: Draws) -> Figure:
    # More undefined draws than a tail holds could put the interval's end anywhere.
    if math.isnan(value) or np.isnan(draws[1:]).mean() > (1 - LEVEL) / 2:
        return Figure(value)
    return Figure(value, *interval(draws))
