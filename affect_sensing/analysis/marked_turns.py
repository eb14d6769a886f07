"""Turns that the user marked in a table, in place of those that a detector would find."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.files import read_blocks
from affect_sensing.corpora.tables.recordings import (
    FileIndex,
    Recording,
    Recordings,
    beside,
    duration_of,
    span,
)
from affect_sensing.corpora.tables.table import Layout, Row, Table, open_table
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import Model
from affect_sensing.model.tracker import MemorySettings, Tracker
from affect_sensing.pipeline import Chain
from affect_sensing.stream import NO_SAMPLES, SAMPLE_NS, Result, Speech, to_samples

LAYOUT = Layout(
    ("file", "speaker", "start", "end"),
    lambda named: "start" in named and "end" in named,
    "start and end",
)
MIN_SECONDS = 0.05


@dataclass(frozen=True, order=True)
class Boundary:
    """One turn, in seconds into its file."""

    start: float
    end: float
    speaker: str = ""


def read_boundaries(path: Path, files: Sequence[str] = ()) -> dict[str, list[Boundary]]:
    """The turns of these files, or else of every file in the table, in the order of time."""
    turns: dict[Recording, list[Boundary]] = defaultdict(list)
    with open_table(path, LAYOUT) as table:
        if "file" not in table.columns and len(files) != 1:
            raise AffectError(f"{path} has no file column, so give exactly one audio file")
        given = {file: Recording(Path(file), duration_of(Path(file))) for file in files}
        rows = _rows_of(table, given.values()) if given else _all_rows(table)
        for row, recording in rows:
            if (bounds := _bounds(table, row, recording)) and recording:
                turns[recording].append(Boundary(*bounds, table.name(row, "speaker")))
    table.faults.raise_any()
    for file, recording in given.items():
        if recording not in turns:
            table.faults.add(0, f"no row is for {file}")
    table.faults.raise_any()
    if not turns:
        raise AffectError(f"{path}: there are no rows below the header")
    names = given or {str(recording.path): recording for recording in turns}
    return {name: sorted(turns[recording]) for name, recording in names.items()}


class MarkedPipeline:
    """The nodes' feature and estimator stages, fed with marked turns."""

    def __init__(
        self, model: Model, *, channel: str, memory: MemorySettings, step: float | None = None
    ) -> None:
        self._capture = Chain(Capture(channel))
        self._stages = Chain(model.create_segmenter(step), Tracker(model, memory))

    def run(
        self,
        path: Path,
        turns: Sequence[Boundary],
        on_progress: Callable[[float], None] = lambda _share: None,
    ) -> Iterator[Result]:
        """As on a robot, a change of speaker clears the memory."""
        for _, in_a_row in groupby(enumerate(turns), key=lambda turn: turn[1].speaker):
            self._stages.reset()
            for turn_id, turn in in_a_row:
                on_progress(turn_id / len(turns))
                for speech in self._speech(path, turn_id, turn):
                    yield from self._stages.push(speech)

    def _speech(self, path: Path, turn_id: int, turn: Boundary) -> Iterator[Speech]:
        first, offset = to_samples(turn.start), 0
        for audio in self._capture.run(read_blocks(path, start=turn.start, end=turn.end)):
            stamp_ns = (first + offset) * SAMPLE_NS
            yield Speech(audio.samples, stamp_ns, turn_id, offset, voice_id=turn.speaker)
            offset += len(audio.samples)
        if not offset:
            raise AffectError(f"{path}: the audio stops before {turn.start:g} s")
        stamp_ns = (first + offset) * SAMPLE_NS
        yield Speech(NO_SAMPLES, stamp_ns, turn_id, offset, end_of_turn=True, voice_id=turn.speaker)


def _bounds(table: Table, row: Row, recording: Recording | None) -> tuple[float, float] | None:
    bounds = span(table, row, recording, required=True)
    if bounds and round(bounds[1] - bounds[0], 6) < MIN_SECONDS:
        table.faults.add(row.line, f"a segment should last at least {MIN_SECONDS} s")
    return bounds


def _all_rows(table: Table) -> Iterator[tuple[Row, Recording | None]]:
    recordings = Recordings(table)
    return ((row, recordings.of(row)) for row in table.rows())


def _rows_of(table: Table, recordings: Iterable[Recording]) -> Iterator[tuple[Row, Recording]]:
    """The rows that mean one of these recordings, which may lie far from the table."""
    by_path: dict[Path, list[Recording]] = defaultdict(list)
    for recording in recordings:
        by_path[recording.path.resolve()].append(recording)
    index = FileIndex(r.path for spellings in by_path.values() for r in spellings)
    others = 0
    for row in table.rows():
        try:
            if "file" in table.columns and not row["file"]:
                raise AffectError("the file is not named")
            path = beside(table, row["file"]) or index.find(row["file"])
        except AffectError as error:
            table.faults.add(row.line, str(error))
            continue
        if "file" not in table.columns:
            path = next(iter(by_path))
        meant = by_path.get(path.resolve(), []) if path else []
        others += not meant
        yield from ((row, recording) for recording in meant)
    if others:
        table.faults.note(f"rows for other files are left out: {others:,}")
