"""Names the emotion that a whole turn sounds like, by the rule on the model's card."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from affect_sensing.model.card import LabelRule
from affect_sensing.stream import Reading

UNSURE = "unsure"
OTHER = "other"
"""The rule's class for the emotions that have no label."""
LABELS = {
    "": "neutral",
    "neutral": "neutral",
    "anger": "angry",
    "happiness": "happy",
    "sadness": "sad",
    "surprise": "surprised",
}
"""The label for each acted emotion. Speech without one is plain, and any other is ``OTHER``."""
SIDES = {"angry": -1, "sad": -1, "happy": 1}
"""The sign that valence has in each emotion."""
LEAST_VALENCE = 0.3
ORDINARY = {"activation": (-0.55, 0.4), "valence": (-0.4, 0.4)}
"""Where talk without emotion lies. Its activation is mostly below zero."""


def excess(name: str, value: float) -> float:
    """How far a value lies outside ordinary talk's range: negative inside it, and NaN for NaN."""
    low, high = ORDINARY[name]
    return max(low - value, value - high)


def value_table(readings: Sequence[Reading], names: Sequence[str]) -> NDArray[np.float64]:
    """Readings by dimensions."""
    return np.array([[reading[name].value for name in names] for reading in readings])


def mean_confidence(reading: Reading) -> float:
    """Of the dimensions that the model has learned, or 0 if there are none."""
    known = [each.confidence for each in reading.values() if math.isfinite(each.value)]
    return sum(known) / len(known) if known else 0.0


def likeliest(rule: LabelRule, reading: Reading) -> tuple[str, float]:
    """The likeliest class and its probability, which is NaN if a value is missing."""
    scores = {
        name: each.intercept + sum(by * reading[of].value for of, by in each.weights.items())
        for name, each in rule.classes.items()
    }
    best = max(scores, key=scores.__getitem__)
    return best, 1 / sum(math.exp(score - scores[best]) for score in scores.values())


def label(rule: LabelRule | None, reading: Reading) -> tuple[str, float]:
    """A label and the probability that it is right, or ``UNSURE`` and 0."""
    if rule and mean_confidence(reading) >= rule.least_confidence:
        name, probability = likeliest(rule, reading)
        if name != OTHER and probability >= rule.least_probability and not _belies(reading, name):
            return name, probability
    return UNSURE, 0.0


def _belies(reading: Reading, name: str) -> bool:
    """A linear rule takes loud joy for anger, and the dullest voices for the most neutral."""
    if name == "neutral":
        return any(excess(of, reading[of].value) >= 0 for of in ORDINARY)
    return name in SIDES and SIDES[name] * reading["valence"].value < LEAST_VALENCE
