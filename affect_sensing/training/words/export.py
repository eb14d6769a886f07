"""Writes a tuned text encoder as an ONNX graph, with its matrices in int8."""

import numpy as np
import onnx
from onnx import TensorProto

from affect_sensing.conversation.words.model_network import OUTPUTS
from affect_sensing.stream import Floats
from affect_sensing.training.graph import Graph
from affect_sensing.training.words import language
from affect_sensing.training.words.encoder import TINY, TextEncoder
from affect_sensing.training.words.tuning import WINDOW, Head

# Seven bits: with eight, the sums overflow on x86 processors that lack VNNI.
LARGEST_WEIGHT = 63


def build_network(encoder: TextEncoder, valence: Head, known: Head | None) -> onnx.ModelProto:
    """From one text's ``tokens`` to ``OUTPUTS``. Without ``known``, every language is known."""
    graph = _Network(encoder)
    states = [graph.embed("tokens")]
    for index in range(encoder.network.config.num_hidden_layers):
        states.append(graph.layer(states[-1], f"encoder.layer.{index}"))
    graph.clip(graph.head(states[-1], valence), -1, 1, name="value")
    if known:
        early = states[: language.DEPTH + 1][-1]
        graph.add("Sigmoid", graph.head(early, known), name="known")
    else:
        graph.add("Identity", np.ones(1, np.float32), name="known")
    return graph.build("words", {"tokens": ["count"]}, dict.fromkeys(OUTPUTS, (1,)), {"tokens"})


class _Network(Graph):
    """Every tensor is a matrix with a row for each token."""

    def __init__(self, encoder: TextEncoder) -> None:
        super().__init__()
        self._encoder, self._config = encoder, encoder.network.config
        self._weights: dict[str, Floats] = {
            name: tensor.numpy() for name, tensor in encoder.network.state_dict().items()
        }

    def embed(self, tokens: str) -> str:
        table = self._encoder.table
        codes = self.add("Cast", self.add("Gather", table.codes, tokens), to=TensorProto.INT32)
        vectors = self.add("Flatten", self.add("Gather", table.meanings, codes))
        vectors = self.add("Mul", vectors, self.add("Gather", table.scales, tokens))
        places = self._weights["embeddings.position_embeddings.weight"]
        places = places[self._encoder.first_position :][:WINDOW] + table.mean
        places += self._weights["embeddings.token_type_embeddings.weight"][0]
        own = self.add("Slice", places, np.array([0]), self.add("Shape", tokens))
        return self._normalise(self.add("Add", vectors, own), "embeddings")

    def layer(self, states: str, name: str) -> str:
        states = self._join(states, self._attend(states, name), f"{name}.attention.output")
        wide = self.add("Gelu", self._linear(states, f"{name}.intermediate.dense"))
        return self._join(states, wide, f"{name}.output")

    def head(self, states: str, head: Head) -> str:
        products = self.add("MatMul", states, head.weights)
        return self.add("Add", self.add("ReduceMean", products), np.array(head.offset, np.float32))

    def _attend(self, states: str, name: str) -> str:
        count = self._config.num_attention_heads
        width = self._config.hidden_size // count
        parts = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        split = self.add("Reshape", self._linear(states, *parts), np.array([0, -1, width]))
        heads = self.add("Transpose", split, perm=[1, 0, 2])
        query, key, value = (self.slice(heads, n * count, count, axis=0) for n in range(3))
        scores = self.add("MatMul", query, self.add("Transpose", key, perm=[0, 2, 1]))
        by_head = self.add("MatMul", self.add("Softmax", self.times(scores, width**-0.5)), value)
        return self.add("Flatten", self.add("Transpose", by_head, perm=[1, 0, 2]))

    def _join(self, states: str, branch: str, name: str) -> str:
        return self._normalise(self.add("Add", states, self._linear(branch, f"{name}.dense")), name)

    def _normalise(self, states: str, name: str) -> str:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        epsilon = self._config.layer_norm_eps
        return self.add("LayerNormalization", states, scale, shift, epsilon=epsilon)

    def _linear(self, states: str, *names: str) -> str:
        """These layers side by side, in the pattern that onnxruntime runs as one step."""
        matrix, bias = (
            np.concatenate([self._weights[f"{name}.{part}"] for name in names])
            for part in ("weight", "bias")
        )
        steps = np.abs(matrix).max(axis=1) / np.float32(LARGEST_WEIGHT) + np.float32(TINY)
        whole = np.rint(matrix.T / steps).astype(np.int8)
        step, zero = f"{names[0]}.step", f"{names[0]}.zero"
        rounded = self.add("DynamicQuantizeLinear", states, more_outputs=[step, zero])
        sums = self.add(
            "Cast", self.add("MatMulInteger", rounded, whole, zero), to=TensorProto.FLOAT
        )
        return self.add("Add", self.add("Mul", sums, self.add("Mul", step, steps)), bias)
