"""The network as it is trained, and the same sums as one streaming ONNX step."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor, nn
from torch.nn import functional

from affect_sensing.model.folder import ESTIMATOR, WEIGHTS
from affect_sensing.stream import DIMENSIONS
from affect_sensing.training.examples import DISTURBANCE, MEANS, OUTPUTS, SPREADS
from affect_sensing.training.graph import Graph
from affect_sensing.training.recipe import NetworkSettings
from affect_sensing.training.standardising import Standardiser

SPREAD_UNITS = 32
# Means vary by about a third, and a small network learns faster from inputs that vary by one.
SPREAD_INPUT_GAIN = 3.0


class AffectNetwork(nn.Module):
    """Predicts the paper's ten targets, and how disturbed the audio is, which confidence uses."""

    def __init__(self, inputs: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.settings = settings
        self.dropout = nn.Dropout(settings.dropout)
        self.projection = nn.Linear(inputs, settings.projection) if settings.projection else None
        sizes = [settings.projection or inputs, *settings.cells]
        self.layers = nn.ModuleList(map(self.new_layer, sizes, settings.cells))
        self.output = nn.Linear(sizes[-1], OUTPUTS)
        self.shortcut = nn.Linear(sizes[0], OUTPUTS, bias=False) if settings.shortcut else None
        self.spread = None
        if settings.spread_from_means:
            count = len(DIMENSIONS)
            self.spread = nn.Sequential(
                nn.Linear(count, SPREAD_UNITS), nn.GELU(), nn.Linear(SPREAD_UNITS, count)
            )

    def forward(self, inputs: Tensor, present: Tensor) -> Tensor:
        """From segments by standardised features to segments by ``OUTPUTS``.

        ``present`` is sequences by steps, and true where a segment goes, in reading order.
        """
        if self.projection is not None:
            projected = self.projection(inputs)
            normal = functional.layer_norm(projected, projected.shape[1:])
            inputs = self.dropout(functional.gelu(normal))
        hidden = inputs.new_zeros(*present.shape, inputs.shape[1]).index_put((present,), inputs)
        for layer in self.layers:
            hidden = self.dropout(self.run_layer(layer, hidden, present))
        outputs: Tensor = self.output(hidden[present])
        if self.shortcut is not None:
            outputs = outputs + self.shortcut(inputs)
        means, spreads = outputs[:, MEANS], outputs[:, SPREADS]
        if bound := self.settings.bound:
            means = bound * torch.tanh(means / bound)
        if self.spread is not None:
            # Detached, so that the noisy spreads cannot pull at the means.
            spreads = self.spread(SPREAD_INPUT_GAIN * means.detach())
        return torch.cat([means, spreads, outputs[:, DISTURBANCE:]], dim=1)

    def new_layer(self, below: int, cells: int) -> nn.Module:
        return nn.LSTM(below, cells, batch_first=True)

    def run_layer(self, layer: nn.Module, hidden: Tensor, present: Tensor) -> Tensor:
        """Both ``hidden`` and the result are sequences by steps by units."""
        result: Tensor = layer(hidden)[0]
        return result


class EstimatorGraph(Graph):
    """One step of all the networks together, which are the batch axis of each matrix product."""

    def __init__(self, networks: Sequence[AffectNetwork]) -> None:
        super().__init__()
        states = [{k: v.cpu().numpy() for k, v in each.state_dict().items()} for each in networks]
        self._weights = {name: np.stack([state[name] for state in states]) for name in states[0]}
        self.settings = networks[0].settings

    def write(self, standardiser: Standardiser, feature_count: int, folder: Path) -> None:
        """Write the estimator's two files, for an extractor of ``feature_count`` features."""
        add, settings = self.add, self.settings
        standard = standardiser.add_to(self)
        add("ReduceMean", add("Mul", standard, standard), keepdims=0, name="novelty")
        inputs = add("Reshape", standard, np.array([1, 1, -1]))
        if settings.projection:
            unscaled = np.ones(settings.projection, np.float32)
            projected = self.linear(inputs, "projection")
            inputs = add("Gelu", add("LayerNormalization", projected, unscaled))

        hidden, memory, size = inputs, [], 0
        for depth, cells in enumerate(settings.cells):
            states = self.layer(f"layers.{depth}", hidden, size, cells)
            hidden, size = states[0], size + len(states) * cells
            memory += states
        add("Concat", *memory, axis=-1, name="next_memory")
        outputs = self.linear(hidden, "output")
        if settings.shortcut:
            outputs = add("Add", outputs, self.linear(inputs, "shortcut"))
        self._add_results(outputs)

        shape = [len(self._weights["output.bias"]), 1, size]
        per_dimension = {name: [len(DIMENSIONS)] for name in ("value", "spread", "disagreement")}
        model = self.build(
            "estimator",
            {"features": [feature_count], "memory": shape},
            {**per_dimension, "disturbance": [], "novelty": [], "next_memory": shape},
        )
        (folder / ESTIMATOR).write_bytes(model.SerializeToString())
        (folder / WEIGHTS).write_bytes(save(self._weights | standardiser.tensors()))

    def layer(self, name: str, below: str, first: int, cells: int) -> list[str]:
        """Add a layer whose memory starts at ``first``. Return its new states, its output first."""
        add = self.add
        previous, cell = (self.slice("memory", first + at, cells) for at in (0, cells))
        gates = self.recurrent(name, below, previous)
        admit, keep, candidate, reveal = (
            add(function, self.slice(gates, index * cells, cells))
            for index, function in enumerate(("Sigmoid", "Sigmoid", "Tanh", "Sigmoid"))
        )
        cell = add("Add", add("Mul", keep, cell), add("Mul", admit, candidate))
        return [add("Mul", reveal, add("Tanh", cell)), cell]

    def recurrent(self, name: str, below: str, previous: str) -> str:
        terms = self.linear(below, name, "_ih_l0"), self.linear(previous, name, "_hh_l0")
        return self.add("Add", *terms)

    def linear(self, tensor: str, name: str, suffix: str = "") -> str:
        matrix, bias = (f"{name}.{part}{suffix}" for part in ("weight", "bias"))
        product = self.add("MatMul", tensor, self._weights[matrix].transpose(0, 2, 1))
        if bias not in self._weights:
            return product
        return self.add("Add", product, self._weights[bias][:, None])

    def _add_results(self, outputs: str) -> None:
        add, count = self.add, len(DIMENSIONS)

        def average(tensor: str) -> str:
            return add("ReduceMean", tensor, np.array([0, 1]), keepdims=0)

        values, spreads = (self.slice(outputs, at, count) for at in (0, count))
        if self.settings.bound:
            limit = np.array(self.settings.bound, np.float32)
            values = add("Mul", add("Tanh", add("Div", values, limit)), limit)
        if self.settings.spread_from_means:
            means = add("Mul", values, np.array(SPREAD_INPUT_GAIN, np.float32))
            spreads = self.linear(add("Gelu", self.linear(means, "spread.0")), "spread.2")
        disturbance = add("ReduceMean", self.slice(outputs, DISTURBANCE, 1), keepdims=0)
        self.clip(disturbance, 0, 1, "disturbance")
        self.clip(average(values), -1, 1, "value")
        self.clip(average(spreads), 0, 1, "spread")
        deviations = add("Sub", values, average(values))
        add("Sqrt", average(add("Mul", deviations, deviations)), name="disagreement")
