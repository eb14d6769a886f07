"""Pearson's r between every two raters, over the labels that both of them rated."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affect_sensing.corpora.labels import Label

MIN_SHARED = 4
# Raters who fill less than this share of a grid of raters by labels are treated as a crowd.
MIN_FILLED = 0.05
RATERS_AT_ONCE = 128

Doubles = NDArray[np.float64]
Indices = NDArray[np.intp]
# For each rater, the later raters and an array of (6, those raters): the sums of 1, x, y, xx, yy
# and xy over the labels that each pair shares.
PairSums = Iterator[tuple[Indices, Doubles]]


def rater_correlations(
    labels: Sequence[Label], raters: Sequence[str]
) -> Iterator[tuple[int, Indices, Indices, Doubles]]:
    """For each rater: their index in ``raters``, later raters' indices, the labels shared, and r.

    Pairs with fewer than ``MIN_SHARED`` labels, or with no r, are left out.
    """
    numbers = {rater: number for number, rater in enumerate(raters)}
    named = [label for label in labels if label.raters and len(label.raters) == len(label.ratings)]
    who = np.array([numbers[rater] for label in named for rater in label.raters], np.intp)
    ratings = np.array([rating for label in named for rating in label.ratings], float)
    sizes = np.array([len(label.raters) for label in named], np.intp)
    is_crowd = len(ratings) < MIN_FILLED * len(raters) * len(named)
    sum_pairs = _crowd_sums if is_crowd else _panel_sums
    for first, (others, sums) in enumerate(sum_pairs(who, ratings, sizes, len(raters))):
        r = _pearson(sums)
        kept = (others > first) & (sums[0] >= MIN_SHARED) & np.isfinite(r)
        yield first, others[kept], sums[0, kept].astype(np.intp), r[kept]


def correlation(first: ArrayLike, second: ArrayLike) -> float:
    """Pearson's r of two series of labels from -1 to 1. NaN if either does not vary."""
    return float(_pearson(_terms(np.asarray(first, float), np.asarray(second, float)).sum(axis=1)))


def _panel_sums(who: Indices, ratings: Doubles, sizes: Indices, count: int) -> PairSums:
    """Where most raters meet, matrix products give all their pairs at once."""
    rated, values = np.zeros((2, count, len(sizes)))
    places = who, np.repeat(np.arange(len(sizes)), sizes)
    rated[places], values[places] = 1, ratings
    powers = rated, values, values**2
    for first in range(0, count, RATERS_AT_ONCE):
        sums = [
            powers[own][first : first + RATERS_AT_ONCE] @ powers[theirs][first:].T
            for own, theirs in ((0, 0), (1, 0), (0, 1), (2, 0), (0, 2), (1, 1))
        ]
        yield from ((np.arange(first, count), each) for each in np.stack(sums, axis=1))


def _crowd_sums(who: Indices, ratings: Doubles, sizes: Indices, count: int) -> PairSums:
    """Of a crowd's thousands of workers, few pairs ever meet. Only those that do cost any time."""
    label_of, ends = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes)
    for own in np.split(np.argsort(who), np.cumsum(np.bincount(who, minlength=count))[:-1]):
        # The place of every rating of the labels that this rater rated.
        size, end = sizes[label_of[own]], ends[label_of[own]]
        theirs = np.repeat(end - np.cumsum(size), size) + np.arange(size.sum())
        others, pair = np.unique(who[theirs], return_inverse=True)
        terms = _terms(np.repeat(ratings[own], size), ratings[theirs])
        yield others, np.array([np.bincount(pair, term) for term in terms])


def _terms(x: Doubles, y: Doubles) -> Doubles:
    return np.array([np.ones_like(x), x, y, x * x, y * y, x * y])


def _pearson(sums: Doubles) -> Doubles:
    n, x, y, xx, yy, xy = sums
    spreads = np.array([n * xx - x * x, n * yy - y * y])
    varies = (spreads > 1e-12 * n * n).all(axis=0)  # Less than this is rounding.
    return np.asarray((n * xy - x * y) / np.sqrt(np.where(varies, spreads.prod(axis=0), np.nan)))
