"""Finds the file that goes with a recording by its name, such as talk.eaf for talk.wav."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from affect_sensing.errors import AffectError, some_of
from affect_sensing.support.names import file_key


def namesakes_of(
    recordings: Sequence[Path], files: Iterable[Path], ending: re.Pattern[str] | None = None
) -> list[Path | None]:
    """Each recording's own among these files, if any. For talk.wav, it is talk.* or talk.wav.*.

    Failing that, a file's name may have an ``ending`` before its suffix, such as a language.
    """
    exact: dict[str, list[Path]] = defaultdict(list)
    longer: dict[str, list[Path]] = defaultdict(list)
    for path in files:
        exact[file_key(path.stem)].append(path)
        if ending:
            longer[ending.sub("", file_key(path.stem))].append(path)

    @cache
    def called(*names: str) -> _Namesakes:
        return _Namesakes([p for index in (exact, longer) for n in names for p in index.get(n, ())])

    found: list[Path | None] = []
    users: dict[Path, Path] = {}
    for recording in (each.absolute() for each in recordings):
        namesakes = called(file_key(recording.name), file_key(recording.stem))
        found.append(chosen := _nearest(recording, namesakes.most_like(recording)))
        if chosen:
            users[chosen] = _owner(chosen, users.get(chosen, recording), recording)
    return [
        path if path and users[path].parent == recording.absolute().parent else None
        for path, recording in zip(found, recordings, strict=True)
    ]


class _Namesakes:
    """Files of one name, of which there are thousands if each participant has a folder."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths, places = paths, defaultdict(list)
        for place, path in enumerate(paths):
            for folder in _folders(path):
                places[folder].append(place)
        self._places = {folder: np.array(own) for folder, own in places.items()}

    def most_like(self, recording: Path) -> list[Path]:
        """Those that share the most names of folders with it, in their order."""
        likeness = np.zeros(len(self._paths), int)
        for folder in _folders(recording) & self._places.keys():
            likeness[self._places[folder]] += 1
        best = np.flatnonzero(likeness == likeness.max(initial=0))
        return [self._paths[place] for place in best.tolist()]


def _nearest(recording: Path, namesakes: Sequence[Path]) -> Path | None:
    """The one in the fewest folders. The best names come first."""
    if not namesakes:
        return None
    best = min(namesakes, key=lambda path: len(path.parts))
    is_exact = file_key(best.stem) in (file_key(recording.name), file_key(recording.stem))
    rivals = {
        path.with_suffix(""): str(path)
        for path in namesakes
        if len(path.parts) == len(best.parts) and not (is_exact and path.parent == best.parent)
    }
    if rivals.keys() - {best.with_suffix("")}:
        names = some_of(sorted({str(best), *rivals.values()}), 3)
        raise AffectError(f"several files could be for {recording.name}: {names}")
    return best


def _owner(file: Path, one: Path, other: Path) -> Path:
    """Of two recordings with one name, the one that the file is for."""
    if one.parent != other.parent and _likeness(file, one) == _likeness(file, other):
        raise AffectError(f"{file} could be for {one} or for {other}")
    return max(one, other, key=lambda recording: _likeness(file, recording))


def _likeness(file: Path, recording: Path) -> int:
    """How many names of folders their paths share."""
    return len(_folders(file) & _folders(recording))


def _folders(path: Path) -> set[str]:
    return {*path.absolute().parent.parts}
