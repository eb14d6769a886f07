"""From an extractor's features to a network's inputs, in NumPy and as part of an ONNX graph."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from affect_sensing.errors import AffectError, first_line
from affect_sensing.model.folder import WEIGHTS
from affect_sensing.stream import Floats
from affect_sensing.training.examples import Indices
from affect_sensing.training.graph import Graph

# Standard deviations. A wild feature would otherwise saturate the memory.
LIMIT = 5.0


def standardise(values: Floats, mean: Floats, scale: Floats) -> Floats:
    """Centre and scale each column, and keep it within ``LIMIT``."""
    return np.asarray(np.clip((values - mean) * scale, -LIMIT, LIMIT))


@dataclass(frozen=True)
class Standardiser:
    """Picks the features in ``columns``, and standardises each with its ``mean`` and ``scale``."""

    columns: Indices
    mean: Floats
    scale: Floats
    nuisances: Floats
    """Unit directions, one a row, that are taken out of the standardised features."""

    @classmethod
    def load(cls, model: Path) -> "Standardiser":
        """The one that is saved with the weights in a model's folder."""
        try:
            weights = load_file(model / WEIGHTS)
            return cls(*(weights[f"inputs.{field.name}"] for field in fields(cls)))
        except (OSError, SafetensorError, KeyError) as error:
            raise AffectError(f"adapting needs {model / WEIGHTS}: {first_line(error)}") from None

    def tensors(self) -> dict[str, NDArray[np.generic]]:
        """The arrays that ``load`` reads."""
        return {f"inputs.{name}": np.ascontiguousarray(array) for name, array in vars(self).items()}

    def apply(self, values: Floats) -> Floats:
        """From segments by all features to segments by ``columns``."""
        return self.without_nuisances(standardise(values[..., self.columns], self.mean, self.scale))

    def without_nuisances(self, rows: Floats) -> Floats:
        return np.asarray(rows - rows @ self.nuisances.T @ self.nuisances)

    def add_to(self, graph: Graph, *, nuisances: bool = True) -> str:
        """Do as ``apply`` to the graph's input ``features``, and return the result's name."""
        centred = graph.add("Sub", graph.add("Gather", "features", self.columns), self.mean)
        standard = graph.clip(graph.add("Mul", centred, self.scale), -LIMIT, LIMIT)
        if not (nuisances and len(self.nuisances)):
            return standard
        shares = graph.add("MatMul", standard, self.nuisances.T)
        return graph.add("Sub", standard, graph.add("MatMul", shares, self.nuisances))
