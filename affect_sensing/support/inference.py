"""The one way in which this package opens an ONNX network."""

from pathlib import Path
from typing import TypeAlias
from weakref import WeakValueDictionary

import onnxruntime

from affect_sensing.errors import AffectError, first_line

Network: TypeAlias = onnxruntime.InferenceSession

# For a program that imported onnxruntime before this package could turn its telemetry off.
onnxruntime.disable_telemetry_events()

_open: "WeakValueDictionary[tuple[Path, int, int], Network]" = WeakValueDictionary()


def open_network(path: Path) -> Network:
    """Load a network, or share it if it is loaded. A network keeps no state between calls."""
    if not path.is_file():
        raise AffectError(f"{path} is missing")
    status = path.stat()
    key = (path.resolve(), status.st_ino, status.st_mtime_ns)
    network = _open[key] = _open.get(key) or _load(path)
    return network


def _load(path: Path) -> Network:
    # On the caller's thread alone, so that no pool of threads spins while idle.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise AffectError(f"{path}: not a usable network: {first_line(error)}") from None
