"""Reads audio files, and the sound of videos.

FFmpeg decodes them, but for intact WAV, FLAC and Ogg files. libsndfile reads those faster, and
gives Opus at its recorded rate, as the models were trained on it, where FFmpeg gives 48 kHz.
"""

import logging
import math
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import soundfile

from affect_sensing.audio.capture import Capture, check_format
from affect_sensing.audio.headers import FilePart, find_parts
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError
from affect_sensing.stream import NO_SAMPLES, Floats
from affect_sensing.support.escaping import printable
from affect_sensing.support.packages import require_packages

if TYPE_CHECKING:
    from affect_sensing.audio.ffmpeg import FfmpegReader

AUDIO_SUFFIXES = frozenset(
    f".{suffix}"
    for kinds in (
        "wav wave bwf rf64 w64 flac aif aifc aiff au caf sph ape wv",
        "mp2 mp3 mpga ogg oga opus spx m4a m4b aac ac3 amr awb 3ga wma mka weba",
        "mp4 m4v mov 3gp 3gpp 3g2 webm mkv ogv avi wmv asf flv mpg mpeg mts m2ts",
    )
    for suffix in kinds.split()
)
"""What a folder is searched for. A file that is named is known by its content."""
TS_PACKET_BYTES = 188
LIBSNDFILE_MAGIC = (b"RIFF", b"fLaC", b"OggS")
# A larger file's checks are kept, as a table may ask for thousands of excerpts of it.
SMALL_BYTES = 2**18
# libsndfile's frame count is the largest integer where a header gives none.
UNKNOWN_FRAMES = 2**62


class _OneWayFile(soundfile.SoundFile):  # type: ignore[misc]
    # soundfile seeks after each read of a seekable file, which is slow and garbles lossy audio.
    def seekable(self) -> bool:
        return False


class AudioFile:
    """A recording of ``size`` bytes. A size of 0 is a pipe's, which can be read only once."""

    def __init__(self, path: Path, size: int) -> None:
        self._path, self._size = path, size
        self._parts = find_parts(path, size) if size else [FilePart()]
        self._header = self._trusted_header()
        self._survey_warnings: list[str] = []

    def check(self) -> None:
        """Raise unless the file starts with audio. A pipe passes, as it would lose what is read."""
        if self._size and not self._header:
            with closing(self._ffmpeg().blocks()) as blocks:
                next(blocks)

    @property
    def duration(self) -> float:
        """Seconds. Unless the header can be trusted, the file is decoded once to find them."""
        return self._header[1] / self._header[0] if self._header else self._survey.seconds

    def blocks(
        self,
        seconds: float,
        start: float,
        end: float | None,
        warn: Callable[[str], None],
        on_progress: Callable[[float], None],
    ) -> Iterator[Block]:
        """As ``read_blocks``."""
        if self._header:
            rate, frames = self._header
            position = round(start * rate)
            stop = frames if end is None else min(frames, position + round((end - start) * rate))
            size = max(1, round(seconds * rate))
            with suppress(soundfile.LibsndfileError), self._libsndfile() as sound:
                if 0 < position < stop:
                    sound.seek(position)
                while position < stop:
                    samples = sound.read(min(size, stop - position), "float32", always_2d=True)
                    if not len(samples):
                        break
                    position += len(samples)
                    on_progress(position / frames)
                    yield Block(samples, rate)
            if position >= stop:
                return
            start = position / rate  # The file is damaged here, and FFmpeg can read past that.
        is_excerpt = bool(start) or end is not None
        points = []
        if is_excerpt and self._size:
            # Damage outside an excerpt can move it, so the whole file's warnings are given.
            points = self._survey.seek_points
            for text in self._survey_warnings:
                warn(text)
        earlier = bisect_right(points, start, key=lambda point: point.seconds)
        point = points[earlier - 1] if earlier else None
        reader = self._ffmpeg() if is_excerpt and self._size else self._ffmpeg(warn)
        skipped = start - (point.seconds if point else 0.0)
        length = math.inf if end is None else end - start
        with closing(reader.blocks(point)) as decoded:
            wanted = _excerpt(decoded, skipped, length) if is_excerpt else decoded
            for block in _in_blocks_of(seconds, wanted):
                on_progress(reader.bytes_read / self._size if self._size else 0.0)
                yield block

    def _trusted_header(self) -> tuple[int, int] | None:
        """The rate and the frame count, if libsndfile would read all of the file."""
        part, *others = self._parts
        if others or part.fault or not part.has_length or part.magic not in LIBSNDFILE_MAGIC:
            return None
        try:
            with self._libsndfile() as sound:
                check_format(sound.samplerate, sound.channels)
                return (sound.samplerate, sound.frames) if sound.frames < UNKNOWN_FRAMES else None
        except soundfile.LibsndfileError:
            return None

    @cached_property
    def _survey(self) -> "FfmpegReader":
        reader = self._ffmpeg(self._survey_warnings.append)
        for _ in reader.blocks():
            pass
        return reader

    @contextmanager
    def _libsndfile(self) -> Iterator[soundfile.SoundFile]:
        with self._path.open("rb") as raw, _OneWayFile(raw.fileno(), closefd=False) as sound:
            yield sound

    def _ffmpeg(self, warn: Callable[[str], None] = lambda _text: None) -> "FfmpegReader":
        require_packages("this file", "av")
        from affect_sensing.audio.ffmpeg import FfmpegReader  # It loads all of FFmpeg.

        return FfmpegReader(self._path, self._parts, warn)


def looks_like_audio(path: Path) -> bool:
    """Whether a search of its folder should take this file."""
    if path.suffix.lower() == ".ts" and path.is_file():
        # TypeScript has the suffix too. Each packet of a video starts with a G.
        with suppress(OSError), path.open("rb") as file:
            return file.read(4 * TS_PACKET_BYTES)[::TS_PACKET_BYTES] == b"GGGG"
    return path.suffix.lower() in AUDIO_SUFFIXES


@contextmanager
def open_audio(path: Path) -> Iterator[AudioFile]:
    """Check that a file holds audio. Any fault, now or while it is read, names the file."""
    with naming_faults(path):
        sound = _open(path)
        sound.check()
        yield sound


def read_blocks(
    path: Path,
    seconds: float = 1.0,
    *,
    start: float = 0.0,
    end: float | None = None,
    warn: Callable[[str], None] | None = None,
    on_progress: Callable[[float], None] = lambda _share: None,
) -> Iterator[Block]:
    """A file's audio as frames by channels, whose rate and channels may change between blocks.

    Args:
        path: An audio or video file, or a pipe.
        seconds: The length of a block.
        start: Seconds into the file at which to begin.
        end: Seconds into the file at which to stop, if not at its end.
        warn: Is told of damage, which becomes silence so that later times stay true, and of
            tracks that are left out. Without it, they are logged.
        on_progress: Is given the share of the file that has been read, from 0 to 1.
    """
    warn = warn or (lambda text: log_warning(path, text))
    with naming_faults(path):
        yield from _open(path).blocks(seconds, start, end, warn, on_progress)


def read_mono(
    path: Path,
    start: float = 0.0,
    end: float | None = None,
    warn: Callable[[str], None] | None = None,
) -> Floats:
    """A file, or a part of it, as 16 kHz mono samples. The arguments are ``read_blocks``'s."""
    capture = Capture()
    blocks = read_blocks(path, start=start, end=end, warn=warn)
    pieces = [audio for block in blocks for audio in capture.push(block)] + capture.flush()
    return np.concatenate([NO_SAMPLES, *(audio.samples for audio in pieces)])


def duration_of(path: Path) -> float:
    """An audio file's length in seconds."""
    with naming_faults(path):
        status = path.stat()
    return _duration(path, status.st_ino, status.st_size, status.st_ctime_ns)


@cache
def _duration(path: Path, *_version: int) -> float:
    with open_audio(path) as sound:
        return sound.duration


@lru_cache(maxsize=1024)
def log_warning(path: Path, text: str) -> None:
    """Log a fault of a file, unless this process has just done so."""
    logging.getLogger("affect_sensing").warning("warning: %s: %s", printable(str(path)), text)


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    """Turn a fault of the system or of the content into an ``AffectError`` that names ``path``."""
    try:
        yield
    except OSError as error:
        raise AffectError(f"{path}: {error.strerror or error}") from None
    except AffectError as error:
        raise AffectError(f"{path}: {error}") from None


def _open(path: Path) -> AudioFile:
    status = path.stat()
    if path.is_fifo():
        return AudioFile(path, 0)
    if not status.st_size:
        raise AffectError("the file is empty")
    if status.st_size > SMALL_BYTES:
        return _kept(path.absolute(), status.st_size, status.st_ino, status.st_ctime_ns)
    return AudioFile(path, status.st_size)


@lru_cache(maxsize=16)
def _kept(path: Path, size: int, *_version: int) -> AudioFile:
    return AudioFile(path, size)


def _excerpt(blocks: Iterable[Block], skipped: float, length: float) -> Iterator[Block]:
    """The ``length`` seconds that follow the first ``skipped``."""
    for block in blocks:
        first = max(0, round(skipped * block.rate))
        count = round(min(length * block.rate, sys.maxsize))
        if count <= 0:
            return
        samples = block.samples[first : first + count]
        skipped, length = skipped - block.duration, length - len(samples) / block.rate
        yield replace(block, samples=samples)


def _in_blocks_of(seconds: float, blocks: Iterable[Block]) -> Iterator[Block]:
    """The same audio in equal blocks, with a shorter one before each change of format."""
    for (kind, rate, _), alike in groupby(blocks, lambda b: (type(b), b.rate, b.samples.shape[1])):
        size, held, count = max(1, round(seconds * rate)), [], 0
        for block in alike:
            held.append(block.samples)
            count += len(block.samples)
            if count >= size:
                joined, count = np.concatenate(held), count % size
                whole = len(joined) - count
                yield from (kind(joined[at : at + size], rate) for at in range(0, whole, size))
                held = [joined[whole:]]
        if count:
            yield kind(np.concatenate(held), rate)
