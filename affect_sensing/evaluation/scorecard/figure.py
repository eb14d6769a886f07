"""One measured value, and which way it gets better."""

import math
from dataclasses import dataclass
from typing import Literal

TOLERANCE = 0.02
COUNT_TOLERANCE = 1
DECIMALS = 3


@dataclass(frozen=True)
class Figure:
    """``test`` is a group and a measure, with a colon between. An integer ``value`` is a count.

    ``better`` is a direction, or the value that it is better to be near. Without it, the figure is
    only for information. ``quartiles`` are given where the value is a typical one.
    """

    test: str
    value: float
    better: Literal["higher", "lower"] | float | None = None
    quartiles: tuple[float, float] | None = None

    def direction(self) -> str:
        """Which way is better, in words. Empty if neither is."""
        if self.better is None or isinstance(self.better, str):
            return self.better or ""
        return f"nearer {self.better:g}"

    def is_worse_than(self, earlier: float) -> bool:
        """Whether it is worse by more than the tolerance, or can no longer be measured."""
        if self.better is None or math.isnan(earlier):
            return False
        if isinstance(self.better, str):
            loss = earlier - self.value if self.better == "higher" else self.value - earlier
        else:
            loss = abs(self.value - self.better) - abs(earlier - self.better)
        tolerance = COUNT_TOLERANCE if isinstance(self.value, int) else TOLERANCE
        return math.isnan(loss) or round(loss, DECIMALS) > tolerance

    def __str__(self) -> str:
        if math.isnan(self.value):
            return "-"
        if self.quartiles:
            return "{:.2f} ({:.2f} to {:.2f})".format(self.value, *self.quartiles)
        return str(self.value) if isinstance(self.value, int) else f"{self.value:.{DECIMALS}f}"
