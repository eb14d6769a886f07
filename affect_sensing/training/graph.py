"""A small builder of ONNX graphs."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

# What onnxruntime 1.17 can run.
OPSET = 20
IR_VERSION = 9

Shapes = Mapping[str, Sequence[int | str]]


class Graph:
    """Nodes in the order in which they are added. Tensors go by their names."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add(
        self,
        operator: str,
        *inputs: str | NDArray[Any],
        name: str = "",
        more_outputs: Sequence[str] = (),
        **options: Any,
    ) -> str:
        """Add a node, with arrays as constants, and return the name of its first output."""
        name = name or f"{self._prefix}{operator}{len(self._nodes)}"
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        self._nodes.append(helper.make_node(operator, names, [name, *more_outputs], **options))
        return name

    def slice(self, tensor: str, first: int, count: int, axis: int = -1, name: str = "") -> str:
        bounds = (np.array([bound], np.int64) for bound in (first, first + count, axis))
        return self.add("Slice", tensor, *bounds, name=name)

    def times(self, tensor: str, factor: float) -> str:
        return self.add("Mul", tensor, np.array(factor, np.float32))

    def clip(self, tensor: str, low: float, high: float, name: str = "") -> str:
        return self.add("Clip", tensor, *(np.array(x, np.float32) for x in (low, high)), name=name)

    def build(
        self, title: str, inputs: Shapes, outputs: Shapes, integers: Collection[str] = ()
    ) -> onnx.ModelProto:
        """The checked model. Its inputs and outputs are float32, but for those in ``integers``."""

        def describe(shapes: Shapes) -> list[onnx.ValueInfoProto]:
            kinds = dict.fromkeys(integers, TensorProto.INT64)
            return [
                helper.make_tensor_value_info(name, kinds.get(name, TensorProto.FLOAT), shape)
                for name, shape in shapes.items()
            ]

        graph = helper.make_graph(
            self._nodes, title, describe(inputs), describe(outputs), self._constants
        )
        opsets = [helper.make_opsetid("", OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        onnx.checker.check_model(model, full_check=True)
        return model

    def append_to(self, model: onnx.ModelProto) -> None:
        """Put the nodes after the model's. The ``prefix`` keeps their names apart."""
        model.graph.node.extend(self._nodes)
        model.graph.initializer.extend(self._constants)
        onnx.checker.check_model(model, full_check=True)

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"{self._prefix}constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
