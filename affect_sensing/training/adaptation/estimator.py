"""Runs a model's estimator on examples, and writes it again with corrections added."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np
import onnx
from safetensors.numpy import load_file, save

from affect_sensing.model.folder import ESTIMATOR, WEIGHTS
from affect_sensing.model.lstm import OUTPUTS
from affect_sensing.stream import Floats
from affect_sensing.support.inference import open_network
from affect_sensing.training.adaptation.correction import Correction
from affect_sensing.training.examples import Examples
from affect_sensing.training.graph import Graph
from affect_sensing.training.standardising import Standardiser

RANGES = {"value": (-1, 1), "spread": (0, 1)}


def run_estimator(model: Path, examples: Examples) -> dict[str, Floats]:
    """Each argument of ``cues`` for every row, with each take heard from a clear memory."""
    network = open_network(model / ESTIMATOR)
    shape = next(item.shape for item in network.get_inputs() if item.name == "memory")
    steps = []
    for first, last in zip(examples.first, examples.last, strict=True):
        memory = np.zeros(shape, np.float32)
        for features in examples.values[first : last + 1]:
            *outputs, memory = network.run(OUTPUTS, {"features": features, "memory": memory})
            steps.append(outputs)
    series = dict(zip(OUTPUTS, map(np.array, zip(*steps, strict=True)), strict=False))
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
        offset, slope, matrix = (
            np.array([getattr(each, field.name) for each in corrections[output]], np.float32)
            for field in fields(Correction)
        )
        matrix = standardiser.without_nuisances(matrix)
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
