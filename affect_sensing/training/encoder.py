"""Makes the ``whisper`` extractor's network: the encoder's first layers, in int8."""

import logging
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors import SafetensorError, safe_open

from affect_sensing.errors import AffectError, first_line
from affect_sensing.features.extractor import EXTRACTOR
from affect_sensing.features.log_mel import BANDS
from affect_sensing.features.whisper import BLOCK, CONTEXT, FRAME
from affect_sensing.model.folder import FeatureSpec, checksum
from affect_sensing.stream import Floats
from affect_sensing.training.dataset import Run
from affect_sensing.training.graph import Graph, Shapes

Weights = Mapping[str, Floats]

CHECKPOINT = "model.safetensors"
HEAD_WIDTH = 64
MAX_FRAMES = (BLOCK + CONTEXT) // FRAME


def prepare_features(run: Run, folder: Path) -> FeatureSpec:
    """The recipe's features. Any network that their extractor needs is written to ``folder``."""
    recipe, network = run.recipe, None
    if recipe.extractor.name == "whisper":
        weights = read_encoder(recipe.encoder.source, run.locate(recipe.encoder.source))
        write_encoder(weights, recipe.encoder.layers, folder / EXTRACTOR)
        network = checksum(folder / EXTRACTOR)
    return FeatureSpec(folder, recipe.extractor, recipe.segments, network)


def read_encoder(source: str, folder: Path) -> Weights:
    """The encoder's weights, from ``folder`` if there is one, or else from Hugging Face."""
    prefix = "model.encoder."
    path = folder / CHECKPOINT if folder.is_dir() else _download(source)
    try:
        with safe_open(path, "numpy") as file:
            names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
            weights = {n.removeprefix(prefix): file.get_tensor(n).astype(np.float32) for n in names}
    except (OSError, SafetensorError) as error:
        raise AffectError(f"{path}: not a checkpoint: {first_line(error)}") from None
    if "conv1.weight" not in weights or weights["conv1.weight"].shape[1] != BANDS:
        raise AffectError(f"{source} is not a Whisper model with {BANDS} mel bands")
    return weights


def build_encoder(weights: Weights, layers: Sequence[int]) -> onnx.ModelProto:
    """From ``mel`` to the ``mean`` state after each of ``layers``, where 0 is the convolutions.

    The first ``context`` frames are heard, but left out of the mean.
    """
    if max(layers) and f"layers.{max(layers) - 1}.fc1.weight" not in weights:
        raise AffectError(f"the encoder has no layer {max(layers)}")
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


def _download(repository: str) -> Path:
    from huggingface_hub import hf_hub_download  # Slow, and not needed for a local folder.

    try:
        return Path(hf_hub_download(repository, CHECKPOINT))
    except Exception as error:  # The hub's errors share no narrower base.
        raise AffectError(
            f"cannot fetch {repository}: {first_line(error)}. "
            f"encoder.source can also be a folder that holds {CHECKPOINT}"
        ) from None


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
