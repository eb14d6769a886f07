"""Turns what is known about an estimate into the probability that listeners would agree."""

import math
from collections.abc import Mapping

from affect_sensing.model.card import Calibration

TOLERANCE = 0.25
"""An estimate is a hit when the listeners' mean lies within this distance of it."""

CUES = ("disagreement", "spread", "value", "extremity", "novelty", "shortness")
"""What every model has to go by. It also has each kind of damage that it has learned to hear."""


def cues(
    *,
    value: float,
    spread: float,
    disagreement: float,
    novelty: float,
    duration: float,
    **damage: float,
) -> dict[str, float]:
    """Signs of doubt, for one dimension of one segment.

    ``disagreement`` is the standard deviation between the averaged networks, ``novelty`` the
    standardised features' mean square, and ``damage`` how much of each kind the networks hear.
    """
    return {
        "disagreement": disagreement,
        "spread": spread,
        "value": value,
        "extremity": abs(value),
        "novelty": math.log(max(novelty, 1.0)),
        "shortness": 1 / (1 + duration),
        **damage,
    }


def confidence(calibration: Calibration, signs: Mapping[str, float]) -> float:
    """The probability of a hit, from 0 to 1, for what ``cues`` returned."""
    weighted = sum(weight * signs[name] for name, weight in calibration.weights.items())
    probability = 0.5 + 0.5 * math.tanh((calibration.intercept + weighted) / 2)
    return min(probability, calibration.ceiling)
