"""The network as it is trained, and the same sums as one streaming ONNX step."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor, nn
from torch.nn import functional

from affect_sensing.model.folder import ESTIMATOR, WEIGHTS
from affect_sensing.stream import DIMENSIONS, Floats
from affect_sensing.training.augmentation import DAMAGE
from affect_sensing.training.examples import DAMAGES, MEANS, OUTPUTS, SPREADS
from affect_sensing.training.graph import Graph, Shapes
from affect_sensing.training.recipe import NetworkSettings
from affect_sensing.training.scale import Scale
from affect_sensing.training.standardising import Standardiser

SPREAD_UNITS = 32
# Means vary by about a third, and a small network learns faster from inputs that vary by one.
MEANS_GAIN = 3.0


class AffectNetwork(nn.Module):
    """Predicts the paper's ten targets, and each kind of damage, which confidence uses."""

    def __init__(self, inputs: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.settings = settings
        self.dropout = nn.Dropout(settings.dropout)
        self.projection = nn.Linear(inputs, settings.projection) if settings.projection else None
        count = len(DIMENSIONS)
        sizes = [(settings.projection or inputs) + count * bool(settings.ridge), *settings.cells]
        self.layers = nn.ModuleList(map(self.new_layer, sizes, settings.cells))
        self.output = nn.Linear(sizes[-1], OUTPUTS)
        self.shortcut = nn.Linear(sizes[0], OUTPUTS, bias=False) if settings.shortcut else None
        self.spread = None
        if settings.spread_from_means:
            self.spread = nn.Sequential(
                nn.Linear(count, SPREAD_UNITS), nn.GELU(), nn.Linear(SPREAD_UNITS, count)
            )
        self.ridge = nn.Linear(inputs, count).requires_grad_(False) if settings.ridge else None

    @torch.no_grad()
    def start_from(self, matrix: Floats, offsets: Floats) -> None:
        """Take a ridge regression's solution, and add nothing to its answer yet."""
        assert self.ridge is not None
        self.ridge.weight.copy_(torch.from_numpy(matrix))
        self.ridge.bias.copy_(torch.from_numpy(offsets))
        for layer in filter(None, (self.output, self.shortcut)):
            for parameter in layer.parameters():
                parameter[MEANS] = 0

    def forward(self, inputs: Tensor, present: Tensor) -> Tensor:
        """From segments by standardised features to segments by ``OUTPUTS``.

        ``present`` is sequences by steps, and true where a segment goes, in reading order.
        """
        answer = None if self.ridge is None else self.ridge(inputs)
        if self.projection is not None:
            projected = self.projection(inputs)
            normal = functional.layer_norm(projected, projected.shape[1:])
            inputs = self.dropout(functional.gelu(normal))
        if answer is not None:
            inputs = torch.cat([inputs, MEANS_GAIN * answer], dim=1)
        hidden = inputs.new_zeros(*present.shape, inputs.shape[1]).index_put((present,), inputs)
        for layer in self.layers:
            hidden = self.dropout(self.run_layer(layer, hidden, present))
        outputs: Tensor = self.output(hidden[present])
        if self.shortcut is not None:
            outputs = outputs + self.shortcut(inputs)
        means, spreads = outputs[:, MEANS], outputs[:, SPREADS]
        if answer is not None:
            means = answer + (1 if self.training else self.settings.residual) * means
        if bound := self.settings.bound:
            means = bound * torch.tanh(means / bound)
        if self.spread is not None:
            # Detached, so that the noisy spreads cannot pull at the means.
            spreads = self.spread(MEANS_GAIN * means.detach())
        return torch.cat([means, spreads, torch.sigmoid(outputs[:, DAMAGES])], dim=1)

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

    def write(
        self,
        standardiser: Standardiser,
        feature_count: int,
        folder: Path,
        scale: Scale | None = None,
    ) -> None:
        """Write the estimator's two files, for an extractor of ``feature_count`` features."""
        add, settings = self.add, self.settings
        standard = standardiser.add_to(self)
        add("ReduceMean", add("Mul", standard, standard), keepdims=0, name="novelty")
        inputs = add("Reshape", standard, np.array([1, 1, -1]))
        answer = self.linear(inputs, "ridge") if settings.ridge else ""
        if settings.projection:
            unscaled = np.ones(settings.projection, np.float32)
            projected = self.linear(inputs, "projection")
            inputs = add("Gelu", add("LayerNormalization", projected, unscaled))
        if answer:
            # Without a projection, the networks have shared one row of inputs so far.
            inputs = add("Expand", inputs, np.array([len(self._weights["output.bias"]), 1, 1]))
            inputs = add("Concat", inputs, self.times(answer, MEANS_GAIN), axis=-1)

        hidden, memory, size = inputs, [], 0
        for depth, cells in enumerate(settings.cells):
            states = self.layer(f"layers.{depth}", hidden, size, cells)
            hidden, size = states[0], size + len(states) * cells
            memory += states
        add("Concat", *memory, axis=-1, name="next_memory")
        outputs = self.linear(hidden, "output")
        if settings.shortcut:
            outputs = add("Add", outputs, self.linear(inputs, "shortcut"))
        self._add_results(outputs, answer, scale)

        shape = [len(self._weights["output.bias"]), 1, size]
        per_dimension = {name: [len(DIMENSIONS)] for name in ("value", "spread", "disagreement")}
        numbers: Shapes = dict.fromkeys(("novelty", *DAMAGE), ())
        model = self.build(
            "estimator",
            {"features": [feature_count], "memory": shape},
            {**per_dimension, **numbers, "next_memory": shape},
        )
        (folder / ESTIMATOR).write_bytes(model.SerializeToString())
        tensors = self._weights | standardiser.tensors() | (scale.tensors() if scale else {})
        (folder / WEIGHTS).write_bytes(save(tensors))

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

    def _add_results(self, outputs: str, answer: str, scale: Scale | None) -> None:
        add, count = self.add, len(DIMENSIONS)

        def average(tensor: str) -> str:
            return add("ReduceMean", tensor, np.array([0, 1]), keepdims=0)

        values, spreads = (self.slice(outputs, at, count) for at in (0, count))
        if answer:
            values = add("Add", answer, self.times(values, self.settings.residual))
        if self.settings.bound:
            limit = np.array(self.settings.bound, np.float32)
            values = add("Mul", add("Tanh", add("Div", values, limit)), limit)
        if self.settings.spread_from_means:
            means = self.times(values, MEANS_GAIN)
            spreads = self.linear(add("Gelu", self.linear(means, "spread.0")), "spread.2")
        damages = average(add("Sigmoid", self.slice(outputs, DAMAGES.start, len(DAMAGE))))
        for index, kind in enumerate(DAMAGE):
            add("Gather", damages, np.array(index), name=kind)
        self.clip(scale.add_to(self, average(values)) if scale else average(values), -1, 1, "value")
        self.clip(average(spreads), 0, 1, "spread")
        deviations = add("Sub", values, average(values))
        add("Sqrt", average(add("Mul", deviations, deviations)), name="disagreement")
