"""Finds the file that goes with a recording by its name, such as talk.eaf for talk.wav."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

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
    found: list[Path | None] = []
    users: dict[Path, Path] = {}
    for recording in (each.absolute() for each in recordings):
        names = file_key(recording.name), file_key(recording.stem)
        namesakes = [index[name] for index in (exact, longer) for name in names if name in index]
        found.append(chosen := _nearest(recording, [path for each in namesakes for path in each]))
        if chosen:
            users[chosen] = _owner(chosen, users.get(chosen, recording), recording)
    return [
        path if path and users[path].parent == recording.absolute().parent else None
        for path, recording in zip(found, recordings, strict=True)
    ]


def _nearest(recording: Path, namesakes: Sequence[Path]) -> Path | None:
    """The one whose folders are named most like the recording's. The best names come first."""
    if not namesakes:
        return None
    ranks = {path: (_likeness(path, recording), -len(path.parts)) for path in namesakes}
    best = max(ranks, key=ranks.__getitem__)
    is_exact = file_key(best.stem) in (file_key(recording.name), file_key(recording.stem))
    rivals = {
        path.with_suffix(""): str(path)
        for path in namesakes
        if ranks[path] == ranks[best] and not (is_exact and path.parent == best.parent)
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
    return len({*file.absolute().parent.parts} & {*recording.parent.parts})
