"""How a rating of the user's own, such as frustration, goes with each dimension."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from affect_sensing.evaluation.metrics import Interval, over_speakers
from affect_sensing.evaluation.scoring import Prediction, estimated


@dataclass(frozen=True)
class Correlation:
    """``clips`` have the rating. ``coverage`` and ``speakers`` tell which got an estimate."""

    rating: str
    dimension: str
    clips: int
    coverage: float
    speakers: int
    r: Interval


def correlations(rating: str, predictions: Sequence[Prediction]) -> Iterator[Correlation]:
    """Pearson's r with each dimension, and its interval if enough speakers are known."""
    rated = [prediction for prediction in predictions if rating in prediction.clip.labels]
    means = np.array([prediction.clip.labels[rating].mean for prediction in rated])
    speakers = np.unique([p.clip.speaker for p in rated], return_inverse=True)[1]
    known = not all(prediction.clip.anonymous for prediction in rated)
    for dimension in estimated(predictions):
        values = np.array([p.reading[dimension].value if p.reading else math.nan for p in rated])
        heard = np.isfinite(values)
        drawn = over_speakers(speakers[heard], known=known)
        r = Interval.of(drawn.correlation(values[heard], means[heard]))
        coverage = float(heard.mean()) if rated else math.nan
        yield Correlation(rating, dimension, len(rated), coverage, drawn.size, r)
