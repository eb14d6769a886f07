"""Rewrites Silero's network as a few matrix products, with the same weights and answers.

Usage: scripts/with-env python scripts/rebuild_silero.py silero_vad_16k_sequence.onnx

That file is in the silero-vad package. Its convolutions each work on one frame's few values at a
time, which takes onnxruntime about twice as long. It needs the extra ``train``.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from affect_sensing.audio.files import read_mono
from affect_sensing.stream import Floats
from affect_sensing.support.inference import open_network
from affect_sensing.training.graph import Graph, Shapes
from affect_sensing.turns.silero import CONTEXT, FRAME, NETWORK, NO_STATE

SAMPLE = Path(__file__).parents[1] / "samples" / "conversation.flac"
STRIDES = (1, 2, 2, 1)
TOLERANCE = 1e-4


def magnitudes(graph: Graph, basis: Floats) -> str:
    """Four short spectra for each frame, whose end is extended by its reflection."""
    window = basis.shape[-1]
    padded = graph.add("Pad", "input", np.array([0, 0, 0, CONTEXT]), mode="reflect")
    halves = graph.add("Reshape", padded, np.array([0, -1, window // 2]))
    pairs = graph.add("Gather", halves, np.arange(4)[:, None] + [0, 1], axis=1)
    spectra = graph.add("MatMul", graph.add("Reshape", pairs, np.array([0, 4, -1])), basis[:, 0].T)
    squares, bins = graph.add("Mul", spectra, spectra), len(basis) // 2
    return graph.add(
        "Sqrt", graph.add("Add", graph.slice(squares, 0, bins), graph.slice(squares, bins, bins))
    )


def convolve(graph: Graph, steps: str, count: int, stride: int, kernel: Floats) -> str:
    """Over three of ``count`` steps. Taps that only ever meet the padding are left out."""
    taps = np.arange(0, count, stride)[:, None] + [-1, 0, 1]
    is_inside = (taps >= 0) & (taps < count)
    used = is_inside.any(axis=0)
    if not is_inside[:, used].all():
        padded = graph.add("Pad", steps, np.array([0, 1, 0, 0, 1, 0]))
        steps = graph.add("Gather", padded, taps[:, used] + 1, axis=1)
    rows = graph.add("Reshape", steps, np.array([0, len(taps), -1]))
    return graph.add("MatMul", rows, kernel.T[used].reshape(-1, len(kernel)))


def rebuild(original: onnx.ModelProto) -> onnx.ModelProto:
    weights = {item.name: numpy_helper.to_array(item) for item in original.graph.initializer}
    (lstm,) = (node for node in original.graph.node if node.op_type == "LSTM")
    graph = Graph()
    steps, count = magnitudes(graph, weights["stft.forward_basis_buffer"]), 4
    for layer, stride in enumerate(STRIDES):
        steps = convolve(graph, steps, count, stride, weights[f"encoder.{layer}.weight"])
        steps = graph.add("Relu", graph.add("Add", steps, weights[f"encoder.{layer}.bias"]))
        count = -(-count // stride)
    inputs = (steps, *(weights[name] for name in lstm.input[1:4]), "", "h", "c")
    hidden = graph.add("LSTM", *inputs, more_outputs=("hn", "cn"), hidden_size=NO_STATE.size)
    scores = graph.add("MatMul", graph.add("Relu", hidden), weights["output.weight"][0])
    probabilities = graph.add("Sigmoid", graph.add("Add", scores, weights["output.bias"]))
    graph.add("Reshape", probabilities, np.array([-1]), name="speech_probs")
    state = NO_STATE.shape
    taken: Shapes = {"input": ["frames", CONTEXT + FRAME], "h": state, "c": state}
    return graph.build("silero", taken, {"speech_probs": ["frames"], "hn": state, "cn": state})


def main() -> None:
    original = Path(sys.argv[1])
    onnx.save(rebuild(onnx.load(original)), NETWORK)
    frames = np.lib.stride_tricks.sliding_window_view(read_mono(SAMPLE), CONTEXT + FRAME)[::FRAME]
    inputs = {"input": frames.copy(), "h": NO_STATE, "c": NO_STATE}
    theirs, ours = (open_network(path).run(None, inputs)[0] for path in (original, NETWORK))
    difference = float(np.abs(theirs - ours).max())
    print(f"The probabilities for the sample differ by at most {difference:.1e}")
    sys.exit(difference > TOLERANCE)


if __name__ == "__main__":
    main()
