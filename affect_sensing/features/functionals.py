"""The 20 functionals of the 2012 paper's table VI, and the contours they summarise."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

Contours = NDArray[np.float64]
"""Descriptors by frames."""

UP_LEVELS = (0.25, 0.5, 0.75, 0.9)
FUNCTIONALS = (
    *("max", "min", "range", "max_position", "min_position", "mean"),
    *("slope", "offset", "quadratic_error", "linear_error"),
    *("deviation", "skewness", "kurtosis"),
    *(f"above_{level:.0%}".rstrip("%") for level in UP_LEVELS),
    *("below_50", "rising", "falling"),
)


def smooth(contours: Contours) -> Contours:
    """A moving average over 3 frames."""
    padded = np.pad(contours, ((0, 0), (1, 1)), mode="edge")
    return (padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]) / 3


def deltas(contours: Contours) -> Contours:
    """The regression slope over 2 frames on each side."""
    padded = np.pad(contours, ((0, 0), (2, 2)), mode="edge")
    return (padded[:, 3:-1] - padded[:, 1:-3] + 2 * (padded[:, 4:] - padded[:, :-4])) / 10


def functionals(contours: Contours) -> Contours:
    """Descriptors by ``FUNCTIONALS``. A contour without frames gives zeros."""
    count, frames = contours.shape
    if frames == 0:
        return np.zeros((count, len(FUNCTIONALS)))
    high, low, mean = contours.max(axis=1), contours.min(axis=1), contours.mean(axis=1)
    span = high - low
    centred = contours - mean[:, None]
    time = np.arange(frames) - (frames - 1) / 2
    slope = np.einsum("df,f->d", centred, time) / max(float(time @ time), 1e-12)
    # One array serves for each step in turn, as new memory can cost more than the sums.
    scratch = slope[:, None] * time
    np.abs(np.subtract(centred, scratch, out=scratch), out=scratch)
    errors = _mean_product(scratch, scratch), scratch.mean(axis=1)
    deviation = np.sqrt(_mean_product(centred, centred))
    scaled = np.multiply(centred, 1 / np.where(span > 0, deviation, np.inf)[:, None], out=centred)
    squared = np.square(scaled, out=scratch)
    count_true = partial(np.count_nonzero, axis=1)
    earlier, later = contours[:, :-1], contours[:, 1:]
    intervals = max(frames - 1, 1)
    columns = [
        high,
        low,
        span,
        contours.argmax(axis=1) / intervals,
        contours.argmin(axis=1) / intervals,
        mean,
        slope,
        mean + slope * time[0],
        *errors,
        deviation,
        _mean_product(squared, scaled),
        _mean_product(squared, squared),
        *(count_true(contours > (low + level * span)[:, None]) / frames for level in UP_LEVELS),
        count_true(contours < (low + 0.5 * span)[:, None]) / frames,
        count_true(later > earlier) / intervals,
        count_true(later < earlier) / intervals,
    ]
    return np.stack(columns, axis=1)


def _mean_product(one: Contours, other: Contours) -> Contours:
    return np.asarray(np.einsum("df,df->d", one, other) / one.shape[1])
