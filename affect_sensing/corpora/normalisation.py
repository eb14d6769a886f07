"""The 2008 paper's normalisation of each rater: a mean of zero, and 98% within -1 to 1."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from affect_sensing.corpora.traces import Trace, Traces
from affect_sensing.errors import AffectError
from affect_sensing.support.escaping import printable

SHARE_IN_RANGE = 0.98

Ratings = Mapping[str, Mapping[str, float]]
"""One clip's, by dimension and then by rater."""
Rated = TypeVar("Rated")


def normalise_traces(recordings: Sequence[Traces]) -> list[Traces]:
    """Each recording's traces, with each rater normalised over all of the recordings."""

    def rescale(trace: Trace, mean: float, reach: float) -> Trace:
        return Trace(trace.times, (trace.values - np.float32(mean)) / np.float32(reach))

    return _normalise(recordings, lambda trace: trace.values, rescale)


def normalise_ratings(clips: Sequence[Ratings]) -> list[Ratings]:
    """Each clip's ratings, with each rater normalised over all of the clips."""
    return _normalise(clips, lambda rating: [rating], lambda x, mean, reach: (x - mean) / reach)


def _normalise(
    clips: Sequence[Mapping[str, Mapping[str, Rated]]],
    values_of: Callable[[Rated], ArrayLike],
    rescale: Callable[[Rated, float, float], Rated],
) -> list[Mapping[str, Mapping[str, Rated]]]:
    """``rescale`` gets the rater's mean on that dimension, and how far from it they reach."""
    pooled = defaultdict(list)
    for clip in clips:
        for dimension, by_rater in clip.items():
            for rater, rated in by_rater.items():
                pooled[dimension, rater].append(values_of(rated))
    norms = {}
    for (dimension, rater), pieces in pooled.items():
        given = np.concatenate(pieces).astype(float)
        given = given[np.isfinite(given)]
        if not given.size or not np.ptp(given):
            who = f"the rater '{printable(rater)}'" if rater else "the rater"
            raise AffectError(f"{who} cannot be normalised, as their {dimension} never varies")
        reach = np.quantile(np.abs(given - given.mean()), SHARE_IN_RANGE)
        norms[dimension, rater] = float(given.mean()), float(reach or np.ptp(given))
    return [
        {
            dimension: {r: rescale(rated, *norms[dimension, r]) for r, rated in by_rater.items()}
            for dimension, by_rater in clip.items()
        }
        for clip in clips
    ]
