"""Finds and reads recordings, whether they are audio files or bags."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from affect_sensing.analysis.transcripts import Arrivals
from affect_sensing.audio.channels import Downmixer
from affect_sensing.audio.files import looks_like_audio, naming_faults, read_blocks
from affect_sensing.audio.meter import Meter
from affect_sensing.audio.source import Block, CaptureSettings
from affect_sensing.conversation.voices.stage import OFF
from affect_sensing.errors import AffectError
from affect_sensing.stream import SECOND_NS, Marker, Speaker
from affect_sensing.support.files import files_under
from affect_sensing.support.packages import require_packages

if TYPE_CHECKING:
    from affect_sensing.audio.formats import Format

BAG_SUFFIXES = (".mcap", ".db3")
BAG_METADATA = "metadata.yaml"
BAG_MARK = b"rosbag2_bagfile_information"
ID_TOPICS = re.compile(r"affect/(speaker|voice_id)\b|/humans/voices/\w+/audio\b")

BlockOrMarker = TypeVar("BlockOrMarker", bound=Block | Marker | Speaker)


@dataclass(frozen=True)
class BagOptions:
    """As the arguments of ``Analyzer.analyze_file``."""

    topic: str | None = None
    audio_format: "Format | None" = None
    mute: bool = True
    ids: bool = True
    """Whether to replay the ids that the bag holds."""
    transcript_topic: str | None = OFF
    """None to take the one that the bag has, if any."""
    echo_tail: float = CaptureSettings().echo_tail


def _is_bag_folder(path: Path) -> bool:
    # Data sets have files called metadata.yaml too.
    with suppress(OSError), (path / BAG_METADATA).open("rb") as metadata:
        return BAG_MARK in metadata.read(4096)
    return False


def is_bag(path: Path) -> bool:
    return _is_bag_folder(path) or (path.suffix in BAG_SUFFIXES and not os.path.isdir(path))  # noqa: PTH112


def holds_ids(path: Path) -> bool:
    """Whether it is a bag with a topic that says who is talking. A bad bag is reported later."""
    with suppress(AffectError, OSError):
        if _is_bag_folder(path):  # Opening it could mean unpacking it.
            return bool(ID_TOPICS.search((path / BAG_METADATA).read_text(errors="replace")))
        if is_bag(path):
            require_packages("a bag", "rosbags")
            from affect_sensing.analysis.bags.storage import Bag

            with closing(Bag(path)) as bag:
                return any(map(ID_TOPICS.search, bag.topics()))
    return False


def recordings_under(folder: Path) -> tuple[list[Path], Counter[str]]:
    """The audio files and bags at any depth, and a count of the other files by their suffix.

    Each folder's own recordings come first, by name, and then those of its folders.
    """
    found, skipped = [], Counter[str]()
    is_in_bag = cache(_is_bag_folder)
    for path in files_under(folder):
        if looks_like_audio(path):
            found.append(path)
        elif is_in_bag(path.parent):
            found += [path.parent] * (path.name == BAG_METADATA)
        elif path.suffix in BAG_SUFFIXES:
            found.append(path)
        else:
            skipped[path.suffix.lower()] += 1
    return found, skipped


class RecordingReader:
    """Reads an audio file or a bag, and gathers what its user should know of the audio."""

    def __init__(self, channel: str) -> None:
        self.notes: list[str] = []
        """What is no fault, such as a bag's muting."""
        self.arrivals = Arrivals()
        self.seconds = 0.0
        """How far the audio that has been read reaches."""
        self.has_speech = False
        """Whoever analyses the audio sets this."""
        self._channels_used: set[str] = set()
        self._channel, self._meter = channel, Meter()
        self._downmixer = Downmixer(channel, self._meter, self._channels_used.add)
        self._warnings: list[str] = []

    def read(
        self,
        path: Path,
        options: BagOptions,
        on_progress: Callable[[float], None] = lambda _share: None,
    ) -> Iterator[Block | Marker | Speaker]:
        """Blocks of about a second, and a marker wherever the audio breaks off.

        ``on_progress`` is given the share that has been read, from 0 to 1.
        """
        warn, note = self.warn, self.notes.append
        if is_bag(path):
            require_packages("a bag", "rosbags")
            from affect_sensing.analysis.bags.reading import read_bag  # It loads rosbags.

            with naming_faults(path):
                pieces = read_bag(path, options, on_progress, warn, note, self.arrivals)
                yield from self.measure(pieces)
        elif os.path.isdir(path):  # noqa: PTH112
            raise AffectError(f"{path}: a folder, and neither a bag nor an audio file")
        elif path.suffix == ".bag":
            raise AffectError(f"{path}: a ROS 1 bag. Convert it with rosbags-convert")
        elif path.name == BAG_METADATA or path.suffix == ".zstd":
            raise AffectError(f"{path}: only a part of a bag. Give the bag's folder")
        else:
            yield from self.measure(read_blocks(path, warn=warn, on_progress=on_progress))

    def read_excerpt(self, path: Path, start: float, end: float) -> Iterator[Block]:
        """The blocks of an audio file between two times in seconds."""
        return self.measure(read_blocks(path, start=start, end=end, warn=self.warn))

    def warn(self, text: str) -> None:
        if text not in self._warnings:
            self._warnings.append(text)

    @property
    def chosen_channels(self) -> str:
        """What ``"auto"`` came to, such as ``"channel 0 of 2"``. Empty if it had no choice."""
        return " and ".join(sorted(self._channels_used)) if self._channel == "auto" else ""

    def warnings(self, option: str) -> list[str]:
        """A line for each fault so far. ``option`` is how the user would choose a channel."""
        seconds = self._meter.clipped_seconds
        clipping = f"the audio is clipping in {seconds:.1f} s, which can distort the estimates"
        if self.chosen_channels:
            clipping += f". If another channel is clean, choose it with {option}"
        return [*self._warnings, clipping] if seconds else self._warnings

    def measure(self, pieces: Iterable[BlockOrMarker]) -> Iterator[BlockOrMarker | Block]:
        """Hand the pieces on, and note their clipping and the channels in use.

        A file's stereo goes on as the side that was chosen, which is too dear to find twice.
        """
        self._downmixer.reset()
        for rate, alike in groupby(pieces, self._rate_of_stereo):
            for piece in alike:
                if not isinstance(piece, Block):
                    yield piece
                    continue
                mono = self._downmixer.push(piece)
                start = self.seconds if piece.stamp_ns is None else piece.stamp_ns / SECOND_NS
                self.seconds = max(self.seconds, start + piece.duration)
                yield Block(mono[:, None], rate) if rate else piece
            rest = self._downmixer.flush()
            if rate:
                yield Block(rest[:, None], rate)
        self._meter.flush()

    def _rate_of_stereo(self, piece: Block | Marker | Speaker) -> int:
        """0, unless a side is to be chosen. Stamped blocks must keep their lengths."""
        if isinstance(piece, Block) and piece.stamp_ns is None and self._channel == "auto":
            return piece.rate * (piece.samples.shape[1:] == (2,))
        return 0
