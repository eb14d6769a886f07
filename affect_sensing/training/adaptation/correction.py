"""A linear correction of one of a model's outputs, fitted by ridge regression."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from affect_sensing.stream import Floats
from affect_sensing.training.examples import Examples, Indices, in_pieces
from affect_sensing.training.standardising import Standardiser

# How many one-second segments it takes to outweigh the model as it is.
FEATURE_PRIOR = 1.0
"""For each feature that the model takes."""
SLOPE_PRIOR = 1.0
OFFSET_PRIOR = 1.0
MAX_STRETCH = 1.5

Doubles = NDArray[np.float64]


@dataclass(frozen=True)
class Correction:
    """The new output is ``offset + slope * output + weights @ standardised features``."""

    offset: float
    slope: float
    weights: Floats

    @classmethod
    def none(cls, features: int) -> "Correction":
        return cls(0.0, 1.0, np.zeros(features, np.float32))


@dataclass(frozen=True)
class Regression:
    """One output against its target. Every array has an entry for each row of ``examples``."""

    examples: Examples
    standardiser: Standardiser
    outputs: Floats
    targets: Floats
    weights: Floats
    folds: Indices
    trusted: bool
    """False if the model never learned this output, which then means nothing."""
    stretched: bool
    """Whether to undo the pull to the middle, as training does by aiming for CCC."""

    def fit(self) -> tuple[Correction, Floats]:
        """The correction from every fold, and each row's output from all folds but its own.

        That is NaN where there is no target, or no other fold has one.
        """
        known = np.isfinite(self.targets)
        members = [np.flatnonzero(known & (self.folds == f)) for f in np.unique(self.folds[known])]
        moments = [self._moments(rows) for rows in members]
        total = np.sum(moments, axis=0)
        left_out = np.full(len(self.targets), np.nan, np.float32)
        for rows, own in zip(members, moments, strict=True) if len(members) > 1 else ():
            coefficients = self._solve(total - own)
            for piece in in_pieces(rows):
                left_out[piece] = self._design(piece) @ coefficients
        offset, slope, *weights = self._solve(total)
        return Correction(offset, slope, np.array(weights, np.float32)), left_out

    def _design(self, rows: Indices) -> Doubles:
        standard = self.standardiser.apply(self.examples.values[rows])
        return np.column_stack([np.ones(len(rows)), self.outputs[rows], standard])

    def _moments(self, rows: Indices) -> Doubles:
        """Weighted sums of products of the design's columns and, last, the target."""
        size = len(self.standardiser.columns) + 3
        sums = np.zeros((size, size))
        for piece in in_pieces(rows):
            table = np.column_stack([self._design(piece), self.targets[piece]])
            table *= np.sqrt(self.weights[piece, None])
            sums += table.T @ table
        return sums

    def _solve(self, moments: Doubles) -> Doubles:
        count, squares, products = moments[0, 0], moments[:-1, :-1], moments[:-1, -1]
        features = len(squares) - 2
        priors = np.array([OFFSET_PRIOR, SLOPE_PRIOR] + [FEATURE_PRIOR * features] * features)
        unchanged = np.zeros(len(squares))
        unchanged[1] = self.trusted
        fitted = np.linalg.solve(squares + np.diag(priors), products + priors * unchanged)
        centre = squares[0] @ fitted / count
        said = fitted @ squares @ fitted / count - centre**2
        rated = moments[-1, -1] / count - (products[0] / count) ** 2
        if self.stretched and 0 < said < rated:
            stretch = min(np.sqrt(rated / said), MAX_STRETCH)
            fitted *= stretch
            fitted[0] += (1 - stretch) * centre
        return np.asarray(fitted, np.float64)
