"""Audio files, read flat out or played at real-time pace."""

import math
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import soundfile
from pydantic import Field

from affect_sensing.audio.capture import Capture, check_format
from affect_sensing.audio.source import MAX_REST_SECONDS, Block, Deliver, SourceContext
from affect_sensing.errors import AffectError
from affect_sensing.stream import NO_SAMPLES, Floats

AUDIO_SUFFIXES = frozenset({".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff"})
CHUNKS_IN_A_READ = 32


class _OneWayFile(soundfile.SoundFile):  # type: ignore[misc]
    # soundfile seeks after each read of a seekable file, and each seek garbles an MP3.
    def seekable(self) -> bool:
        return False


@contextmanager
def open_audio(path: Path) -> Iterator[soundfile.SoundFile]:
    """Open a file for reading. Any fault, now or while it is read, names the file."""
    try:
        with path.open("rb") as raw:
            if path.is_file() and not path.stat().st_size:
                raise AffectError("the file is empty")
            with _OneWayFile(raw.fileno(), closefd=False) as sound:
                check_format(sound.samplerate, sound.channels)
                yield sound
    except OSError as error:
        raise AffectError(f"{path}: {error.strerror or error}") from None
    except soundfile.LibsndfileError as error:
        cause = error.error_string.removeprefix("Error : ").rstrip(".")
        raise AffectError(
            f"{path}: not readable as WAV, FLAC, Ogg or MP3 audio ({cause})"
        ) from None
    except AffectError as error:
        raise AffectError(f"{path}: {error}") from None


def read_blocks(
    path: Path, seconds: float = 1.0, *, start: float = 0.0, end: float | None = None
) -> Iterator[Block]:
    """Blocks of ``seconds`` each, from ``start`` to ``end`` in seconds."""
    with open_audio(path) as sound:
        rate = sound.samplerate
        if start:
            sound.seek(round(start * rate))
        left = sys.maxsize if end is None else round((end - start) * rate)
        size = max(1, round(seconds * rate))
        while len(samples := sound.read(min(size, left), dtype="float32", always_2d=True)):
            left -= len(samples)
            yield Block(samples, rate)


def read_mono(path: Path, start: float = 0.0, end: float | None = None) -> Floats:
    """A file, or part of it, as 16 kHz mono."""
    capture = Capture()
    blocks = read_blocks(path, start=start, end=end)
    pieces = [audio for block in blocks for audio in capture.push(block)] + capture.flush()
    return np.concatenate([NO_SAMPLES, *(audio.samples for audio in pieces)])


class FilePlayer:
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
