"""Ratings that run on through a recording, and their means over a stretch of it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, TypeVar, final

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from affect_sensing.corpora.labels import Label, mean_by_dimension
from affect_sensing.stream import Floats

# A rating holds until the next. Beyond this many seconds, and twice the usual step, it is a gap.
MAX_HOLD = 5.0
# A rater counts for a segment if their trace covers this share of it.
MIN_COVERAGE = 0.5

Delay = Annotated[float, Field(ge=0, le=20)]
"""Seconds by which raters lag behind what they hear."""


@final
@dataclass(frozen=True, eq=False)
class Trace:
    """One rater's slider. Each value holds until the next time, and is NaN in a gap and at the end.

    Times are seconds into the recording.
    """

    times: Floats
    values: Floats

    @classmethod
    def from_samples(cls, times: ArrayLike, values: ArrayLike, delay: float = 0.0) -> "Trace":
        """From seconds in any order and their values from -1 to 1, moved earlier by ``delay``."""
        order = np.argsort(times, kind="stable")
        moments = np.asarray(times, float)[order] - delay
        steps = np.diff(moments)
        usual = float(np.median(steps[steps > 0])) if steps.any() else 0.0
        gaps = np.flatnonzero(np.append(steps, np.inf) > max(MAX_HOLD, 2 * usual))
        return cls(
            np.insert(moments, gaps + 1, moments[gaps] + usual).astype(np.float32),
            np.insert(np.asarray(values, np.float32)[order], gaps + 1, np.nan),
        )

    def part(self, start: float, end: float) -> "Trace":
        """The samples that hold between these seconds into the recording."""
        # Searching for a float64 would convert every time first.
        after, last = np.searchsorted(self.times, np.array([start, end], np.float32), "right")
        kept = slice(max(0, after - 1), last + 1)
        return Trace(self.times[kept], self.values[kept])

    def mean(self, start: float, end: float, coverage: float = MIN_COVERAGE) -> float:
        """The mean between these seconds. NaN unless over the share ``coverage`` is rated."""
        part = self.part(start, end)
        known = np.isfinite(part.values[:-1])
        held = np.diff(np.clip(part.times.astype(float), start, end))[known]
        if not held.sum() > coverage * (end - start):
            return math.nan
        return float(np.average(part.values[:-1][known], weights=held))


Rated = TypeVar("Rated")
Changed = TypeVar("Changed")
ByRater = Mapping[str, Mapping[str, Rated]]
"""By dimension, then by rater."""
Traces = ByRater[Trace]


def for_each_rater(rated: ByRater[Rated], change: Callable[[Rated], Changed]) -> ByRater[Changed]:
    """The same dimensions and raters, with ``change`` applied to each one's ratings."""
    return {
        dimension: {rater: change(each) for rater, each in by_rater.items()}
        for dimension, by_rater in rated.items()
    }


def mean_labels(
    traces: Traces, start: float, end: float, coverage: float = MIN_COVERAGE
) -> dict[str, Label]:
    """Labels by dimension: the mean and spread of each rater's mean between these seconds."""
    return mean_by_dimension(for_each_rater(traces, lambda trace: trace.mean(start, end, coverage)))
