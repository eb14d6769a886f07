"""Reads audio files."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

from affect_sensing.audio.capture import Capture, check_format
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError
from affect_sensing.stream import NO_SAMPLES, Floats

AUDIO_SUFFIXES = frozenset({".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff"})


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
