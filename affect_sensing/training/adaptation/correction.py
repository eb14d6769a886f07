"""Linear corrections of a model's outputs: fitted by ridge regression, and added to its graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from affect_sensing.model.folder import ESTIMATOR, WEIGHTS
from affect_sensing.stream import Floats
from affect_sensing.support.inference import open_network
from affect_sensing.training.examples import Examples, Indices, in_pieces
from affect_sensing.training.graph import Graph
from affect_sensing.training.standardising import Standardiser

# How many one-second segments it takes to outweigh the model as it is.
FEATURE_PRIOR = 1.0
"""For each feature that the model takes."""
SLOPE_PRIOR = 1.0
OFFSET_PRIOR = 1.0
MAX_STRETCH = 1.5
RANGES = {"value": (-1, 1), "spread": (0, 1)}

Doubles = NDArray[np.float64]


@dataclass(frozen=True)
class Correction:
    """The new output is ``offset + slope * output + weights @ standardised features``."""

    offset: float = 0.0
    slope: float = 1.0
    weights: Floats | float = 0.0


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


def run_estimator(model: Path, examples: Examples) -> dict[str, Floats]:
    """Each argument of ``cues`` for every row, with each take heard from a clear memory."""
    network = open_network(model / ESTIMATOR)
    shape = next(item.shape for item in network.get_inputs() if item.name == "memory")
    names = [item.name for item in network.get_outputs() if item.name != "next_memory"]
    steps = []
    for first, last in zip(examples.first, examples.last, strict=True):
        memory = np.zeros(shape, np.float32)
        for features in examples.values[first : last + 1]:
            inputs = {"features": features, "memory": memory}
            memory, *outputs = network.run(["next_memory", *names], inputs)
            steps.append(outputs)
    series = dict(zip(names, map(np.array, zip(*steps, strict=True)), strict=True))
    return series | {"duration": examples.durations}


def write_corrected(model: Path, corrections: Mapping[str, Sequence[Correction]], to: Path) -> None:
    """``corrections`` has one for each dimension, for ``value`` and for ``spread``."""
    weights, standardiser = load_file(model / WEIGHTS), Standardiser.load(model)
    # A model that was adapted before keeps those corrections, under these.
    prefix = f"correction{sum(name.endswith('.value.slope') for name in weights)}."
    graph = Graph(prefix)
    add = graph.add
    # The nuisances are taken out of the weights once, and not out of every segment.
    standard = standardiser.add_to(graph, nuisances=False)
    for output, limits in RANGES.items():
        offset = np.array([each.offset for each in corrections[output]], np.float32)
        slope = np.array([each.slope for each in corrections[output]], np.float32)
        rows = [np.full_like(standardiser.mean, each.weights) for each in corrections[output]]
        matrix = standardiser.without_nuisances(np.array(rows))
        change = add("Add", add("MatMul", matrix, standard), offset)
        old = add("Mul", f"{prefix}old_{output}", slope)
        graph.clip(add("Add", old, change), *limits, name=output)
        parts = {"offset": offset, "slope": slope, "weights": matrix}
        weights |= {f"{prefix}{output}.{name}": array for name, array in parts.items()}
    estimator = onnx.load(model / ESTIMATOR)
    for tensors in (names for node in estimator.graph.node for names in (node.input, node.output)):
        tensors[:] = [f"{prefix}old_{name}" if name in RANGES else name for name in tensors]
    graph.append_to(estimator)
    onnx.save(estimator, to / ESTIMATOR)
    (to / WEIGHTS).write_bytes(save(weights))
