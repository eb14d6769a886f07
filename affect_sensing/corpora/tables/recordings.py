"""Finds the recordings that a table names, and the parts of them that its rows mean."""

import math
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from affect_sensing.audio.files import AUDIO_SUFFIXES, open_audio
from affect_sensing.corpora.tables.faults import quoted
from affect_sensing.corpora.tables.table import Row, Table
from affect_sensing.errors import AffectError

# Seconds that a time may pass the end of its recording, as it was rounded to a tenth.
ROUNDING = 0.05


@dataclass(frozen=True)
class Recording:
    path: Path
    duration: float


def duration_of(path: Path) -> float:
    with open_audio(path) as sound:
        return float(sound.frames / sound.samplerate)


def files_under(folder: Path) -> Iterator[Path]:
    """Every file that is not hidden, in a fixed order, through links too."""
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        visited.add(Path(parent).resolve())
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and Path(parent, name).resolve() not in visited
        )
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


class FileIndex:
    """Finds files by the end of their path, in any letter case and with any audio extension."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._by_ending: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        for path in paths:
            parts = _parts(str(path.absolute()))
            for first in range(len(parts)):
                self._by_ending[parts[first:]].append(path)

    def find(self, name: str) -> Path | None:
        matches = self._by_ending.get(_parts(name), [])
        suffix = PurePosixPath(name).suffix.lower()
        matches = [path for path in matches if path.suffix.lower() == suffix] or matches
        if len({path.resolve() for path in matches}) > 1:
            raise AffectError(f"{quoted(name)} could be {matches[0]} or {matches[-1]}")
        return matches[0] if matches else None


class Recordings:
    """A name starts from the table's folder. Failing that, it must fit just one file below it."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._by_name: dict[str, Recording | str] = {}
        self._by_target: dict[Path, Recording] = {}

    def of(self, row: Row) -> Recording | None:
        """None if the row is at fault."""
        name = row["file"]
        if name not in self._by_name:
            try:
                self._by_name[name] = self._open(name)
            except AffectError as error:
                self._by_name[name] = str(error)
        found = self._by_name[name]
        if isinstance(found, str):
            self._table.faults.add(row.line, found)
            return None
        return found

    def _open(self, name: str) -> Recording:
        if not name:
            raise AffectError("the file is not named")
        path = beside(self._table, name) or self._index.find(name)
        if path is None:
            raise AffectError(f"there is no recording {quoted(name)} in the table's folder")
        if (target := path.resolve()) not in self._by_target:
            self._by_target[target] = Recording(path, duration_of(path))
        return self._by_target[target]

    @cached_property
    def _index(self) -> FileIndex:
        files = files_under(self._table.path.parent)
        return FileIndex(path for path in files if path.suffix.lower() in AUDIO_SUFFIXES)


def beside(table: Table, name: str) -> Path | None:
    """The file at exactly this path from the table's folder, if there is one."""
    # Unlike Path's methods, these do not raise on text that no file could be called.
    path = table.path.parent / os.path.expanduser(name.replace("\\", "/"))  # noqa: PTH111
    return path if os.path.isfile(path) else None  # noqa: PTH113


def span(
    table: Table, row: Row, recording: Recording | None, *, required: bool = False
) -> tuple[float, float] | None:
    """A row's start and end, or else the whole recording's. None if the row is at fault."""
    start, end = table.seconds(row, "start"), table.seconds(row, "end")
    duration = recording.duration if recording else math.inf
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
    path = PurePosixPath(unicodedata.normalize("NFC", name.replace("\\", "/")).casefold())
    return (*path.parent.parts, path.stem if path.suffix in AUDIO_SUFFIXES else path.name)
