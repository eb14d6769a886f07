"""Puts a model's estimates on the listeners' scale, by how they lie on speech that is new to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from affect_sensing.stream import Floats
from affect_sensing.training.graph import Graph

GAINS = (1.0, 2.0)
# Where one corpus's estimates lie is mostly down to its own voices and microphones. So leaving zero
# alone counts for as much as this many corpora.
ZERO_PRIOR = 2.0
MIN_DEVIATION = 0.03
# Estimates that hardly follow a corpus's labels say nothing of what the values mean.
MIN_CORRELATION = 0.3


@dataclass(frozen=True)
class Scale:
    """The value is ``tanh(gain * estimate + offset)``, which nears its ends but never sticks."""

    gains: Floats
    offsets: Floats

    @classmethod
    def fit(cls, columns: Sequence[Sequence[tuple[Floats, Floats]]]) -> "Scale":
        """For each dimension, from each corpus's estimates and labels, by mean and deviation."""
        gains, offsets = np.array([_fit(tests) for tests in columns], np.float32).T
        return cls(gains.copy(), offsets.copy())

    def apply(self, estimates: Floats) -> Floats:
        return np.asarray(np.tanh(self.gains * estimates + self.offsets))

    def add_to(self, graph: Graph, estimates: str) -> str:
        """Do as ``apply`` to a tensor, and return the result's name."""
        stretched = graph.add("Mul", estimates, self.gains)
        return graph.add("Tanh", graph.add("Add", stretched, self.offsets))

    def tensors(self) -> dict[str, Floats]:
        return {f"scale.{name}": array for name, array in vars(self).items()}


def _fit(tests: Sequence[tuple[Floats, Floats]]) -> tuple[float, float]:
    if not tests:
        return 1.0, 0.0

    def misfits(parameters: Floats) -> list[float]:
        gain, offset = parameters
        values = [(np.tanh(gain * said.astype(float) + offset), rated) for said, rated in tests]
        shifts = [said.mean() - rated.mean() for said, rated in values]
        stretches = [np.log(max(said.std(), MIN_DEVIATION) / rated.std()) for said, rated in values]
        return [*shifts, *stretches, np.sqrt(ZERO_PRIOR) * offset]

    bounds = [GAINS[0], -1], [GAINS[1], 1]
    gain, offset = least_squares(misfits, [np.mean(GAINS), 0], bounds=bounds).x
    return float(gain), float(offset)
