"""The measures that several of the scorecard's rows share. Each is NaN where it is undefined."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affect_sensing.evaluation.metrics import mean
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.evaluation.scoring import Prediction
from affect_sensing.stream import DIMENSIONS, Reading

RATED = ("activation", "valence")
"""The dimensions that listeners rate in most corpora, and that a robot acts on."""

Values = NDArray[np.float64]


def pick(scores: dict[str, Any], dimension: str, measure: str) -> float:
    """One of the scores, as a card keeps them."""
    return float(scores.get(dimension, {}).get(measure, math.nan))


def values(predictions: Iterable[Prediction], dimension: str, *emotions: str) -> Values:
    """The estimates for the clips that were heard, of these emotions or else of any."""
    chosen = (p for p in predictions if not emotions or p.clip.emotion in emotions)
    found = np.array([p.reading[dimension].value for p in chosen if p.reading], float)
    return np.asarray(found[np.isfinite(found)])


def quantile(numbers: ArrayLike, share: float) -> float:
    return float(np.quantile(np.asarray(numbers, float), share)) if np.size(numbers) else math.nan


def moves(before: Sequence[Reading | None], after: Sequence[Reading | None]) -> Values:
    """For each clip that was heard both times, how far its most changed dimension moved."""
    pairs = [(old, new) for old, new in zip(before, after, strict=True) if old and new]
    changes = [abs(old[name].value - new[name].value) for old, new in pairs for name in DIMENSIONS]
    return np.asarray(np.fmax.reduce(np.reshape(changes, (-1, len(DIMENSIONS))), axis=1))


def coverage(group: str, readings: Iterable[Reading | None]) -> Figure:
    return Figure(f"{group}: coverage", mean([bool(reading) for reading in readings]), "higher")


def mean_confidence(condition: str, readings: Iterable[Reading | None]) -> Figure:
    confidences = [d.confidence for reading in readings if reading for d in reading.values()]
    return Figure(f"Mean confidence: {condition}", mean(confidences))
