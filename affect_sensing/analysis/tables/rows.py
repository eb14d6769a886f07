"""Matches the rows of a user's table to the recordings that are being analysed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath

from affect_sensing.audio.files import AUDIO_SUFFIXES
from affect_sensing.corpora.tables.faults import quoted
from affect_sensing.corpora.tables.recordings import AudioIndex, locate
from affect_sensing.corpora.tables.table import Row, Table
from affect_sensing.errors import AffectError, some_of


def without_remarks(table: Table, columns: Sequence[str]) -> Iterator[Row]:
    """The rows that have one of these columns. A total or a remark has only the user's own."""
    lines = []
    for row in table.rows():
        if any(row[name] for name in columns):
            yield row
        else:
            lines.append(str(row.line))
    if lines:
        table.faults.note(f"these lines are taken for remarks, and left out: {some_of(lines, 5)}")


def rows_for(
    table: Table, rows: Iterable[Row], recordings: Sequence[Path]
) -> Iterator[tuple[Row, Path]]:
    """The rows that mean one of these recordings, which may lie far from the table."""
    by_path: dict[Path, list[Path]] = defaultdict(list)
    for recording in dict.fromkeys(recordings):
        by_path[recording.resolve()].append(recording)
    index = AudioIndex(dict.fromkeys(recordings))

    def meant_by(name: str) -> list[Path]:
        path = locate(table, name, lambda: index) if "file" in table.columns else recordings[0]
        # A row for talk.mp4 is not for the given talk.wav, if both are there.
        if path and (suffix := PurePath(name).suffix).lower() in AUDIO_SUFFIXES:
            path = namesake if (namesake := path.with_suffix(suffix)).is_file() else path
        return by_path.get(path.resolve(), []) if path else []

    meant: dict[str, list[Path]] = {}
    others = 0
    for row in rows:
        try:
            if row["file"] not in meant:
                meant[row["file"]] = meant_by(row["file"])
        except AffectError as error:
            table.faults.add(row.line, str(error))
            continue
        others += not meant[row["file"]]
        yield from ((row, recording) for recording in meant[row["file"]])
    if others:
        names = some_of((quoted(name) for name, found in meant.items() if not found), 3)
        table.faults.note(f"rows for other files are left out: {others:,} ({names})")
