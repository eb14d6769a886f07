"""Finds recordings by name, and the parts of them that a table's rows mean."""

import filecmp
import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from affect_sensing.audio.files import AUDIO_SUFFIXES, duration_of
from affect_sensing.corpora.tables.faults import quoted
from affect_sensing.corpora.tables.headers import ELAN_SUFFIX
from affect_sensing.corpora.tables.table import Row, Table
from affect_sensing.errors import AffectError
from affect_sensing.support.escaping import printable
from affect_sensing.support.files import files_under
from affect_sensing.support.names import file_key

# Seconds that a time may pass the end of its recording, as it was rounded to a tenth.
ROUNDING = 0.05
# Lossless first. A file in any other format, such as a video, is often what one of these came from.
SOUND_SUFFIXES = (".wav", ".flac", ".aiff", ".aif", ".opus", ".ogg", ".oga", ".mp3")


@dataclass(frozen=True)
class Recording:
    """An audio file, and its length in seconds."""

    path: Path
    duration: float


def only_one(name: str, paths: Sequence[Path], *, copies: bool = False) -> Path | None:
    """The file that ``name`` means, of those that fit it. Two different files are refused.

    With ``copies``, files with the same content count as one.
    """
    for other in paths[1:]:
        is_same = other.resolve() == paths[0].resolve()
        if not (is_same or (copies and filecmp.cmp(paths[0], other, shallow=False))):
            raise AffectError(printable(f"{quoted(name)} could be {paths[0]} or {other}"))
    return paths[0] if paths else None


class AudioIndex:
    """Finds files by the end of their path, in any letter case and with any audio extension."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.paths = list(paths)
        self._by_length: dict[int, dict[tuple[str, ...], list[Path]]] = {}

    @classmethod
    def among(cls, files: Iterable[Path]) -> "AudioIndex":
        """Of those files that have an audio extension."""
        return cls(path for path in files if path.suffix.lower() in AUDIO_SUFFIXES)

    def find(self, name: str) -> Path | None:
        """The file that a user means by ``name``, if any. A name that fits two is refused.

        The extension decides if it can. If not, ``talk.wav`` goes before a ``talk.mp4`` beside it.
        """
        fitting, suffix = self._fitting(name), PurePosixPath(name).suffix.lower()
        sounds = {path.parent for path in fitting if path.suffix.lower() in SOUND_SUFFIXES}
        exact = [path for path in fitting if path.suffix.lower() == suffix]
        others = [
            p for p in fitting if p.suffix.lower() in SOUND_SUFFIXES or p.parent not in sounds
        ]
        return only_one(name, exact or others)

    def find_best(self, stem: str) -> Path | None:
        """A published corpus's recording, in the best of the formats that it is there in."""
        fitting = self._fitting(stem)
        suffixes = [path.suffix.lower() for path in fitting]
        best = next((suffix for suffix in (*SOUND_SUFFIXES, *suffixes) if suffix in suffixes), "")
        return only_one(stem, [p for p in fitting if p.suffix.lower() == best], copies=True)

    def _fitting(self, name: str) -> list[Path]:
        ending = _parts(name)
        if (length := len(ending)) not in self._by_length:
            self._by_length[length] = defaultdict(list)
            for path in self.paths:
                self._by_length[length][_parts(str(path.absolute()))[-length:]].append(path)
        return self._by_length[length].get(ending, [])


class Recordings:
    """The recordings that a table's rows name.

    A name starts from the table's folder. Failing that, it must fit just one file below ``folder``,
    which is the table's by default.
    """

    def __init__(self, table: Table, folder: Path | None = None) -> None:
        self._table = table
        self._by_target: dict[Path, Recording] = {}
        self._index = cache(lambda: AudioIndex.among(files_under(folder or table.path.parent)))
        self._by_name = cache(self._open)

    def of(self, row: Row) -> Recording | None:
        """The row's recording. None if the row is at fault."""
        found = self._by_name(row["file"])
        if isinstance(found, str):
            self._table.faults.add(row.line, found)
            return None
        return found

    def _open(self, name: str) -> Recording | str:
        """The recording, or else the fault."""
        try:
            if (path := locate(self._table, name, self._index)) is None:
                return f"there is no recording {quoted(name)} in the table's folder"
            if (target := path.resolve()) not in self._by_target:
                self._by_target[target] = Recording(path, duration_of(path))
        except AffectError as error:
            return str(error)
        return self._by_target[target]


def locate(table: Table, name: str, index: Callable[[], AudioIndex]) -> Path | None:
    """The file at exactly this path from the table's folder, or else the one in the index."""
    if not name:
        raise AffectError("the file is not named")
    name = name.removesuffix(ELAN_SUFFIX)  # ELAN names its own file, not the recording.
    # Unlike Path's methods, these do not raise on text that no file could be called.
    path = table.path.parent / os.path.expanduser(name.replace("\\", "/"))  # noqa: PTH111
    return path if os.path.isfile(path) else index().find(name)  # noqa: PTH113


def span(
    table: Table, row: Row, recording: Recording | None, *, required: bool = False
) -> tuple[float, float] | None:
    """A row's start and end in seconds, or else the whole recording's. None after a fault."""
    duration = recording.duration if recording else math.inf
    start, end = table.seconds(row, "start", duration), table.seconds(row, "end", duration)
    past = f"past the end of the recording at {duration:.2f} s"
    if start is None and end is None and not required:
        return (0.0, duration) if recording else None
    if start is None or end is None:
        table.faults.add(row.line, f"the {'start' if start is None else 'end'} is missing")
    elif end <= start:
        table.complain(row, "end", f"not after the start at {start:g} s")
    elif start >= duration:
        table.complain(row, "start", past)
    elif end > duration + ROUNDING:
        table.complain(row, "end", past)
    elif recording and not math.isnan(start + end):
        return start, min(end, duration)
    return None


def _parts(name: str) -> tuple[str, ...]:
    path = PurePosixPath(file_key(name).replace("\\", "/"))
    return (*path.parent.parts, path.stem if path.suffix in AUDIO_SUFFIXES else path.name)
