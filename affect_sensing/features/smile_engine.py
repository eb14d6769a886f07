"""What the openSMILE extractors share: the band that they hear, and a streaming engine."""

import ctypes
import importlib.util
import threading
import weakref
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from affect_sensing.errors import AffectError
from affect_sensing.stream import SAMPLE_RATE, Floats
from affect_sensing.support.packages import describe_missing

SOURCE = "audio"
SINK = "descriptors"
# Small enough for the ring buffers that the configuration declares.
PIECE = SAMPLE_RATE // 2
TIMEOUT_SECONDS = 30
TOP_HERTZ = 7_200
TAPS = 129

_KERNEL = np.sinc(2 * TOP_HERTZ / SAMPLE_RATE * (np.arange(TAPS) - TAPS // 2)) * np.kaiser(TAPS, 7)
_KERNEL = (_KERNEL / _KERNEL.sum()).astype(np.float32)


def without_top(samples: Floats, first: int = 0) -> Floats:
    """The samples from ``first`` on, without any DC offset. The filter delays them by 4 ms.

    Resampling and codecs keep or lose the top of the band at will, so with it one recording would
    read differently at 16 and at 48 kHz.
    """
    lead = min(first, TAPS - 1)
    filtered = np.convolve(samples[first - lead :] - samples.mean(), _KERNEL)
    return np.asarray(filtered[lead : lead + len(samples) - first])


def require_opensmile() -> Path:
    """The folder of the optional opensmile package, or an error that says how to install it."""
    spec = importlib.util.find_spec("opensmile")
    if spec is None or spec.origin is None:
        raise AffectError(describe_missing("this extractor", "opensmile"))
    return Path(spec.origin).parent


@cache
def _engine_bindings() -> ModuleType:
    """``opensmile.core.lib`` without the package around it, whose pandas takes 130 MB."""
    path = require_opensmile() / "core" / "lib.py"
    spec = importlib.util.spec_from_file_location("opensmile_engine", path)
    if spec is None or spec.loader is None:
        raise ImportError(path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class SmileEngine:
    """Runs a configuration whose float source is ``audio`` and whose sink is ``descriptors``.

    A frame needs ``span`` samples, and the next one ``hop`` more.
    """

    def __init__(self, configuration: Path, *, span: int, hop: int) -> None:
        self._span, self._hop = span, hop
        self._written = self._frames_read = 0
        self._runner = _Runner(configuration)
        weakref.finalize(self, self._runner.free)

    def push(self, samples: Floats) -> list[Floats]:
        """Return every frame that these samples complete."""
        frames: list[Floats] = []
        for first in range(0, len(samples), PIECE):
            piece = samples[first : first + PIECE]
            self._written += len(piece)
            count = max(0, (self._written - self._span) // self._hop + 1) - self._frames_read
            frames += self._runner.exchange(piece, count)
            self._frames_read += count
        return frames

    def reset(self) -> None:
        self._runner.stop()
        self._written = self._frames_read = 0


class _Runner:
    """Owns the native object and its thread, so that both go when the engine does."""

    def __init__(self, configuration: Path) -> None:
        self._frames: list[bytes] = []
        self._wanted = 0
        self._enough = threading.Event()
        self._thread: threading.Thread | None = None
        self._bindings = _engine_bindings()
        self._smile: Any = self._bindings.OpenSMILE()
        # openSMILE takes only ASCII paths.
        with configuration.open("rb") as file:
            self._smile.initialize(f"/dev/fd/{file.fileno()}", {}, loglevel=1)
        # The bindings' own wrapper keeps every callback it is ever given, and builds a slow view.
        self._callback = self._bindings.ExternalSinkCallback(self._on_frame)

    def exchange(self, samples: Floats, count: int) -> list[Floats]:
        """Write samples, and wait for the frames that they complete: one wake-up for them all."""
        self._wanted = count
        if self._thread is None:
            self._bindings.smileapi.smile_extsink_set_data_callback(
                self._smile._smileobj, SINK.encode(), self._callback, None
            )
            self._thread = threading.Thread(target=self._smile.run, name="opensmile", daemon=True)
            self._thread.start()
        if not self._smile.external_audio_source_write_data(SOURCE, samples.tobytes()):
            raise RuntimeError("openSMILE refused audio")
        while len(self._frames) < count:
            if not self._enough.wait(TIMEOUT_SECONDS):
                raise RuntimeError("openSMILE stopped answering")
            self._enough.clear()
        frames = self._frames[:count]
        del self._frames[:count]
        return [np.frombuffer(frame, np.float32) for frame in frames]

    def stop(self) -> None:
        if self._thread is not None:
            self._smile.external_audio_source_set_eoi(SOURCE)
            self._thread.join()
            self._thread = None
            self._smile.reset()
            self._frames.clear()

    def free(self) -> None:
        self.stop()
        self._smile.free()

    def _on_frame(self, values: Any, count: int, _context: Any) -> int:
        self._frames.append(ctypes.string_at(values, count * ctypes.sizeof(ctypes.c_float)))
        if len(self._frames) == self._wanted:
            self._enough.set()
        return 1
