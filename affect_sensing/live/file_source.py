"""The source that plays an audio file."""

import math
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from affect_sensing.audio.files import open_audio, read_blocks
from affect_sensing.audio.source import MAX_REST_SECONDS, Block, Deliver, SourceContext

CHUNKS_IN_A_READ = 32


class FileSource:
    """An audio file, played at real-time pace."""

    live = False

    def __init__(
        self, context: SourceContext, *, speed: Annotated[float, Field(gt=0, le=1000)] = 1.0
    ) -> None:
        self._path = Path(context.settings.source).expanduser()
        self._chunk_duration = context.settings.chunk_duration
        self._speed, self._patience = speed, context.patience
        self._closed = threading.Event()
        with open_audio(self._path):
            pass  # A bad file should stop the launch, not the playing.

    def run(self, deliver: Deliver) -> None:
        due, rested_until = time.monotonic(), 0.0
        for block in self._chunks():
            due += block.duration / self._speed
            if due > rested_until:
                # Sleep through the blocks that would only be held, and deliver them late.
                needless = min(self._patience("") / self._speed, MAX_REST_SECONDS)
                period = block.duration / self._speed
                rested_until = due + max(math.ceil(needless / period) - 1, 0) * period + 1e-6
                if self._closed.wait(rested_until - time.monotonic()):
                    return
            deliver(replace(block, held=max(rested_until - due - 1e-3, 0)))

    def close(self) -> None:
        self._closed.set()

    def _chunks(self) -> Iterator[Block]:
        for block in read_blocks(self._path, CHUNKS_IN_A_READ * self._chunk_duration):
            size = round(self._chunk_duration * block.rate)
            for first in range(0, len(block.samples), size):
                yield Block(block.samples[first : first + size], block.rate)
