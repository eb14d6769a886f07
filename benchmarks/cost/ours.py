"""The four stages, fed as the composed nodes feed them, with a stopwatch on each."""

import time
from collections.abc import Iterator
from functools import partial, reduce
from typing import Any

from timing import Job

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.meter import Meter
from affect_sensing.audio.source import Block, CaptureSettings
from affect_sensing.live.intake import Gatherer
from affect_sensing.model.folder import load_model
from affect_sensing.model.tracker import MemorySettings, Tracker
from affect_sensing.pipeline import Chain, Stage
from affect_sensing.stream import SAMPLE_NS, SAMPLE_RATE, Cut, Floats, Marker, to_samples
from affect_sensing.turns.taking import TurnSettings, TurnTaker

STAGES = ("capture", "turns", "features", "estimator")


class _Timed:
    def __init__(self, stage: Stage) -> None:
        self._stage, self.flush, self.reset = stage, stage.flush, stage.reset
        self.seconds = 0.0

    def push(self, piece: Any, /) -> list[Any]:
        began = time.process_time()
        results = self._stage.push(piece)
        self.seconds += time.process_time() - began
        return results


class Ours:
    """With ``chunk`` seconds at a time, or as much as a microphone delivers."""

    def __init__(self, model_name: str, step: float | None = None, chunk: float = 0) -> None:
        self._size = to_samples(chunk or CaptureSettings().chunk_duration)
        model = load_model(model_name)
        self._turns, self._segments = TurnTaker(TurnSettings()), model.create_segmenter(step)
        tracker = Tracker(model, MemorySettings())
        stages = (Capture(meter=Meter()), self._turns, self._segments, tracker)
        self._stages = [_Timed(stage) for stage in stages]
        self._chain = reduce(Chain, self._stages)

    def __call__(self, speech: Floats) -> Job:
        self._chain.reset()
        for stage in self._stages:
            stage.seconds = 0.0
        return Job(self._calls(speech), len(speech) / SAMPLE_RATE)

    def shares(self) -> list[float]:
        """Each stage's part of the latest job."""
        total = sum(stage.seconds for stage in self._stages)
        return [stage.seconds / total for stage in self._stages]

    def _calls(self, speech: Floats) -> Iterator[tuple[float, Any]]:
        size, released = self._size, []
        gatherer = Gatherer(released.append, self._due_ns, CaptureSettings().idle_wait)
        for first in range(0, len(speech), size):
            gatherer.put(Block(speech[first : first + size], SAMPLE_RATE, first * SAMPLE_NS))
            if released:
                yield (first + size) / SAMPLE_RATE, partial(self._chain.push, released.pop())
        gatherer.put(Marker(Cut.END))
        for block in released[:-1]:
            yield len(speech) / SAMPLE_RATE, partial(self._chain.push, block)
        yield len(speech) / SAMPLE_RATE, self._chain.flush

    def _due_ns(self, _voice_id: str) -> float:
        return min(self._turns.due_ns, self._segments.due_ns)
