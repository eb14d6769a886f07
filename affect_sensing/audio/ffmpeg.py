"""Decodes a file with FFmpeg, and keeps its times true where audio is missing."""

import io
import math
import textwrap
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import dropwhile
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np

from affect_sensing.audio.arrays import to_floats
from affect_sensing.audio.capture import check_format
from affect_sensing.audio.channels import SurroundBlock
from affect_sensing.audio.headers import CUT_SHORT, FilePart
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError

# These are bare frames. FFmpeg makes up their timestamps, which so show no gap.
UNSTAMPED_FORMATS = ("aac", "ac3", "amr", "eac3", "mp3")
# Only formats that hold their own audio: a playlist could make FFmpeg open any file or host.
FORMATS = (
    *UNSTAMPED_FORMATS,
    *("aiff", "ape", "asf", "au", "avi", "caf", "flac", "flv", "ircam", "matroska", "mov", "mpeg"),
    *("mpegts", "nistsphere", "ogg", "voc", "w64", "wav", "wv"),
)
# These codecs name their channels. In others, 5.1 is often a guess at a microphone array.
SURROUND_CODECS = ("aac", "ac3", "dts", "eac3", "truehd")
SURROUND_LAYOUTS = ("5.0", "5.1", "6.1", "7.1")
# Tags between an MP3's frames reach the decoder, and are no damage.
TAGS = (b"TAG", b"ID3", b"APETAG", b"LYRICS")
# Seconds by which a timestamp may be late with nothing missing, and early with no clock set back.
MAX_JITTER = 0.06
MAX_OVERLAP = 1.0
# A longer jump is taken for a fault of the clock.
MAX_GAP = 3600.0
# Seconds by which the packets may fall short of the length in the header.
MAX_SHORTFALL = 0.25
# An Ogg file whose first timestamp is within so many seconds has lost its first pages.
MAX_OGG_START = 10.0
# Seconds that a decoder needs to settle after a seek.
PRE_ROLL = 0.5

Decoded = tuple[Block, int | None, float]
"""A codec's frame, its timestamp, and the seconds of undecodable bytes before it, as a guess."""


@dataclass(frozen=True)
class SeekPoint:
    """A frame from which decoding can go on."""

    seconds: float
    """Its time in the recording."""
    part: int
    pts: int
    origin: float
    """The timestamp, in seconds, that stands for the recording's start."""


class FfmpegReader:
    """One pass through a file. Missing audio comes out as silence of the same length."""

    def __init__(self, path: Path, parts: Sequence[FilePart], warn: Callable[[str], None]) -> None:
        self.seconds = 0.0
        """How far the audio that has been given out reaches."""
        self.bytes_read = 0
        self.seek_points: list[SeekPoint] = []
        """One for each second or so that has been read."""
        self._path, self._parts, self._warn = path, parts, warn
        self._gaps: list[tuple[float, float]] = []
        self._are_gaps_exact = True

    def blocks(self, point: SeekPoint | None = None) -> Generator[Block, None, None]:
        """A block for each of the codec's frames, from the start or from a seek point."""
        cause = "no audio could be decoded"
        try:
            for number in range(point.part if point else 0, len(self._parts)):
                part = self._parts[number]
                try:
                    with _open(self._path, part) as container:
                        track = _Track(container, part, self._warn)
                        yield from self._track_blocks(track, number, point)
                except av.FFmpegError as error:
                    cause = error.strerror or cause
                    if part.magic.startswith(b"\0\0\0"):
                        cause = "an MP4 that is unfinished or damaged has no index of its audio"
                    if len(self._parts) > 1 and not part.magic.startswith(TAGS):
                        self._warn(f"a joined file at {self.seconds:.1f} s cannot be read")
                point = None
        finally:
            if self._gaps:
                self._warn(self._describe_gaps())
        if not self.seconds and not self._parts[0].end:
            raise AffectError(
                f"not readable from a pipe ({cause}). An MP4, M4A or MOV whose index comes last "
                "must be given as a file"
            )
        if not self.seconds:
            raise AffectError(f"not readable as WAV, MP3, MP4 or other audio ({cause})")

    def _track_blocks(
        self, track: "_Track", number: int, point: SeekPoint | None
    ) -> Iterator[Block]:
        began = self.seconds
        frames, origin = track.frames(), track.start - began
        if point:
            frames, origin, self.seconds = track.frames_from(point.pts), point.origin, point.seconds
        has_begun, is_in_order, last_pts = track.counts_from_zero, True, -math.inf
        for block, pts, lost in frames:
            gap, rate = lost, block.rate
            if track.is_stamped and pts is not None:
                gap = pts * track.time_base - origin - self.seconds
                if not -MAX_OVERLAP < gap < MAX_GAP:
                    origin, gap = origin + gap, 0.0
            if lost or gap > MAX_JITTER:
                if has_begun:
                    self._gaps.append((self.seconds, max(gap, 0.0)))
                    self._are_gaps_exact &= track.is_stamped
                yield from self._silence(round(gap * rate), block)
            if pts is not None:
                is_in_order, last_pts = is_in_order and pts > last_pts, pts
                if is_in_order and self.seconds >= len(self.seek_points) + 1:
                    self.seek_points.append(SeekPoint(self.seconds, number, pts, origin))
            has_begun, self.bytes_read = True, self._parts[number].start + track.bytes_read
            self.seconds += block.duration
            yield block
        if self.seconds > began:
            track.check_end(began, self.seconds)

    def _silence(self, frames: int, like: Block) -> Iterator[Block]:
        for left in range(frames, 0, -like.rate):
            zeros = np.zeros((min(left, like.rate), like.samples.shape[1]), np.float32)
            self.seconds += len(zeros) / like.rate
            yield replace(like, samples=zeros)

    def _describe_gaps(self) -> str:
        places = ", ".join(dict.fromkeys(f"{start:.1f}" for start, _ in self._gaps))
        named = textwrap.shorten(places, 40, placeholder=" ...")
        total = sum(length for _, length in self._gaps)
        doubt = "" if self._are_gaps_exact else ". This format has no clock, so that is a guess"
        return (
            f"audio is damaged or missing at {named} s, and {total:.2f} s count as silence{doubt}"
        )


class _Track:
    """The audio track of an open file: its default one, or else its first."""

    def __init__(self, container: Any, part: FilePart, warn: Callable[[str], None]) -> None:
        self._container, self._part, self._warn = container, part, warn
        tracks = list(container.streams.audio)
        readable = [track for track in tracks if track.codec_context]
        if not readable:
            raise AffectError(f"the file has no audio track{' in a known codec' * bool(tracks)}")
        default = av.stream.Disposition.default
        self._stream = stream = next((t for t in readable if t.disposition & default), readable[0])
        if len(tracks) > 1:
            warn(f"of {len(tracks)} audio tracks, only track {tracks.index(stream)} is read")
        stream.codec_context.options["err_detect"] = "crccheck+explode"
        stream.codec_context.thread_count = 1
        name, first = container.format.name, (container.start_time or 0) / av.time_base
        self.is_stamped = name not in UNSTAMPED_FORMATS
        self.counts_from_zero = name == "ogg" and first < MAX_OGG_START
        self.start = 0.0 if self.counts_from_zero else first
        """The timestamp, in seconds, at which a player starts. A video's sound may come later."""
        self.time_base = float(stream.time_base)
        self.bytes_read = 0
        # FFmpeg guesses the length of bare frames, unless an MP3's encoder has stated it.
        is_stated = part.has_length and (self.is_stamped or (name == "mp3" and stream.start_time))
        self._stated = (container.duration or 0) / av.time_base if is_stated else 0.0
        self._reached = self._guessed = 0.0
        self._is_film = stream.codec_context.codec.canonical_name in SURROUND_CODECS
        self._is_damaged = False

    def frames(self) -> Iterator[Decoded]:
        good_seconds, good_bytes = 0.0, 0
        for packet in self._packets():
            try:
                frames = packet.decode()
            except av.FFmpegError:
                self._is_damaged |= not bytes(packet).startswith(TAGS)
                continue
            position = packet.pos or self.bytes_read
            for frame in frames:
                lost = 0.0
                if self._is_damaged and good_bytes:
                    lost_bytes = max(position - self.bytes_read, 1)
                    lost = min(lost_bytes * good_seconds / good_bytes, MAX_GAP)
                block, self._is_damaged = _to_block(frame, self._is_film), False
                good_seconds += block.duration
                self._guessed += 0.0 if self.is_stamped else lost
                yield block, frame.pts, lost
            good_bytes, self.bytes_read = good_bytes + packet.size, position + packet.size

    def frames_from(self, pts: int) -> Iterator[Decoded]:
        # PCM has no frames of its own: they start wherever the seek lands.
        is_pcm = "pcm" in self._stream.codec_context.name
        pre_roll = 0 if is_pcm else round(PRE_ROLL / self.time_base)
        self._container.seek(pts - pre_roll, stream=self._stream)
        return dropwhile(lambda frame: frame[1] is None or frame[1] < pts, self.frames())

    def _packets(self) -> Iterator[Any]:
        """This track's packets. The others' show how much of the file is there."""
        try:
            for packet in self._container.demux():
                is_ours = packet.stream is self._stream
                if packet.pts is not None:
                    time_base = self.time_base if is_ours else float(packet.time_base)
                    end = (packet.pts + (packet.duration or 0)) * time_base
                    self._reached = max(self._reached, end)
                if is_ours:
                    yield packet
        except av.FFmpegError:
            self._is_damaged = True

    def check_end(self, began: float, stopped: float) -> None:
        """Warn of an early end, given the recording's seconds between which the track was read."""
        early = f"{CUT_SHORT} or damaged: reading stopped at {stopped:.1f} s"
        if self._part.fault:
            self._warn(self._part.fault)
        elif self._reached + self._guessed < self._stated - MAX_SHORTFALL:
            self._warn(f"{early} of {began + self._stated:.1f} s")
        elif self._is_damaged:
            self._warn(early)


class _ByteRange:
    """A part of an open file, as a file. FFmpeg's own subfile cannot seek past 2 GB."""

    def __init__(self, file: BinaryIO, start: int, end: int) -> None:
        self._file, self._start, self._end = file, start, end
        self.name = file.name  # Its suffix helps FFmpeg to tell the format.
        file.seek(start)

    def read(self, size: int) -> bytes:
        return self._file.read(max(0, min(size, self._end - self._file.tell())))

    def seek(self, offset: int, whence: int) -> int:
        origin = (self._start, self._file.tell(), self._end)[whence]
        return self._file.seek(max(self._start, origin + offset)) - self._start

    def tell(self) -> int:
        return self._file.tell() - self._start


@contextmanager
def _open(path: Path, part: FilePart) -> Iterator[Any]:
    options = {
        "format_whitelist": ",".join(FORMATS),
        "protocol_whitelist": "file",
        "ignore_length": str(int(not part.has_length)),
    }
    start, name = part.start, None
    if part.header:
        # FFmpeg can ignore the length only in a WAV header, so these are read as bare samples.
        held = io.BytesIO(part.header)
        with av.open(held, container_options=options, metadata_errors="replace") as header:
            codec = next((track.codec_context for track in header.streams.audio), None)
            if not (codec and codec.name.startswith("pcm_")):
                raise AffectError("the header's length is wrong, and the audio is not plain PCM")
            start, name = start + len(part.header), codec.name.removeprefix("pcm_")
            layout = {"sample_rate": str(codec.sample_rate), "ch_layout": f"{codec.channels}C"}
            options |= {"format_whitelist": name, **layout}
    with ExitStack() as stack:
        # Without the prefix, a name such as 10:30.mp3 would be a protocol's.
        source: str | _ByteRange = f"file:{path}"
        if part.end and (start or part.end < path.stat().st_size):
            source = _ByteRange(stack.enter_context(path.open("rb")), start, part.end)
        yield stack.enter_context(
            av.open(source, format=name, container_options=options, metadata_errors="replace")
        )


def _to_block(frame: Any, is_film: bool) -> Block:
    form, count = frame.format, frame.samples
    if form.name == "fltp":  # As lossy codecs give it. to_ndarray would cost more than decoding.
        samples = np.array([np.frombuffer(plane, np.float32, count) for plane in frame.planes]).T
    else:
        samples = frame.to_ndarray()
        samples = samples.T if form.is_planar else samples.reshape(count, -1)
    channels = samples.shape[1]
    check_format(frame.sample_rate, channels)
    is_surround = is_film and channels > 2 and frame.layout.name.startswith(SURROUND_LAYOUTS)
    kind = SurroundBlock if is_surround else Block
    return kind(samples if samples.dtype == np.float32 else to_floats(samples), frame.sample_rate)
