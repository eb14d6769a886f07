"""Writes the encoder's first layers as an ONNX graph, in int8."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic

from affect_sensing.features.log_mel import BANDS
from affect_sensing.features.whisper import BLOCK, CONTEXT, FRAME
from affect_sensing.training.encoder.pretrained import HEAD_WIDTH, Weights
from affect_sensing.training.graph import Graph, Shapes

MAX_FRAMES = (BLOCK + CONTEXT) // FRAME


def build_encoder(weights: Weights, layers: Sequence[int], stride: int = 1) -> onnx.ModelProto:
    """From ``mel`` to the ``mean`` state after each of ``layers``, where 0 is the convolutions.

    The first ``context`` frames are heard, but left out of the mean.
    """
    encoder = _Encoder(weights)
    frames = encoder.embed("mel")
    means = [encoder.average(frames)]
    for index in range(max(layers)):
        name = f"layers.{index}"
        if index + 1 < max(layers):
            frames = encoder.layer(frames, name)
            means.append(encoder.average(frames))
        else:
            means.append(encoder.add("Add", means[-1], encoder.mean_change(frames, name, stride)))
    encoder.add("Concat", *(means[layer] for layer in layers), axis=1, name="mean")
    width = len(weights["conv1.weight"]) * len(layers)
    inputs: Shapes = {"mel": ["mel_frames", BANDS], "context": [1]}
    return encoder.build("whisper", inputs, {"mean": [1, width]}, integers={"context"})


def write_encoder(weights: Weights, layers: Sequence[int], path: Path, stride: int = 1) -> None:
    """Write the graph of ``build_encoder``, with its matrices in int8."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "float.onnx"
        onnx.save(build_encoder(weights, layers, stride), source)
        logging.disable(logging.WARNING)  # It advises a step that this graph does not need.
        try:
            # Seven bits: with eight, the sums overflow on x86 processors that lack VNNI.
            quantize_dynamic(
                source,
                path,
                op_types_to_quantize=["MatMul"],
                per_channel=True,
                reduce_range=True,
                weight_type=QuantType.QInt8,
            )
        finally:
            logging.disable(logging.NOTSET)


class _Encoder(Graph):
    """Every tensor is a matrix with a row for each frame."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self._weights = weights

    def embed(self, mel: str) -> str:
        frames = self._convolve(self._convolve(mel, "conv1", stride=1), "conv2", stride=2)
        table = self._weights["embed_positions.weight"][:MAX_FRAMES]
        count = self.add("Shape", frames, end=1)
        return self.add("Add", frames, self.add("Slice", table, np.array([0]), count))

    def layer(self, frames: str, name: str) -> str:
        normal = self._normalise(frames, f"{name}.self_attn_layer_norm")
        frames = self.add("Add", frames, self._attend(normal, normal, f"{name}.self_attn"))
        return self.add("Add", frames, self._linear(self._widen(frames, name), f"{name}.fc2"))

    def mean_change(self, frames: str, name: str, stride: int) -> str:
        """What a layer adds to the mean, judged by one frame in ``stride``."""
        normal = self._normalise(frames, f"{name}.self_attn_layer_norm")
        change = self._attend(self._own(normal, stride), normal, f"{name}.self_attn")
        wide = self._widen(self.add("Add", self._own(frames, stride), change), name)
        # The rest is linear, so averaging first saves an eighth of the network's cost.
        return self.add("Add", self._mean(change), self._linear(self._mean(wide), f"{name}.fc2"))

    def average(self, frames: str) -> str:
        return self._mean(self._own(frames, 1))

    def _own(self, frames: str, stride: int) -> str:
        """Every so many of the frames that follow the context."""
        return self.add(
            "Slice", frames, "context", *(np.array([n]) for n in (MAX_FRAMES, 0, stride))
        )

    def _mean(self, frames: str) -> str:
        return self.add("ReduceMean", frames, np.array([0]))

    def _widen(self, frames: str, name: str) -> str:
        normal = self._normalise(frames, f"{name}.final_layer_norm")
        return self.add("Gelu", self._linear(normal, f"{name}.fc1"))

    def _linear(self, frames: str, name: str) -> str:
        product = self.add("MatMul", frames, self._weights[f"{name}.weight"].T)
        bias = self._weights.get(f"{name}.bias")
        return product if bias is None else self.add("Add", product, bias)

    def _normalise(self, frames: str, name: str) -> str:
        scale, shift = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self.add("LayerNormalization", frames, scale, shift)

    def _convolve(self, frames: str, name: str, stride: int) -> str:
        """Over three frames, as one matrix product, which is much faster in int8."""
        padded = self.add("Pad", frames, np.array([1, 0, 1, 0]))
        taps = [
            self.add("Slice", padded, *(np.array([number]) for number in (first, stop, 0, stride)))
            for first, stop in ((0, -2), (1, -1), (2, 2 * MAX_FRAMES + 2))
        ]
        kernel = self._weights[f"{name}.weight"].transpose(2, 1, 0)
        stacked = self.add("Concat", *taps, axis=1)
        product = self.add("MatMul", stacked, kernel.reshape(-1, kernel.shape[-1]))
        return self.add("Gelu", self.add("Add", product, self._weights[f"{name}.bias"]))

    def _attend(self, queries: str, frames: str, name: str) -> str:
        def heads(part: str, order: list[int]) -> str:
            projected = self._linear(queries if part == "q" else frames, f"{name}.{part}_proj")
            split = self.add("Reshape", projected, np.array([0, -1, HEAD_WIDTH]))
            return self.add("Transpose", split, perm=order)

        scores = self.add("MatMul", heads("q", [1, 0, 2]), heads("k", [1, 2, 0]))
        scaled = self.add("Mul", scores, np.array(HEAD_WIDTH**-0.5, np.float32))
        by_head = self.add("MatMul", self.add("Softmax", scaled), heads("v", [1, 0, 2]))
        mixed = self.add("Transpose", by_head, perm=[1, 0, 2])
        return self._linear(self.add("Reshape", mixed, np.array([0, -1])), f"{name}.out_proj")
