"""Brings ratings to -1 to 1: from a stated scale, or by normalising each rater."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from affect_sensing.corpora.labels import Label, from_raters
from affect_sensing.corpora.tables.columns import meaning
from affect_sensing.corpora.tables.faults import quoted
from affect_sensing.corpora.tables.table import DASHES
from affect_sensing.corpora.traces import ByRater, Trace
from affect_sensing.errors import AffectError, unknown
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.escaping import printable

SHARE_IN_RANGE = 0.98
EVERY_DIMENSION = "all"
ENDS = re.compile(r"([+-]?\d+(?:\.\d+)?)\s*(?:\.{2,3}|to|:|-)\s*([+-]?\d+(?:\.\d+)?)")

Ends = str | list[float]
StatedScales = Ends | dict[str, Ends]
"""Such as ``1..5``, ``[1, 5]`` or ``{all: 1..5, power: 0..100}``."""
Rating = TypeVar("Rating", float, Trace)


@dataclass(frozen=True)
class Scale:
    """The ratings that stand for -1 and for 1. A scale can run backwards."""

    lowest: float
    highest: float

    def __contains__(self, rating: float) -> bool:
        return self.lowest <= rating <= self.highest or self.highest <= rating <= self.lowest

    def __str__(self) -> str:
        return f"{self.lowest:g} to {self.highest:g}"

    def contradicts(self, heading: str) -> bool:
        """Whether a heading such as ``Valence (1-5)`` names other ends."""
        match = ENDS.search(heading.translate(DASHES))
        return bool(match and {*map(float, match.groups())} != {self.lowest, self.highest})

    def apply(self, rating: float) -> float:
        """A rating on this scale, or an array of them, brought to -1 to 1."""
        if self == UNIT_SCALE:
            return rating
        return 2 * (rating - self.lowest) / (self.highest - self.lowest) - 1

    def label(self, mean: float, ratings: Mapping[str, float]) -> Label:
        """The label for a published mean on this scale, with the spread of these raters."""
        scaled = {rater: self.apply(rating) for rater, rating in ratings.items()}
        return replace(from_raters(scaled) if scaled else Label(0.0), mean=self.apply(mean))


UNIT_SCALE = Scale(-1, 1)


def parse_scales(stated: StatedScales | None, own: Sequence[str] = ()) -> dict[str, Scale]:
    """The scale of each dimension that has one stated, and of the ``own`` ratings that it names."""
    if stated is None:
        return {}
    by_name = dict(stated) if isinstance(stated, Mapping) else {EVERY_DIMENSION: stated}
    common = by_name.pop(EVERY_DIMENSION, None)
    scales = {} if common is None else dict.fromkeys(DIMENSIONS, _parse(common))
    for name, ends in by_name.items():
        dimension = next((each for each in own if each.lower() == name.lower()), meaning(name))
        if dimension is None or dimension not in (*DIMENSIONS, *own):
            raise AffectError(f"scale: {unknown('dimension', name, [*DIMENSIONS, *own])}")
        scales[dimension] = _parse(ends)
    return scales


def _parse(ends: Ends) -> Scale:
    if isinstance(ends, str):
        match = ENDS.fullmatch(ends.strip().translate(DASHES))
        numbers = [float(end) for end in match.groups()] if match else []
    else:
        numbers = ends
    if len(numbers) != 2 or not 0 < abs(numbers[1] - numbers[0]) < math.inf:
        raise AffectError(f"a scale should be two different numbers such as 1..5, not {ends!r}")
    return Scale(*numbers)


def normalise(clips: Sequence[ByRater[Rating]]) -> list[ByRater[Rating]]:
    """Each clip's ratings or traces, normalised as in the 2008 paper.

    Over all the clips, each rater gets a mean of zero on each dimension, and 98% within -1 to 1.
    """
    pooled = defaultdict(list)
    for clip in clips:
        for dimension, by_rater in clip.items():
            for rater, rated in by_rater.items():
                pooled[dimension, rater].append(rated.values if isinstance(rated, Trace) else rated)
    norms = {}
    for (dimension, rater), pieces in pooled.items():
        given = np.hstack(pieces).astype(float)
        given = given[np.isfinite(given)]
        if not given.size or not np.ptp(given):
            who = f"the rater {printable(quoted(rater))}" if rater else "the rater"
            raise AffectError(f"{who} cannot be normalised, as their {dimension} never varies")
        reach = np.quantile(np.abs(given - given.mean()), SHARE_IN_RANGE)
        norms[dimension, rater] = float(given.mean()), float(reach or np.ptp(given))
    return [
        {
            dimension: {r: _rescale(rated, *norms[dimension, r]) for r, rated in by_rater.items()}
            for dimension, by_rater in clip.items()
        }
        for clip in clips
    ]


def _rescale(rated: Rating, mean: float, reach: float) -> Rating:
    if isinstance(rated, Trace):
        return Trace(rated.times, (rated.values - np.float32(mean)) / np.float32(reach))
    return (rated - mean) / reach
