"""How ratings and emotion categories become five dimensions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from affect_sensing.stream import DIMENSIONS

DERIVED = ("activation", "expectation", "power", "valence")

# Model-chosen points, in the order of DERIVED. No listener rated them, but activation and valence
# were set with an eye on EmoDB's listeners, so that they keep to a real scale.
POINTS = {
    "anger": (0.7, 0.3, 0.8, -0.65),
    "boredom": (-0.35, 0.55, -0.25, -0.15),
    "calm": (-0.45, 0.45, 0.0, 0.2),
    "disgust": (-0.1, -0.1, 0.25, -0.55),
    "fear": (0.45, -0.35, -0.7, -0.5),
    "happiness": (0.5, 0.1, 0.35, 0.7),
    "neutral": (-0.15, 0.3, 0.0, 0.0),
    "sadness": (-0.75, 0.3, -0.65, -0.55),
    "surprise": (0.45, -0.9, -0.05, 0.25),
}
# Listeners hear less than an actor intends.
INTENDED_STRENGTH = 0.85
# Voice-only listeners often vote neutral, so where there are votes the intention still counts.
INTENDED_SHARE = 0.4


@dataclass(frozen=True)
class Label:
    """The listeners' mean from -1 to 1, and their standard deviation where there were several."""

    mean: float
    spread: float = math.nan
    derived: bool = False
    ratings: tuple[float, ...] = ()
    """What each listener said, where the corpus tells."""
    raters: tuple[str, ...] = ()
    """Who gave each of ``ratings``, where the corpus tells."""


ORDINARY_TALK = {
    name: Label(POINTS["neutral"][1] if name == "expectation" else 0.0, derived=True)
    for name in DERIVED
}


def from_ratings(
    ratings: Sequence[float], *, raters: Sequence[str] = (), derived: bool = False
) -> Label:
    """The label for one rating from each listener, from -1 to 1."""
    # For a few numbers, NumPy takes far longer.
    count, mean = len(ratings), math.fsum(ratings) / len(ratings)
    squares = sum((rating - mean) ** 2 for rating in ratings)
    spread = math.sqrt(squares / (count - 1)) if count > 1 else math.nan
    return Label(mean, spread, derived, tuple(ratings), tuple(raters))


def from_raters(ratings: Mapping[str, float]) -> Label:
    """The label for ratings from -1 to 1, by their raters' names. A lone rater's can be empty."""
    raters = sorted(ratings)
    return from_ratings([ratings[rater] for rater in raters], raters=raters if any(raters) else ())


def mean_by_dimension(ratings: Mapping[str, Mapping[str, float]]) -> dict[str, Label]:
    """Labels from ratings by dimension and rater, where NaN is no rating.

    A dimension's mean is held to -1 to 1, as normalising leaves 2% of ratings beyond.
    """
    labels = {}
    for dimension, by_rater in ratings.items():
        if known := {rater: value for rater, value in by_rater.items() if math.isfinite(value)}:
            label = from_raters(known)
            is_beyond = abs(label.mean) > 1 and dimension in DIMENSIONS
            labels[dimension] = (
                replace(label, mean=math.copysign(1, label.mean)) if is_beyond else label
            )
    return labels


def from_intention(emotion: str) -> dict[str, Label]:
    """Derived labels, by dimension, for an emotion in ``POINTS`` that an actor was asked for."""
    return {
        name: Label(INTENDED_STRENGTH * coordinate, derived=True)
        for name, coordinate in zip(DERIVED, POINTS[emotion], strict=True)
    }


def from_votes(votes: Mapping[str, tuple[int, float]], acted: str) -> dict[str, Label]:
    """Labels, by dimension, from listeners who each chose an emotion and a level from 0 to 100.

    ``votes`` has each emotion's count and mean level. Levels rate intensity, and scale its point.
    """
    intensities: list[float] = []
    points: list[list[float]] = []
    for emotion, (count, level) in votes.items():
        neutral = emotion == "neutral"
        strength = 1.0 if neutral else 0.5 + 0.7 * level / 100
        intensities += [-1.0 if neutral else level / 50 - 1] * count
        points += [[strength * coordinate for coordinate in POINTS[emotion]]] * count
    labels = {
        name: from_ratings(column, derived=True)
        for name, column in zip(DERIVED, zip(*points, strict=True), strict=True)
    }
    for name, intended in from_intention(acted).items():
        mean = (1 - INTENDED_SHARE) * labels[name].mean + INTENDED_SHARE * intended.mean
        labels[name] = replace(labels[name], mean=mean, ratings=())
    return {**labels, "intensity": from_ratings(intensities)}
