"""A running weighted mean of readings."""

import numpy as np

from affect_sensing.stream import DIMENSIONS, Dimension, Estimate, Reading


class AverageReading:
    """Averages values, spreads and confidences. ``weight`` is the total that was added."""

    def __init__(self) -> None:
        self.weight = 0.0
        self._sums = np.zeros((len(DIMENSIONS), 3))
        self._derived = [False] * len(DIMENSIONS)

    def add(self, reading: Reading, weight: float) -> None:
        dimensions = [reading[name] for name in DIMENSIONS]
        self._sums += weight * np.array([(d.value, d.spread, d.confidence) for d in dimensions])
        self._derived = [dimension.derived for dimension in dimensions]
        self.weight += weight

    def result(self) -> Reading:
        """The mean so far. Before any weight is added, no dimension is known."""
        if not self.weight:
            return dict.fromkeys(DIMENSIONS, Dimension())
        means = (self._sums / self.weight).tolist()
        return {
            name: Dimension(value, spread, confidence, derived)
            for name, (value, spread, confidence), derived in zip(
                DIMENSIONS, means, self._derived, strict=True
            )
        }


class WholeTurn:
    """A turn's reading so far, from its estimates."""

    def __init__(self) -> None:
        self._average = AverageReading()

    def add(self, estimate: Estimate) -> None:
        """Weigh each estimate by the audio it adds. One that covers all so far stands alone."""
        segment = estimate.segment
        if segment.start == 0:
            self._average = AverageReading()
        self._average.add(estimate.reading, segment.end - self._average.weight)

    def result(self) -> Reading:
        return self._average.result()
