"""The source that plays an audio file."""

import math
import threading
import time
from pathlib import Path
from typing import Annotated

from pydantic import Field

from affect_sensing.audio.files import open_audio, read_blocks
from affect_sensing.audio.source import Block, Deliver, SourceContext
from affect_sensing.stream import SECOND_NS, to_ns

CHUNKS_IN_A_READ = 64


class FileSource:
    """An audio file, played at real-time pace."""

    live = False

    def __init__(
        self, context: SourceContext, *, speed: Annotated[float, Field(gt=0, le=1000)] = 1.0
    ) -> None:
        self._path = Path(context.settings.source).expanduser()
        self._chunk_duration = context.settings.chunk_duration
        self._speed = speed
        self._closed = threading.Event()
        with open_audio(self._path):
            pass  # A bad file should stop the launch, not the playing.

    def run(self, deliver: Deliver) -> None:
        due_ns, rest = time.monotonic_ns(), 0.0
        for block in read_blocks(self._path, CHUNKS_IN_A_READ * self._chunk_duration):
            size, samples = round(self._chunk_duration * block.rate), block.samples
            while len(samples):
                # The chunks that are not needed yet are delivered with the first that is.
                count = max(math.ceil(round(rest * block.rate) / size), 1) * size
                chunks, samples = samples[:count], samples[count:]
                arrival_ns = due_ns + to_ns(min(size, len(chunks)) / block.rate / self._speed)
                due_ns += to_ns(len(chunks) / block.rate / self._speed)
                if self._closed.wait((due_ns - time.monotonic_ns()) / SECOND_NS):
                    return
                rest = deliver(Block(chunks, block.rate, arrival_ns=arrival_ns)) or 0.0

    def close(self) -> None:
        self._closed.set()
