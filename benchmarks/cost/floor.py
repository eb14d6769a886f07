"""The least that the default model's encoder could cost: its multiply-adds at full speed."""

import json
import math
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from timing import Job

from affect_sensing.features.extractor import EXTRACTOR
from affect_sensing.features.log_mel import BANDS, HOP
from affect_sensing.features.whisper import BLOCK, CONTEXT, FRAME
from affect_sensing.model.folder import load_model
from affect_sensing.stream import SAMPLE_RATE, Floats
from affect_sensing.support.inference import open_network
from affect_sensing.training.graph import IR_VERSION, OPSET

# Large enough to run at full speed, and small enough to stay in the cache.
ROWS, DEPTH, COLUMNS = 384, 512, 512


def multiply_adds() -> int:
    """In a second of speech, from the shapes that onnxruntime's profiler sees."""
    inputs = {
        "mel": np.zeros(((BLOCK + CONTEXT) // HOP, BANDS), np.float32),
        "context": np.array([CONTEXT // FRAME]),
    }
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_profiling, options.profile_file_prefix = True, f"{folder}/profile"
        encoder = onnxruntime.InferenceSession(load_model("default").folder / EXTRACTOR, options)
        encoder.run(None, inputs)
        events = json.loads(Path(encoder.end_profiling()).read_text())
    total = 0
    for node in (event["args"] for event in events if event["cat"] == "Node"):
        if node["op_name"].startswith("MatMul"):
            (left,), (product,) = (
                node[f"{side}_type_shape"][0].values() for side in ("input", "output")
            )
            total += left[-1] * math.prod(product)
    return total


class Floor:
    """Does as many int8 multiply-adds as the encoder, in plain matrix products."""

    def __init__(self) -> None:
        self.multiply_adds = multiply_adds()
        weights = np.random.default_rng(0).integers(-64, 64, (DEPTH, COLUMNS), np.int8)
        graph = helper.make_graph(
            [helper.make_node("MatMulInteger", ["rows", "weights"], ["product"])],
            "floor",
            [helper.make_tensor_value_info("rows", TensorProto.UINT8, [ROWS, DEPTH])],
            [helper.make_tensor_value_info("product", TensorProto.INT32, [ROWS, COLUMNS])],
            [numpy_helper.from_array(weights, "weights")],
        )
        opsets = [helper.make_opsetid("", OPSET)]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "floor.onnx"
            onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION), path)
            self._network = open_network(path)

    def __call__(self, speech: Floats) -> Job:
        multiply = partial(self._network.run, None, {"rows": np.ones((ROWS, DEPTH), np.uint8)})
        seconds_a_call = ROWS * DEPTH * COLUMNS / self.multiply_adds
        count = round(len(speech) / SAMPLE_RATE / seconds_a_call)
        calls = [(math.floor(call * seconds_a_call), multiply) for call in range(count)]
        return Job(calls, count * seconds_a_call)
