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


def build_encoder(weights: Weights, layers: Sequence[int]) -> onnx.ModelProto:
    """From ``mel`` to the ``mean`` state after each of ``layers``, where 0 is the convolutions.

    The first ``context`` frames are heard, but left out of the mean.
    """
    encoder = _Encoder(weights)
    frames = encoder.embed("mel")
    means = [encoder.average(frames)]
    for index in range(max(layers)):
        is_last = index + 1 == max(layers)
        frames = encoder.layer(frames, f"layers.{index}", averaged=is_last)
        means.append(frames if is_last else encoder.average(frames))
    encoder.add("Concat", *(means[layer] for layer in layers), axis=1, name="mean")
    width = len(weights["conv1.weight"]) * len(layers)
    inputs: Shapes = {"mel": ["mel_frames", BANDS], "context": [1]}
    return encoder.build("whisper", inputs, {"mean": [1, width]}, integers={"context"})


def write_encoder(weights: Weights, layers: Sequence[int], path: Path) -> None:
    """Write the graph of ``build_encoder``, with its matrices in int8."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "float.onnx"
        onnx.save(build_encoder(weights, layers), source)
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

    def layer(self, frames: str, name: str, *, averaged: bool) -> str:
        normal = self._normalise(frames, f"{name}.self_attn_layer_norm")
        frames = self.add("Add", frames, self._attend(normal, f"{name}.self_attn"))
        wide = self._linear(self._normalise(frames, f"{name}.final_layer_norm"), f"{name}.fc1")
        wide = self.add("Gelu", wide)
        if averaged:
            # The rest is linear, so averaging first saves an eighth of the network's cost.
            frames, wide = self.average(frames), self.average(wide)
        return self.add("Add", frames, self._linear(wide, f"{name}.fc2"))

    def average(self, frames: str) -> str:
        own = self.add("Slice", frames, "context", np.array([MAX_FRAMES]))
        return self.add("ReduceMean", own, np.array([0]))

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

    def _attend(self, frames: str, name: str) -> str:
        def heads(part: str, order: list[int]) -> str:
            projected = self._linear(frames, f"{name}.{part}_proj")
            split = self.add("Reshape", projected, np.array([0, -1, HEAD_WIDTH]))
            return self.add("Transpose", split, perm=order)

        scores = self.add("MatMul", heads("q", [1, 0, 2]), heads("k", [1, 2, 0]))
        scaled = self.add("Mul", scores, np.array(HEAD_WIDTH**-0.5, np.float32))
        by_head = self.add("MatMul", self.add("Softmax", scaled), heads("v", [1, 0, 2]))
        mixed = self.add("Transpose", by_head, perm=[1, 0, 2])
        return self._linear(self.add("Reshape", mixed, np.array([0, -1])), f"{name}.out_proj")
