"""Puts a model's estimates on the listeners' scale, by how they lie on speech that is new to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from affect_sensing.stream import DIMENSIONS, Floats
from affect_sensing.training.graph import Graph

GAINS = (1.0, 2.0)
BENDS = (0.0, 3.0)
# Where one corpus's estimates lie is mostly down to its own voices and microphones. So leaving zero
# alone counts for as much as this many corpora.
ZERO_PRIOR = 2.0
MIN_DEVIATION = 0.03
# Estimates that hardly follow a corpus's labels say nothing of what the values mean.
MIN_CORRELATION = 0.3

Tests = Sequence[tuple[Floats, Floats]]
"""For one dimension, each corpus's estimates and labels."""


@dataclass(frozen=True)
class Scale:
    """An estimate ``x`` becomes ``tanh((gain + bend * |x|) * x + offset)``, which never sticks."""

    gains: Floats
    bends: Floats
    offsets: Floats

    @classmethod
    def fit(cls, columns: Sequence[Tests]) -> "Scale":
        """From the tests of each dimension, by their means and deviations."""
        fits = (_fit_bend if name == "valence" else _fit_line for name in DIMENSIONS)
        rows = [
            fit(tests) if tests else (1, 0, 0) for fit, tests in zip(fits, columns, strict=True)
        ]
        return cls(*np.array(rows, np.float32).T.copy())

    def apply(self, estimates: Floats) -> Floats:
        slopes = self.gains + self.bends * np.abs(estimates)
        return np.asarray(np.tanh(slopes * estimates + self.offsets))

    def add_to(self, graph: Graph, estimates: str) -> str:
        """Do as ``apply`` to a tensor, and return the result's name."""
        add = graph.add
        slopes = add("Add", add("Mul", add("Abs", estimates), self.bends), self.gains)
        return add("Tanh", add("Add", add("Mul", slopes, estimates), self.offsets))

    def tensors(self) -> dict[str, Floats]:
        return {f"scale.{name}": array for name, array in vars(self).items()}


def _fit_line(tests: Tests) -> tuple[float, float, float]:
    def misfits(parameters: Floats) -> list[float]:
        gain, offset = parameters
        shifts, stretches = _misfits(tests, gain, 0, offset)
        return [*shifts, *stretches, np.sqrt(ZERO_PRIOR) * offset]

    bounds = [GAINS[0], -1], [GAINS[1], 1]
    gain, offset = least_squares(misfits, [np.mean(GAINS), 0], bounds=bounds).x
    return gain, 0, offset


def _fit_bend(tests: Tests) -> tuple[float, float, float]:
    """A mild valence is as often the voice itself as an emotion, so it stays much as it is."""
    found = least_squares(lambda x: _misfits(tests, 1, x[0], 0)[1], np.mean(BENDS), bounds=BENDS)
    return 1, found.x[0], 0


def _misfits(tests: Tests, *parameters: float) -> tuple[list[float], list[float]]:
    """How far each corpus's mean is off under this scale, and the logarithm of its deviation."""
    scale = Scale(*np.array(parameters, float)[:, None])
    values = [(scale.apply(said), rated) for said, rated in tests]
    shifts = [said.mean() - rated.mean() for said, rated in values]
    return shifts, [np.log(max(said.std(), MIN_DEVIATION) / rated.std()) for said, rated in values]
