"""The scales that people rate on, and how they map to -1 to 1."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from affect_sensing.corpora.tables.columns import meaning
from affect_sensing.corpora.tables.table import DASHES
from affect_sensing.errors import AffectError, unknown
from affect_sensing.stream import DIMENSIONS

EVERY_DIMENSION = "all"
ENDS = re.compile(r"([+-]?\d+(?:\.\d+)?)\s*(?:\.{2,3}|to|:|-)\s*([+-]?\d+(?:\.\d+)?)")

Ends = str | list[float]
StatedScales = Ends | dict[str, Ends]
"""Such as ``1..5``, ``[1, 5]`` or ``{all: 1..5, power: 0..100}``."""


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
        """A rating on this scale, as one from -1 to 1."""
        if self == UNIT_SCALE:
            return rating
        return 2 * (rating - self.lowest) / (self.highest - self.lowest) - 1


UNIT_SCALE = Scale(-1, 1)


def parse_scales(stated: StatedScales | None) -> dict[str, Scale]:
    """The scale of each dimension that has one stated."""
    if stated is None:
        return {}
    by_name = dict(stated) if isinstance(stated, Mapping) else {EVERY_DIMENSION: stated}
    common = by_name.pop(EVERY_DIMENSION, None)
    scales = {} if common is None else dict.fromkeys(DIMENSIONS, _parse(common))
    for name, ends in by_name.items():
        dimension = meaning(name)
        if dimension is None or dimension not in DIMENSIONS:
            raise AffectError(f"scale: {unknown('dimension', name, DIMENSIONS)}")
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
