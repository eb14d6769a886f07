"""The source that plays an audio file."""

import math
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from affect_sensing.audio.files import open_audio, read_blocks
from affect_sensing.audio.source import Block, Deliver, SourceContext
from affect_sensing.stream import SECOND_NS, to_ns

CHUNKS_IN_A_READ = 32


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
        due_ns, wakes_ns, rest = time.monotonic_ns(), 0, 0.0
        for block in self._chunks():
            period_ns = to_ns(block.duration / self._speed)
            due_ns += period_ns
            if due_ns > wakes_ns:
                # Sleep through the blocks that are not needed yet, and deliver them late.
                wakes_ns = due_ns + max(math.ceil(rest / block.duration) - 1, 0) * period_ns
                if self._closed.wait((wakes_ns - time.monotonic_ns()) / SECOND_NS):
                    return
            rest = deliver(Block(block.samples, block.rate, arrival_ns=due_ns)) or 0.0

    def close(self) -> None:
        self._closed.set()

    def _chunks(self) -> Iterator[Block]:
        for block in read_blocks(self._path, CHUNKS_IN_A_READ * self._chunk_duration):
            size = round(self._chunk_duration * block.rate)
            for first in range(0, len(block.samples), size):
                yield Block(block.samples[first : first + size], block.rate)
