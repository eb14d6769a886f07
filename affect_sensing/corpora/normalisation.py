"""The 2008 paper's normalisation of each rater: a mean of zero, and 98% within -1 to 1."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from affect_sensing.corpora.traces import Trace, Traces
from affect_sensing.errors import AffectError
from affect_sensing.support.escaping import printable

SHARE_IN_RANGE = 0.98

Ratings = Mapping[str, Mapping[str, float]]
"""One clip's, by dimension and then by rater."""


def normalise_traces(recordings: Sequence[Traces]) -> list[Traces]:
    norms = _norms(
        (dimension, rater, trace.values)
        for traces in recordings
        for dimension, by_rater in traces.items()
        for rater, trace in by_rater.items()
    )

    def normalised(trace: Trace, mean: float, reach: float) -> Trace:
        return Trace(trace.times, (trace.values - np.float32(mean)) / np.float32(reach))

    return [
        {
            dimension: {r: normalised(trace, *norms[dimension, r]) for r, trace in by_rater.items()}
            for dimension, by_rater in traces.items()
        }
        for traces in recordings
    ]


def normalise_ratings(clips: Sequence[Ratings]) -> list[Ratings]:
    norms = _norms(
        (dimension, rater, [rating])
        for ratings in clips
        for dimension, by_rater in ratings.items()
        for rater, rating in by_rater.items()
    )

    def normalised(rating: float, mean: float, reach: float) -> float:
        return (rating - mean) / reach

    return [
        {
            dimension: {r: normalised(value, *norms[dimension, r]) for r, value in by_rater.items()}
            for dimension, by_rater in ratings.items()
        }
        for ratings in clips
    ]


def _norms(
    ratings: Iterable[tuple[str, str, ArrayLike]],
) -> dict[tuple[str, str], tuple[float, float]]:
    """Each rater's mean on each dimension, and how far from it their ratings reach."""
    pooled = defaultdict(list)
    for dimension, rater, values in ratings:
        pooled[dimension, rater].append(np.asarray(values))
    norms = {}
    for (dimension, rater), pieces in pooled.items():
        given = np.concatenate(pieces).astype(float)
        given = given[np.isfinite(given)]
        if not given.size or not np.ptp(given):
            who = f"the rater '{printable(rater)}'" if rater else "the rater"
            raise AffectError(f"{who} cannot be normalised, as their {dimension} never varies")
        reach = np.quantile(np.abs(given - given.mean()), SHARE_IN_RANGE)
        norms[dimension, rater] = float(given.mean()), float(reach or np.ptp(given))
    return norms
