"""Finds and reads recordings, whether they are audio files or bags."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from affect_sensing.audio.files import AUDIO_SUFFIXES, read_blocks
from affect_sensing.audio.formats import Decoder, Format
from affect_sensing.audio.source import Block
from affect_sensing.corpora.tables.recordings import files_under
from affect_sensing.errors import AffectError
from affect_sensing.stream import Marker
from affect_sensing.support.packages import require_packages

BAG_SUFFIXES = (".mcap", ".db3")
BAG_METADATA = "metadata.yaml"
BAG_MARK = b"rosbag2_bagfile_information"


@dataclass(frozen=True)
class BagOptions:
    """As the arguments of ``Analyzer.analyze_file``."""

    topic: str | None = None
    audio_format: Format | None = None
    mute: bool = True


def parse_format(text: str | None) -> Format | None:
    """``mp3``, or a sample format, rate and channel count such as ``S16LE:16000:1``."""
    if text is None:
        return None
    if text.strip().lower() == "mp3":
        return Format("mp3")
    if match := re.fullmatch(r"\s*(\w+)[:, ]+(\d{1,9})[:, ]+(\d{1,9})\s*", text):
        return Decoder(Format("wave", match[1], int(match[2]), int(match[3]))).format
    raise AffectError(
        "the audio format should be mp3, or a sample format, rate and channel count "
        f"such as S16LE:16000:1, not {text!r:.60}"
    )


def is_bag_folder(path: Path) -> bool:
    # Data sets have files called metadata.yaml too.
    with suppress(OSError), (path / BAG_METADATA).open("rb") as metadata:
        return BAG_MARK in metadata.read(4096)
    return False


def is_bag(path: Path) -> bool:
    return is_bag_folder(path) or (path.suffix in BAG_SUFFIXES and not os.path.isdir(path))  # noqa: PTH112


def recordings_under(folder: Path) -> tuple[list[Path], Counter[str]]:
    """The audio files and bags at any depth, and a count of the other files by their suffix.

    Each folder's own recordings come first, by name, and then those of its folders.
    """
    found, skipped = [], Counter[str]()
    is_in_bag = cache(is_bag_folder)
    for path in files_under(folder):
        if path.suffix.lower() in AUDIO_SUFFIXES:
            found.append(path)
        elif is_in_bag(path.parent):
            found += [path.parent] * (path.name == BAG_METADATA)
        elif path.suffix in BAG_SUFFIXES:
            found.append(path)
        else:
            skipped[path.suffix.lower()] += 1
    return found, skipped


def read_recording(
    path: Path,
    options: BagOptions,
    warn: Callable[[str], None],
    on_progress: Callable[[float], None] = lambda _share: None,
    on_note: Callable[[str], None] = lambda _note: None,
) -> Iterator[Block | Marker]:
    """Blocks of about a second, and a marker wherever the audio breaks off.

    ``warn`` is told of a file's damage, ``on_note`` of a bag's muting, and ``on_progress`` of the
    share that has been read, from 0 to 1.
    """
    if is_bag(path):
        require_packages("a bag", "rosbags")
        from affect_sensing.analysis.bags.reading import read_bag  # It loads rosbags.

        yield from read_bag(
            path,
            topic=options.topic,
            given=options.audio_format,
            mute=options.mute,
            on_progress=on_progress,
            on_note=on_note,
        )
    elif os.path.isdir(path):  # noqa: PTH112
        raise AffectError(f"{path}: a folder, and neither a bag nor an audio file")
    elif path.suffix == ".bag":
        raise AffectError(f"{path}: a ROS 1 bag. Convert it with rosbags-convert")
    elif path.name == BAG_METADATA or path.suffix == ".zstd":
        raise AffectError(f"{path}: only a part of a bag. Give the bag's folder")
    else:
        yield from read_blocks(path, warn=warn, on_progress=on_progress)
